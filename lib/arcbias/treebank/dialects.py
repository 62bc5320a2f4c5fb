"""Undo what editors, spreadsheets and `cat` do to a CoNLL file.

Nearly every line of a real file is already in order. One kernel finds those, and only the others
pay for the repairs.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers, Offsets, simple_kernel, step
from arcbias._core.text import QUOTED, Piece, csv_cell
from arcbias.treebank.cells import TAB, Cells

_BOM = "\ufeff"
_HIDDEN_SPACE = "\x1f"
_SPACE, _QUOTE, _HASH, _DASH, _DOT, _ZERO, _NINE = b' "#-.09'
_CELLS = 10
_FIRST_TOKEN = r"(?:1|1-[0-9]+|0\.1)"

_text = pl.col("text")


def tidy(piece: Piece) -> tuple[pl.DataFrame, Cells]:
    """Give every token line single tabs between its cells, and nothing around them.

    Columns: `row` (among the lines of the Cells), `line` (two lines that `cat` ran together share
    one), `text`, `filled` (the cells up to the last that holds something), `cells` (empty ones at
    the end too), `spaced` (the line was separated by spaces) and `is_comment`.
    """
    cells = Cells(piece.content)
    text, odd = cells.lines(), _odd_rows(cells)
    if len(odd) and (separator := _spreadsheet_separator(text, text[odd].str.strip_prefix(_BOM))):
        cells = Cells.of(text := _unquote(text.str.strip_prefix(_BOM), separator))
        odd = _odd_rows(cells)
    ten = pl.lit(_CELLS, pl.UInt32)
    lines = text.to_frame("text").with_row_index("line", piece.line)
    lines = lines.with_columns(filled=ten, cells=ten, spaced=False)
    if len(odd):
        others = lines.with_columns(following=_text.shift(-1))[odd]
        mended = _trim(_part_joined_lines(others))
        if mended["text"].equals(others["text"]):
            lines = lines.with_columns(
                lines[name].scatter(odd, mended[name]) for name in ("filled", "cells", "spaced")
            )
        else:
            lines = lines[np.delete(np.arange(len(lines)), odd)].merge_sorted(mended, key="line")
            cells = Cells.of(lines["text"])
    is_comment = pl.Series("is_comment", cells.first_bytes() == _HASH)
    return lines.with_row_index("row").hstack([is_comment]), cells


def _odd_rows(cells: Cells) -> Offsets:
    is_odd = np.empty(len(cells.firsts) - 1, np.bool_)
    _mark_odd_lines(is_odd, cells.firsts, cells.ends, cells.text)
    return np.flatnonzero(is_odd)


@simple_kernel(microseconds=10)
def _mark_odd_lines(
    is_odd: Flags, firsts: Integers, ends: Integers, text: NDArray[np.uint8]
) -> None:
    """Those in order are blank lines, comments with no space at the end, and plain tokens."""
    for row in range(len(is_odd)):
        first, last = firsts[row], firsts[row + 1]
        start, end = ends[first] + 1, ends[last]
        if start == end:
            is_odd[row] = False
        elif text[start] == _HASH:
            is_odd[row] = text[end - 1] == TAB or text[end - 1] == _SPACE
        else:
            is_odd[row] = last - first != _CELLS or not _is_plain_token(ends[first:], text)


@step
def _is_plain_token(ends: Integers, text: NDArray[np.uint8]) -> bool:
    """No cell is empty or padded, the form is not quoted, and MISC has no comment run into it."""
    is_plain = _ZERO <= text[ends[0] + 1] <= _NINE
    for place in range(ends[0] + 2, ends[1]):
        is_plain &= _ZERO <= text[place] <= _NINE or text[place] == _DOT or text[place] == _DASH
    for cell in range(1, _CELLS):
        start, last = np.uint32(ends[cell] + 1), np.uint32(ends[cell + 1] - 1)
        is_plain &= (start <= last) & (text[start] != _SPACE) & (text[last] != _SPACE)
    if text[ends[1] + 1] == _QUOTE:
        is_plain &= text[ends[1] + 2] != _QUOTE and text[ends[1] + 2] != _SPACE
    for place in range(ends[_CELLS - 1] + 1, ends[_CELLS]):
        is_plain &= text[np.uint32(place)] != _HASH
    return bool(is_plain)


def _spreadsheet_separator(text: pl.Series, odd: pl.Series) -> str | None:
    """The separator of a file that a spreadsheet saved, with CSV's quoting. None for any other.

    A quote is also an ordinary word. So a file with tabs counts only if it bears a spreadsheet's
    marks, and if each of its quotes stands where CSV would put one.
    """
    separators = odd.str.extract(r'^"?1"?([,;])').drop_nulls()
    if len(separators) and not text.str.contains(r'^"?1"?\t').any():
        return str(separators[0])
    if odd.str.contains(r'^"|^(?:#.*)?\t{7,}$|\t""""\t').any():
        cell = rf'(?:{QUOTED}|[^"\t]*)'
        if text.str.contains(rf"^{cell}(?:\t{cell})*$").all():
            return "\t"
    return None


