"""Tell plain text from a treebank's file and from other data, and read it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import DEFAULT_ENCODING, Peeked, peeked, text_blocks
from arcbias.treebank.documents import EMPTY, Passage, has_words, passages_of, surest_end
from arcbias.treebank.layout import stem_of


class Format(StrEnum):
    TEXT = "plain text"
    CONLLU = "CoNLL-U"
    JSON = "JSON"
    JSON_LINES = "JSON Lines"
    CSV = "CSV"
    PARQUET = "Parquet"


_LONGEST_LINE = 1000
_ID = r'[\ufeff" ]*+[0-9]++(?:[-.][0-9]++)?"?'
_COMMENT = re.compile(r'[\ufeff" ]*+#')
_OF_A_TREEBANK = re.compile(r'[\ufeff" ]*+# *(?:global\.columns|sent_id)\b')
_FIRST_ID = re.compile(r'[\ufeff" ]*+1\b')
_WITH_TABS = re.compile(rf"{_ID}(?:\t[^\t]*+){{5}}")
_WITHOUT_TABS = re.compile(
    # Where spaces or commas part the cells, blank ones or a head tell them from a numbered list.
    rf'{_ID}[\t ,;].*[\t ,;]"?_"?[\t ,;].*\b_"?[\t ,;]*$'
    rf"|{_ID}(?:[ ,;]++[^ ,;]++){{5}}[ ,;]++[0-9]++[ ,;]++[a-z:]++[ ,;]++[_0-9]"
)
_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson"), Format.JSON_LINES),
    **dict.fromkeys((".csv", ".tsv"), Format.CSV),
    ".json": Format.JSON,
    ".parquet": Format.PARQUET,
}
_COLUMN_NAME = re.compile(r"[^\W\d][\w.-]*( \w+)?|")


def plain_text_in(path: Path, encoding: str = DEFAULT_ENCODING) -> str | None:
    """A file's text, or None if its name or its lines are those of CoNLL-U.

    A byte order mark is left out, and each line break is one `\\n`, however the file has it.
    """
    with peeked(path) as file:
        if not is_plain_text(file, encoding):
            return None
        passages = list(passages_in(file, encoding, None, False))
    if not has_words(text := "".join(each.text for each in passages)):
        raise TreebankError(path, None, EMPTY)
    return text


def is_plain_text(file: Peeked, encoding: str) -> bool:
    """If not, it is CoNLL-U. A file of records is refused."""
    if (kind := format_of(file, encoding)) not in (Format.TEXT, Format.CONLLU):
        raise TreebankError(
            file.path,
            None,
            f"this is {kind}, whose names and other cells would be parsed as prose. To parse its"
            " texts, use arcbias annotate",
        )
    return kind == Format.TEXT


def format_by_name(path: Path) -> Format | None:
    if stem_of(path) != path.name:
        return Format.CONLLU
    return next(filter(None, (_BY_SUFFIX.get(each.lower()) for each in path.suffixes[-2:])), None)


def format_of(file: Peeked, encoding: str) -> Format:
    """By its name or, if that says nothing, by its first lines."""
    if (named := format_by_name(file.path)) == Format.CONLLU:
        return named
    if named == Format.PARQUET or file.start.startswith(b"PAR1\x15"):
        return Format.PARQUET
    lines = file.first_lines(encoding)
    # A spreadsheet may have saved a treebank, which has no header.
    may_be_one = not named or any(each.match("".join(lines[:1])) for each in (_COMMENT, _FIRST_ID))
    if may_be_one and _is_a_treebank([line[:_LONGEST_LINE] for line in lines]):
        return Format.CONLLU
    if named == Format.JSON:
        return _kind_of_json(lines) or named
    return named or _kind_of_json(lines) or (Format.CSV if _is_csv(lines) else Format.TEXT)


def passages_in(file: Peeked, encoding: str, name: Any, by_line: bool) -> Iterator[Passage]:
    """Those of a file of plain text, which is one document."""
    blocks = enumerate(text_blocks(file, encoding))
    try:
        bare = (each if number else each.removeprefix("\ufeff") for number, each in blocks)
        yield from passages_of(bare, name, surest_end(by_line))
    except TreebankError:
        raise
    except ArcbiasError as error:
        raise TreebankError(file.path, None, str(error)) from None


def _is_a_treebank(lines: list[str]) -> bool:
    """A broken treebank must get the reader's message, and not be parsed as prose."""
    others = [line for line in lines if not _COMMENT.match(line)]
    has_first_word = any(map(_FIRST_ID.match, others))
    if any(map(_OF_A_TREEBANK.match, lines)) and (has_first_word or not others):
        return True
    words = sum(
        bool(_WITH_TABS.match(line) or (has_first_word and _WITHOUT_TABS.match(line)))
        for line in others
    )
    with_cells = sum("\t" in line.strip() and " " not in line.strip() for line in lines)
    return 2 * with_cells > len(lines) > 2 or 2 * words >= max(1, len(others))


def _kind_of_json(lines: list[str]) -> Format | None:
    """Either starts with an object's first key."""
    if not (start := re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', "".join(lines[:3]))):
        return None
    # The first line may be longer than what has been looked at.
    is_one_line = not start[1] and (len(lines) == 1 or lines[0].rstrip().endswith("}"))
    return Format.JSON_LINES if is_one_line else Format.JSON


def _is_csv(lines: list[str]) -> bool:
    """It has names of columns, and rows that fit them."""
    for separator in ",;\t":
        with suppress(csv.Error, ValueError):
            names, *rows = csv.reader(lines, delimiter=separator)
            is_header = len(names) > 1 and names[-1] and all(map(_COLUMN_NAME.fullmatch, names))
            # The last row may have been cut short.
            if is_header and {len(row) for row in rows[:-1] or rows} == {len(names)}:
                return True
    return False
