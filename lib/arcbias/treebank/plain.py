"""Tell plain text from a treebank's file and from other data, and read it."""

import csv
import json
import re
from contextlib import suppress
from pathlib import Path

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import DEFAULT_ENCODING, text_blocks
from arcbias.treebank.documents import LONGEST_TEXT, Documents
from arcbias.treebank.layout import stem_of

_LOOKED_AT, _LONGEST_LINE, _FEWEST_RECORDS = 20_000, 1000, 2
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
_RECORDS = {".json": "JSON", ".jsonl": "JSON Lines", ".ndjson": "JSON Lines", ".csv": "CSV"}
_COLUMN_NAME = re.compile(r"[^\W\d][\w.-]*( \w+)?|")


def plain_text_in(path: Path, encoding: str = DEFAULT_ENCODING) -> str | None:
    """A file's text, or None if its name or its lines are those of CoNLL-U.

    A byte order mark is left out, and each line break is one `\\n`, however the file has it.
    """
    if stem_of(path) != path.name:
        return None
    blocks = text_blocks(path, encoding)
    pieces = [next(blocks, "").removeprefix("\ufeff")]
    lines = [line for line in pieces[0][:_LOOKED_AT].split("\n") if line.strip()]
    if _is_a_treebank([line[:_LONGEST_LINE] for line in lines]):
        return None
    if kind := next(filter(None, map(_RECORDS.get, path.suffixes[-2:])), _kind_of_records(lines)):
        raise TreebankError(
            path,
            None,
            f"this is {kind}, whose names and other cells would be parsed as prose. Save the texts"
            " as plain files or, in Python, give a list of them to model.parse_text",
        )
    size = len(pieces[0])
    while size <= LONGEST_TEXT and (block := next(blocks, None)):
        pieces.append(block)
        size += len(block)
    try:
        return Documents.of("".join(pieces)).text
    except ArcbiasError as error:
        raise TreebankError(path, None, str(error)) from None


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


def _kind_of_records(lines: list[str]) -> str | None:
    """JSON starts with an object's first key. CSV has names of columns, and rows that fit them."""
    if start := re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', "".join(lines[:3])):
        with suppress(ValueError, RecursionError):
            return "JSON Lines" if not start[1] and json.loads(lines[0]) else "JSON"
        return "JSON"
    for separator in ",;\t":
        with suppress(csv.Error, ValueError):
            names, *rows = csv.reader(lines, delimiter=separator)
            is_header = len(names) > 1 and names[-1] and all(map(_COLUMN_NAME.fullmatch, names))
            # The last row may have been cut short.
            if is_header and {len(row) for row in rows[:-1] or rows} == {len(names)}:
                return "CSV"
    return None
