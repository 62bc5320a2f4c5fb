"""The line table: a row for each line of a file, from which everything else derives."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias._core.errors import TreebankError, counted
from arcbias._core.jit import Flags, Integers, expect_work, simple_kernel
from arcbias._core.text import Piece
from arcbias.treebank.cells import Cells
from arcbias.treebank.dialects import tidy

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
STANDARD_WIDTHS = (10, 8)
"""CoNLL-U and CoNLL-X have ten columns. CoNLL-X may leave out the last two."""


class Kind(StrEnum):
    BLANK = "blank"
    COMMENT = "comment"
    WORD = "word"
    RANGE = "range"
    EMPTY_NODE = "empty node"
    UNKNOWN = "unknown"


_KINDS = pl.Enum(Kind)
_NOWHERE = -1
_MICROSECONDS_PER_BYTE = 1.5
"""What all the reader's kernels take as Python."""
DECLARATION = r"^#\s*global\.columns\s*="
_OLD_NAMES = {"cpostag": "upos", "upostag": "upos", "postag": "xpos", "xpostag": "xpos"}

kind = pl.col("kind")
is_word = kind == Kind.WORD
is_token = (kind != Kind.BLANK) & (kind != Kind.COMMENT)


class LineTable(NamedTuple):
    """Every line of a piece of a file, and the word lines once more, split into their fields.

    Both have `line`, `sentence` (rising; null outside one) and `position` (the word that a token
    is, or stands before). `lines` also has `text`, `kind`, `id`, `width` (its number of cells),
    `declared` (the number that `global.columns` asks for, or null) and `spaced`. `words` has the
    `FIELDS` after `id`, as text.
    """

    lines: pl.DataFrame
    words: pl.DataFrame
    columns: Sequence[str]
    """The names of the lines' cells, in lower case."""
    declaration: str | None
    """Those names as `global.columns` gave them, if it did."""


def line_tables(
    pieces: Iterable[Piece], path: Path | None, required: Sequence[str] = ("id", "head")
) -> Iterator[LineTable]:
    """Split CoNLL-U, CoNLL-U Plus or CoNLL-X into lines, sentences and fields.

    A new table starts with each piece, and wherever `global.columns` names other columns. Raises
    TreebankError if the file as a whole is no treebank.
    """
    has_sentences = False
    for lines, cells, declaration in _parts_by_columns(pieces, path, required):
        declared = declared_names(declaration) if declaration else None
        lines = _number_sentences(_classify(_identify(lines, cells, declared)))
        if not has_sentences and lines["sentence"].is_not_null().any():
            _refuse_foreign_format(lines, path)
            has_sentences = True
        columns = declared or FIELDS
        yield LineTable(lines, _split_words(lines, cells, columns), columns, declaration)
    if not has_sentences:
        raise TreebankError(path, None, "no sentences")


def declared_names(declaration: str) -> list[str]:
    """What `global.columns` names, as the FIELDS are spelt. Other repeats are numbered."""
    names = [_OLD_NAMES.get(name, name) for name in declaration.lower().split()]
    return [
        f"{name} {place}" if name in names[:place] and name not in FIELDS else name
        for place, name in enumerate(names)
    ]


def _parts_by_columns(
    pieces: Iterable[Piece], path: Path | None, required: Sequence[str]
) -> Iterator[tuple[pl.DataFrame, Cells, str | None]]:
    declared = None
    for piece in pieces:
        expect_work(_MICROSECONDS_PER_BYTE * len(piece.content))
        (lines, cells), start = tidy(piece), 0
        for row, names in _declarations(lines, path, required):
            if names != declared:
                yield lines[start:row], cells, declared
                start, declared = row, names
        yield lines[start:], cells, declared


