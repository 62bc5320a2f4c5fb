"""The rows of CSV, whatever its separator is, and of tab-separated text that has no quoting."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from arcbias._core.text import QUOTED, Peeked, decoded

_SEPARATORS, _LONGEST_CELL = "\t,;", (1 << 31) - 1
_SAID = re.compile(r"sep=(.)\s*")
"""Excel reads a file's separator from such a first line."""
_WITH_QUOTING = re.compile(rf'(?:{QUOTED}|[^"\t]*)(?:\t(?:{QUOTED}|[^"\t]*))*')


class Line(NamedTuple):
    """One row, which may take several lines."""

    first: int
    last: int
    cells: list[str]
    fault: str | None = None


def rows_in(file: Peeked, encoding: str) -> Iterator[Line]:
    """The header, and then all others that are not empty."""
    csv.field_size_limit(_LONGEST_CELL)
    start = file.first_lines(encoding) or [""]
    said = _SAID.fullmatch(start[0])
    separator = said[1] if said else separator_in(start[0])
    is_bare = separator == "\t" and _has_no_quoting(start[bool(said) :])
    with decoded(file, encoding, newline="") as stream:
        first = stream.readline().removeprefix("\ufeff")
        yield from _rows(chain(["" if said else first], stream), separator, is_bare)


def separator_in(header: str) -> str:
    """With one column, it is the tab, so that no comma cuts a text."""
    return max(_SEPARATORS, key=re.sub(QUOTED, "", header).count)


def _has_no_quoting(lines: Sequence[str]) -> bool:
    """Each line is a whole row, and one has a quote where no writer of CSV would put it."""
    whole = lines[:-1] or lines
    is_even = len({each.count("\t") for each in whole}) == 1 and "\t" in whole[0]
    return is_even and not all(map(_WITH_QUOTING.fullmatch, whole))


def _rows(lines: Iterable[str], separator: str, is_bare: bool) -> Iterator[Line]:
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    source, done = noted(), 0
    reader = csv.reader(
        source, delimiter=separator, quotechar=None if is_bare else '"', strict=True
    )
    while True:
        try:
            if (cells := next(reader, None)) is None:
                return
            fault = _swallowed(taken, cells) if separator == "\t" else None
        except csv.Error as error:
            # What is left of the row must not pass for the next one.
            quotes = sum(each.count('"') for each in taken)
            while quotes % 2 and (line := next(source, None)):
                quotes += line.count('"')
            cells, fault = [], f"not valid CSV: {error}. A quote in a cell must be doubled"
        if fault or any(cells):
            yield Line(done + 1, done + len(taken), cells, fault)
        done += len(taken)
        taken.clear()


def _swallowed(lines: Sequence[str], cells: Sequence[str]) -> str | None:
    """Where tabs part the cells, a quote may as well start a quotation as a cell."""
    if len(lines) > 1 < len(cells) and all(each.count("\t") >= len(cells) - 1 for each in lines):
        return "a quote starts a cell, and what follows looks like other rows. Save the file as CSV"
    return None
