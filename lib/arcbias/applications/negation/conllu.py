"""Negation in CoNLL-U's MISC, as in `NegCue=1:un|NegScope=1:happy,2|NegEvent=1:happy`.

A number is a negation of the sentence. After a colon comes the part of the word, if it is not all.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import polars as pl

from arcbias._core.errors import TreebankError
from arcbias._core.outputs import CONLL
from arcbias.applications.negation.annotation import Annotation, Found, Negation
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.reader import Loaded
from arcbias.treebank.surface import SENTENCE
from arcbias.treebank.writer import as_text

_KEYS = ("NegCue", "NegScope", "NegEvent")
_OUTDATED = rf"(?:^|\|)(?:_|{'|'.join(_KEYS)})(?:$|[=|])"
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
    is_due = (misc.str.contains(_OUTDATED) & (misc != "_")).to_numpy(writable=True)
    for first, negations in zip(sentence_offsets(found.words), found.annotation, strict=False):
        if negations:
            is_due[[first + place for each in negations for part in each for place in part]] = True
    due = np.flatnonzero(is_due)
    rows = found.words.select(SENTENCE.alias("sentence"), "id", "form", "misc")[due].iter_rows()
    cells = [_misc(found.annotation[number], word - 1, *rest) for number, word, *rest in rows]
    return found.words.with_columns(misc.scatter(due, pl.Series(cells, dtype=pl.String)))


def _misc(negations: Sequence[Negation], place: int, form: str, misc: str | None) -> str:
    entries = [
        each for each in (misc or "_").split("|") if each.partition("=")[0] not in ("_", *_KEYS)
    ]
    for field, key in enumerate(_KEYS):
        values = [
            str(number) if text == form else f"{number}:{quote(text, safe='')}"
            for number, negation in enumerate(negations, 1)
            if (text := negation[field].get(place))
        ]
        entries += [f"{key}={','.join(values)}"] if values else []
    return "|".join(entries) or "_"
