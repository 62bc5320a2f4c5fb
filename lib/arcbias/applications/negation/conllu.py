"""Negation in CoNLL-U's MISC, as in `NegCue=1:un|NegScope=1:happy,2|NegEvent=1:happy`.

A number is a negation of the sentence. After a colon comes the part of the word, if it is not all.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

import polars as pl

from arcbias._core.errors import TreebankError
from arcbias._core.outputs import CONLL
from arcbias.applications.negation.annotation import Annotation, Found, Negation
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.reader import Loaded
from arcbias.treebank.writer import as_text

_KEYS = ("NegCue", "NegScope", "NegEvent")
_OUTDATED = re.compile(rf"(?:_|{'|'.join(_KEYS)})(?:$|[=|])")
"""The start of an entry of MISC that gives way to new marks."""
_VALUE = re.compile(r"(\d{1,6})(?::(.+))?")


@dataclass
class Conllu:
    """CoNLL-U, or plain text, which comes back as that. It is read only when its words are due."""

    path: Path
    given: Iterable[Loaded]
    is_plain: bool = False
    skipped: int = 0
    rules: str = "starsem"
    kind: str = CONLL

    @cached_property
    def words(self) -> pl.DataFrame:
        return pl.concat(self.in_pieces())

    def in_pieces(self) -> Iterator[pl.DataFrame]:
        for words, broken in self.given:
            self.skipped += len(broken)
            yield words

    def annotation(self) -> Annotation:
        if self.is_plain:
            raise TreebankError(
                self.path, None, "is plain text, with no negations to score against"
            )
        found: list[dict[int, list[dict[int, str]]]] = []
        for line, word, form, misc in self.words.select("line", "id", "form", "misc").iter_rows():
            found += [{}] * (word == 1)
            for key, _, values in (entry.partition("=") for entry in (misc or "").split("|")):
                for value in values.split(",") if key in _KEYS else ():
                    if not (match := _VALUE.fullmatch(value)):
                        raise TreebankError(self.path, line, f"{key} has {value!r} for a number")
                    parts = found[-1].setdefault(int(match[1]), [{} for _ in _KEYS])
                    parts[_KEYS.index(key)][word - 1] = unquote(match[2]) if match[2] else form
        if not any(found):
            raise TreebankError(self.path, None, f"no {_KEYS[0]} in MISC to score against")
        return [[Negation(*each[number]) for number in sorted(each)] for each in found]

    def written(self, found: Iterable[Found]) -> Iterator[str]:
        return as_text(map(_marked, found))


def _marked(found: Found) -> pl.DataFrame:
    """Only the words of a negation, and those that had marks, need a look."""
    misc = found.words["misc"].fill_null("_").replace("", "_")
    outdated = (misc.str.contains(rf"(?:^|\|){_OUTDATED.pattern}") & (misc != "_")).arg_true()
    marks: dict[int, dict[str, str]] = {row: {} for row in outdated.to_list()}
    for row, key, value in _marks(found):
        own = marks.setdefault(row, {})
        own[key] = f"{own[key]},{value}" if key in own else f"{key}={value}"
    rows = pl.Series(sorted(marks), dtype=pl.UInt32)
    cells = (
        "|".join([*_without_marks(cell), *marks[row].values()]) or "_"
        for row, cell in zip(rows.to_list(), misc[rows].to_list(), strict=True)
    )
    return found.words.with_columns(misc.scatter(rows, pl.Series(list(cells), dtype=pl.String)))


def _marks(found: Found) -> Iterator[tuple[int, str, str]]:
    """Each word's row, with a key and one of its values."""
    forms, firsts = found.words["form"].to_list(), sentence_offsets(found.words).tolist()
    parts = (
        (first, key, f"{number}", negation[kind])
        for first, negations in zip(firsts, found.annotation, strict=False)
        for kind, key in enumerate(_KEYS if negations else ())
        for number, negation in enumerate(negations, 1)
    )
    for first, key, number, part in parts:
        for place, text in part.items():
            is_whole = text == forms[first + place]
            yield first + place, key, number if is_whole else f"{number}:{quote(text, safe='')}"


@lru_cache(1 << 10)
def _without_marks(misc: str) -> list[str]:
    return [each for each in misc.split("|") if not _OUTDATED.match(each)]