def _unquote(text: pl.Series, separator: str) -> pl.Series:
    cell = pl.element().str.strip_suffix(separator)
    inside = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
    return (
        (text + separator)
        .str.extract_all(csv_cell(separator))
        .list.eval(pl.when(cell.str.contains(f"^{QUOTED}$")).then(inside).otherwise(cell))
        .list.join("\t")
    )


def _part_joined_lines(lines: pl.DataFrame) -> pl.DataFrame:
    """Where a file had no final newline, `cat` put the next file's first line behind its last."""
    last_line = r"^([0-9][^\t]*(?:\t[^\t]*){8}\t(?:_|[^\t=]+=[^\t]*?))"
    # A # can stand in a cell too, as in `Translit=#ab`, and a range is never a last line.
    comment = rf"^([1-9][0-9.]*\t(?:.*\t)?(?:[_*]|[^\t=]+=[^\t#]+?)){_BOM}?(#(?: |\w+ ?=).*)$"
    token = rf"{last_line}{_BOM}?({_FIRST_TOKEN}(?:\t[^\t]*){{9}})$"
    sentence_follows = pl.col("following").str.contains(rf"^(?:#|{_FIRST_TOKEN}\t)")
    parted = (
        pl.when(_text.str.contains(token) & (_width(pl.col("following")) == 10))
        .then(_text.str.replace(token, "$1\n$2"))
        .when(sentence_follows)
        .then(_text.str.replace(comment, "$1\n$2"))
        .otherwise(_text)
    )
    return lines.select("line", parted.str.split("\n").alias("text")).explode("text")


def _trim(lines: pl.DataFrame) -> pl.DataFrame:
    is_comment = _text.str.starts_with("#")
    separated = (
        pl.when(is_comment)
        .then(_text)
        .when("spaced")
        .then(_text.str.replace_all(" +", "\t"))
        .otherwise(_text.str.replace_all(" *\t *", "\t"))
    )
    # spaCy makes a word of a second space. Its form and lemma are no padding, and are set aside.
    spaces = _text.str.extract(r"^[0-9]+\t +\t(?: +\t)?", 0)
    hidden = spaces.str.replace_all(" ", _HIDDEN_SPACE) + _text.str.strip_prefix(spaces)
    return (
        lines.with_columns(text=pl.coalesce(hidden, _text), has_spaces=spaces.is_not_null())
        .with_columns(_text.str.strip_chars(f" \xa0\x1a{_BOM}"))
        .with_columns(spaced=_text.str.contains(r"^[^\t#]+ [^\t]+$"))
        .with_columns(text=separated)
        .with_columns(_text.str.strip_chars_end("\t "), cells=_width(_text))
        # Twice, since neighbouring empty cells share a tab.
        .with_columns(_fill_empty_cells(_fill_empty_cells(_text)), filled=_width(_text))
        .with_columns(
            pl.when("has_spaces").then(_text.str.replace_all(_HIDDEN_SPACE, " ")).otherwise(_text)
        )
        .select("line", "text", "filled", "cells", "spaced")
    )


def _width(text: pl.Expr) -> pl.Expr:
    return text.str.count_matches("\t", literal=True) + 1


def _fill_empty_cells(text: pl.Expr) -> pl.Expr:
    filled = text.str.replace_all("\t\t", "\t_\t", literal=True)
    return pl.when(text.str.starts_with("#")).then(text).otherwise(filled)
