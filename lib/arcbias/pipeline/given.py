"""The annotation that a text brings with it: what stays, what goes, and what is refused.

A cell that stays travels through a model's parts in a column such as `given_upos`, which is null
in the other rows.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, counted, listed
from arcbias.parsers.guided import GIVEN_HEAD, GIVEN_LABEL
from arcbias.parsers.roots import Roots
from arcbias.pipeline.confidence import without_confidence
from arcbias.treebank.arcs import HEAD_CELLS, NO_GRAPHS, sentence_numbers, sentence_offsets
from arcbias.treebank.surface import SENTENCE, sentence_named
from arcbias.treebank.trees import cycle_starts

Treatment = Literal["default", "keep", "replace"]

ARCS = ("head", "deprel")
ANNOTATION = ("lemma", "upos", "xpos", "feats", *ARCS)
_NEVER_BLANK = ("upos", *ARCS)
_CHOOSE = (
    "Pass --keep to keep those cells and fill the rest to fit them, or --replace to replace them"
    " (in Python, keep=True or replace=True)"
)

log = logging.getLogger(__name__)


def treatment_of(keep: bool, replace: bool) -> Treatment:
    if keep and replace:
        raise ArcbiasError("keep and replace contradict each other; give just one of them")
    return "keep" if keep else "replace" if replace else "default"


@dataclass
class GivenCells:
    """Those of one input, which may come in pieces, in the `columns` that a model fills."""

    columns: Sequence[str]
    treatment: Treatment
    roots: Roots
    is_single: bool
    says: bool = True
    """Whether it logs what is replaced."""
    _replaced: list[str] | None = None
    """The columns that the first piece had filled."""

    def that_stay(self, words: pl.DataFrame) -> list[pl.Series]:
        if self.treatment == "replace":
            return []
        cells = _annotated(words, self.columns)
        if self.treatment == "default":
            self._say_what_goes(words, cells)
            return []
        if "feats" in cells and "upos" in cells and not cells["upos"].has_nulls():
            # In a tagged text, a blank says that the word has no features.
            cells["feats"] = words["feats"]
        if cells.keys() & ARCS:
            blank = pl.repeat(None, len(words), dtype=pl.String, eager=True)
            heads, labels = cells.get("head", blank), cells.setdefault("deprel", blank)
            cells["head"] = _checked_heads(words, heads, labels, self.roots, self.is_single)
        return [own.alias(_given(name)) for name, own in cells.items()]

    def _say_what_goes(self, words: pl.DataFrame, cells: Mapping[str, pl.Series]) -> None:
        for name in _NEVER_BLANK:
            if name in cells and (own := cells[name]).has_nulls():
                first = _place(words, own.is_not_null().arg_true()[:1])
                share = f"{own.count():,} of the {counted(len(words), 'word')}"
                raise ArcbiasError(
                    f"{name.upper()} is given for {share}, first in {first}. {_CHOOSE}"
                )
            if self._replaced is not None and (name in cells) != (name in self._replaced):
                side = "from" if name in cells else "before"
                place = _place(words, pl.Series([0]))
                raise ArcbiasError(f"{name.upper()} is given only {side} {place}. {_CHOOSE}")
        if self._replaced is None:
            self._replaced = [*cells, *["deps"] * (words["deps"] != "_").any()]
            if self.says and (names := listed([*map(str.upper, self._replaced)])):
                log.info("replaced the input's %s; --keep keeps them", names)


def given_heads(words: pl.DataFrame, roots: Roots) -> pl.Series:
    """Null for the words that have none. They are checked as those are that stay."""
    blank = pl.repeat(None, len(words), dtype=pl.String, eager=True)
    cells = _annotated(words, ["head"]).get("head", blank)
    return _checked_heads(words, cells, blank, roots, is_single=False)


def cleared(
    words: pl.DataFrame, columns: Iterable[str], given: Sequence[pl.Series]
) -> pl.DataFrame:
    """Without what would pass for a prediction: `columns` that no part fills, and old graphs."""
    kept = {own.name: own for own in given}
    blanks = {name: pl.lit(kept.get(_given(name))).fill_null("_") for name in columns}
    if not all(name in kept and not kept[name].has_nulls() for name in (GIVEN_HEAD, GIVEN_LABEL)):
        blanks |= NO_GRAPHS
    return without_confidence(words).drop(HEAD_CELLS, strict=False).with_columns(**blanks)


def with_given(words: pl.DataFrame, columns: Iterable[str]) -> pl.DataFrame:
    """With the given cells in the place of what was predicted."""
    own = {name: pl.coalesce(_given(name), name) for name in columns if _given(name) in words}
    return words.with_columns(**own) if own else words


def _given(name: str) -> str:
    return f"given_{name}"


def _annotated(words: pl.DataFrame, columns: Sequence[str]) -> dict[str, pl.Series]:
    """The columns that are not empty, with null for a blank."""
    cells = {name: words[name] for name in columns if name != "head"}
    if HEAD_CELLS in words:
        # A program that does not parse may fill HEAD all the same: with 0, or with the word before.
        heads, before = words[HEAD_CELLS], (words["id"] - 1).cast(pl.String)
        is_filler = (heads == "0").all() or (heads == before).all()
        if not is_filler or (words["deprel"] != "_").any():
            cells["head"] = heads
    own = {name: cells[name].replace("_", None) for name in columns if name in cells}
    return {name: each for name, each in own.items() if each.count()}


def _checked_heads(
    words: pl.DataFrame, cells: pl.Series, labels: pl.Series, roots: Roots, is_single: bool
) -> pl.Series:
    """As numbers. The label of a root says where its head is."""
    sentence = sentence_numbers(words)

    def refuse(is_wrong: pl.Expr, fault: str) -> None:
        rows = words.select(is_wrong.fill_null(False)).to_series().arg_true().to_numpy()
        if len(rows):
            place = _place(words, pl.Series(rows[sentence[rows] == sentence[rows[0]]]))
            raise ArcbiasError(f"no tree can hold the given arcs of {place}: {fault}")

    numbers = pl.lit(cells.str.strip_chars().cast(pl.Int32, strict=False))
    is_inside = numbers.is_between(0, pl.len().over(SENTENCE)).fill_null(False)
    refuse(pl.lit(cells.is_not_null()) & ~is_inside, "the head is no word of the sentence")
    of_root = pl.when(labels.is_in(roots.reserved)).then(pl.lit(0, pl.Int32))
    heads = words.select(numbers.fill_null(of_root)).to_series()
    chain = heads.fill_null(0).to_numpy(writable=True)
    for row in cycle_starts(chain, sentence_offsets(words)).nonzero()[0][:1].tolist():
        is_on_cycle, before = np.zeros(len(words), bool), row - words["id"][row]
        while not is_on_cycle[row]:
            is_on_cycle[row], row = True, before + chain[row]
        refuse(pl.lit(pl.Series(is_on_cycle)), "they make a cycle")
    on_root = heads.eq_missing(0).to_numpy()
    several = on_root & (np.bincount(sentence, on_root)[sentence] > 1) & is_single
    refuse(pl.lit(pl.Series(several)), "each is a root. To allow several, pass --no-single-root")
    return heads


def _place(words: pl.DataFrame, rows: pl.Series) -> str:
    """Some words of one sentence: by their lines, if they have any."""
    own, plural = words[rows], "s" * (len(rows) > 1)
    if own["file"][0] and not own["line"].has_nulls():
        return f"line{plural} {listed([*map(str, own['line'])])} of {own['file'][0]}"
    return f"word{plural} {listed([*map(str, own['id'])])} of {sentence_named(words, rows[0])}"
