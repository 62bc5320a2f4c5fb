"""The columns of the *SEM 2012 shared task.

They are chapter, sentence, token, form, lemma, Penn tag and constituent; and then `***`, or a cue,
a scope and an event for each negation. The task's unannotated files stop after the constituent.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from arcbias._core.errors import TreebankError, counted
from arcbias._core.text import QUOTED, Peeked, csv_cell, is_blank, read_text
from arcbias.applications.negation.annotation import Annotation, Found, Negation
from arcbias.treebank import LONGEST_SENTENCE

_FIXED = 7
_NO_NEGATION, _EMPTY = "***", "_"
_PARTS = len(Negation._fields)
_QUOTED = re.compile(QUOTED)
_CSV_START = re.compile(r'[^\s,;]+([,;])"?[0-9.]+"?\1')
_NUMBER = re.compile(r"[0-9][0-9.,]*")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def _cells(text: str) -> list[str]:
    """A spreadsheet pads rows and quotes cells, and an editor turns tabs into spaces."""
    text = text.lstrip("\ufeff").strip()
    if is_blank(text):
        return []
    if start := _CSV_START.match(text):
        separator = start[1]
        cells = re.findall(csv_cell(separator), text + separator)
    else:
        cells = text.split("\t" if "\t" in text else None)
    cells = [_unquoted(cell.strip()) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def is_starsem(text: str) -> bool:
    """Whether a line is one of a token."""
    cells = _cells(text)
    is_numbered = len(cells) > 3 and all(map(_NUMBER.fullmatch, cells[1:3]))
    return is_numbered and (not cells[0][:1].isdecimal() or "*" in "".join(cells[6:7]))


@dataclass(frozen=True)
class StarSem:
    path: Path
    sentences: list[list[_Row]]
    skipped: int
    rules: str = "starsem"
    kind: str = "*SEM columns"

    @classmethod
    def read(cls, file: Peeked, encoding: str, skip_broken: bool) -> Self:
        path, sound, faults = file.path, [], []
        for rows in _sentences(file, encoding):
            if fault := next(_faults(rows), None):
                faults.append(TreebankError(path, *fault))
            else:
                sound.append(rows)
        if faults and not (skip_broken and sound):
            raise faults[0]
        return cls(path, sound, len(faults))

    @property
    def words(self) -> pl.DataFrame:
        rows = (
            (line, number, *cells[3:6])
            for rows in self.sentences
            for number, (line, cells) in enumerate(rows, 1)
        )
        schema = pl.Schema({"line": int, "id": pl.Int32, "form": str, "lemma": str, "xpos": str})
        return pl.DataFrame(rows, schema, orient="row")

    def annotation(self) -> Annotation:
        if bare := next((rows[0] for rows in self.sentences if len(rows[0].cells) == _FIXED), None):
            raise TreebankError(self.path, bare.line, "no columns of negation to score against")
        return [_negations(rows) for rows in self.sentences]

    def in_pieces(self) -> list[pl.DataFrame]:
        return [self.words]

    def written(self, found: Iterable[Found]) -> Iterator[str]:
        annotation = (negations for each in found for negations in each.annotation)
        for rows, negations in zip(self.sentences, annotation, strict=True):
            for place, (_, cells) in enumerate(rows):
                own = [parts.get(place, _EMPTY) for negation in negations for parts in negation]
                yield "\t".join([*cells[:_FIXED], *(own or [_NO_NEGATION])]) + "\n"
            yield "\n"


def _sentences(file: Peeked, encoding: str) -> Iterator[list[_Row]]:
    rows: list[_Row] = []
    for piece in read_text(file, encoding):
        for line, text in enumerate(piece.content.decode().split("\n"), piece.line):
            row = _Row(line, _cells(text))
            if not row.cells:
                continue
            if rows and _starts_anew(row, rows[-1]):
                yield rows
                rows = []
            rows.append(row)
    if rows:
        yield rows


def _starts_anew(row: _Row, last: _Row) -> bool:
    """A blank line between two tokens of one chapter and sentence is a stray one."""
    follows_blank = row.line > last.line + 1
    return row.cells[2:3] == ["0"] or (follows_blank and row.cells[:2] != last.cells[:2])


def _faults(rows: list[_Row]) -> Iterator[tuple[int, str]]:
    if len(rows) > LONGEST_SENTENCE:
        yield (
            rows[0].line,
            f"the sentence has {len(rows):,} words; the limit is {LONGEST_SENTENCE:,}",
        )
    width = len(rows[0].cells)
    for place, (line, cells) in enumerate(rows):
        rest = cells[_FIXED:]
        if len(cells) < _FIXED or (rest != [_NO_NEGATION] and len(rest) % _PARTS):
            expected = "*SEM has 7, and then *** or 3 for each negation"
            yield line, f"{counted(len(cells), 'column')}; {expected}"
        elif len(cells) != width:
            yield line, f"{len(cells)} columns, and the sentence's first line has {width}"
        elif "" in cells:
            yield line, f"column {cells.index('') + 1} is empty"
        elif cells[2] != str(place):
            yield line, f"the token's number is {cells[2]!r}, and should be {place}"
    for number, negation in enumerate(_negations(rows), 1):
        if not negation.cue:
            yield rows[0].line, f"negation {number} of the sentence has no cue"


def _negations(rows: list[_Row]) -> list[Negation]:
    columns = [
        {place: cell for place, cell in enumerate(column) if cell != _EMPTY}
        for column in zip(*(row.cells[_FIXED:] for row in rows), strict=True)
    ]
    return [
        Negation(*columns[end - _PARTS : end]) for end in range(_PARTS, len(columns) + 1, _PARTS)
    ]