def _declarations(
    lines: pl.DataFrame, path: Path | None, required: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """The row of each `global.columns`, and the columns that it names."""
    comments = lines["is_comment"].arg_true()
    for row in comments.filter(lines["text"].gather(comments).str.contains(DECLARATION)):
        line, text = lines["line"][row], lines["text"][row]
        names = declared_names(declaration := " ".join(text.partition("=")[2].split()))
        if missing := [name.upper() for name in required if name not in names]:
            raise TreebankError(path, line, f"global.columns has no {' and no '.join(missing)}")
        if twice := [name.upper() for name in FIELDS if names.count(name) > 1]:
            raise TreebankError(path, line, f"global.columns names {twice[0]} twice")
        yield row, declaration


def _refuse_foreign_format(lines: pl.DataFrame, path: Path | None) -> None:
    """Where most lines have another number of columns, the format is at fault and not a line."""
    if (lines["width"] == STANDARD_WIDTHS[0]).all() and not lines["spaced"].any():
        return
    tokens = lines.select("line", "kind", "width", "declared", "spaced").filter(
        is_token, pl.col("declared").is_null()
    )
    is_prose = pl.col("spaced") | (pl.col("width") == 1)
    if len(tokens) and tokens.select((is_prose & (kind == Kind.UNKNOWN)).mean() > 0.5).item():
        cause = (
            "this is plain text, and not CoNLL-U, which has a numbered line for each word. To parse"
            " it, use arcbias parse with a model that was trained with --set tagging=predicted"
        )
        raise TreebankError(path, tokens["line"][0], cause)
    widths = tokens["width"].mode()
    if widths.is_empty() or widths.is_in(STANDARD_WIDTHS).any():
        return
    width = max(widths)
    guess = " (looks like CoNLL-2009)" if width >= 14 else ""
    cause = (
        f"{counted(width, 'column')} and no global.columns{guess}; CoNLL-U has 10, and CoNLL-X 8 or"
        " 10. Name any others in a first line such as '# global.columns = ID FORM UPOS HEAD DEPREL'"
    )
    raise TreebankError(path, tokens.filter(width=width)["line"][0], cause)


def _identify(lines: pl.DataFrame, cells: Cells, declared: list[str] | None) -> pl.DataFrame:
    (identifier,) = cells.columns(lines["row"], 1, declared.index("id") if declared else 0)
    # Empty cells at the end of a line count if that gives it a proper width.
    fitting = [
        pl.when(pl.col("filled") <= width, pl.col("cells") >= width).then(width)
        for width in ([len(declared)] if declared else STANDARD_WIDTHS)
    ]
    return lines.select(
        "row",
        "line",
        "text",
        "is_comment",
        id=identifier,
        width=pl.coalesce(*fitting, "filled").cast(pl.Int32),
        declared=pl.lit(len(declared) if declared else None, pl.Int32),
        spaced="spaced",
    )


def _split_words(lines: pl.DataFrame, cells: Cells, names: Sequence[str]) -> pl.DataFrame:
    words = lines.select("line", "sentence", "position", "row").filter(lines["kind"] == Kind.WORD)
    skipped = int(names[0] == "id")
    columns = cells.columns(words["row"], len(names) - skipped, skipped)
    by_name = dict(zip(names[skipped:], columns, strict=True))
    return words.drop("row").with_columns(
        **{name: by_name.get(name, pl.lit("_")) for name in FIELDS[1:]}
    )


def _classify(lines: pl.DataFrame) -> pl.DataFrame:
    identifier, is_comment = pl.col("id"), pl.col("is_comment")
    number = lines["id"].cast(pl.Int32, strict=False)
    # Few lines are not words, and only those go through the patterns.
    others = (
        lines.select("id", "text", "is_comment")
        .with_row_index()
        .filter((number < 0).fill_null(True) | is_comment)
    )
    tests = {
        Kind.BLANK: pl.col("text") == "",
        Kind.COMMENT: is_comment,
        Kind.RANGE: identifier.str.contains(r"^[1-9][0-9]{0,8}-[1-9][0-9]{0,8}$"),
        Kind.EMPTY_NODE: identifier.str.contains(r"^(?:0|[1-9][0-9]{0,8})\.[1-9][0-9]*$"),
        Kind.UNKNOWN: pl.lit(True),
    }
    kinds = (pl.when(test).then(pl.lit(name, _KINDS)) for name, test in tests.items())
    is_empty_node = kind == Kind.EMPTY_NODE
    numbered = pl.when((kind == Kind.RANGE) | is_empty_node).then(identifier)
    others = others.with_columns(kind=pl.coalesce(kinds)).with_columns(
        position=numbered.str.extract("^[0-9]+", 0).cast(pl.Int32) + is_empty_node
    )
    words = lines.select(kind=pl.lit(Kind.WORD, _KINDS), position=number)
    return lines.drop("is_comment").with_columns(
        column.scatter(others["index"], others[column.name]) for column in words.get_columns()
    )


def _number_sentences(lines: pl.DataFrame) -> pl.DataFrame:
    columns = lines.select(
        is_blank=kind == Kind.BLANK,
        is_comment=kind == Kind.COMMENT,
        is_word=is_word,
        position=pl.col("position").fill_null(_NOWHERE),
    )
    numbers = np.full(len(lines), _NOWHERE, np.int32)
    is_blank, is_comment, words, position = (each.to_numpy(writable=True) for each in columns)
    _fill_sentences(is_blank, is_comment, words, position, numbers)
    sentence = pl.Series(numbers)
    return lines.with_columns(sentence=pl.when(sentence != _NOWHERE).then(sentence))


@simple_kernel(microseconds=2)
def _fill_sentences(
    is_blank: Flags, is_comment: Flags, is_word: Flags, position: Integers, sentences: Integers
) -> None:
    """A sentence starts after a blank line, or where the ids start again, as `cat` leaves them.

    It takes in the comments directly above it. Ids that run on across a blank line stay in one
    sentence, so that the fault is found as such.
    """
    sentence, expected, after_blank = -1, 0, True
    for row in range(len(position)):
        if is_blank[row]:
            after_blank = True
        elif not is_comment[row]:
            runs_on = position[row] == expected > 1
            starts_again = position[row] == 1 and expected > 1
            if (after_blank and not runs_on) or starts_again:
                sentence += 1
            sentences[row] = sentence
            above = row - 1
            while above >= 0 and is_comment[above]:
                sentences[above] = sentence
                above -= 1
            expected, after_blank = position[row] + is_word[row], False
