"""The annotation that a text brings with it: what stays, what goes, and what is refused.

A cell that stays travels through a model's parts in a column such as `given_upos`, which is null
in the other rows.
"""

import logging
from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, counted, listed
from arcbias.parsers.guided import GIVEN_LABEL
from arcbias.parsers.margins import CONFIDENCE
from arcbias.parsers.roots import Roots
from arcbias.parsers.spanning import best_tree
from arcbias.treebank.arcs import GIVEN_HEAD, sentence_numbers, sentence_offsets
from arcbias.treebank.surface import SENTENCE, sentence_named
from arcbias.treebank.trees import cycle_starts

Treatment = Literal["default", "keep", "replace"]

ANNOTATION = ("lemma", "upos", "xpos", "feats", "head", "deprel")
_NEVER_BLANK = ("upos", "head", "deprel")
_PREDICTED_ARC, _ARC_FROM_GRANDPARENT, _ARC_FROM_A_ROOT, _PER_WORD_AWAY = 4.0, 2.0, 1.0, 1e-4
"""How much a tree that must be mended wants each arc."""
_MISPLACED_ROOT = 100.0

log = logging.getLogger(__name__)


def given(name: str) -> str:
    return f"given_{name}"


def treatment_of(keep: bool, replace: bool) -> Treatment:
    if keep and replace:
        raise ArcbiasError("keep and replace contradict each other; give just one of them")
    return "keep" if keep else "replace" if replace else "default"


def cells_that_stay(
    words: pl.DataFrame, columns: Sequence[str], treatment: Treatment, roots: Roots, is_single: bool
) -> list[pl.Series]:
    """Of the `columns` that a model fills."""
    if treatment == "replace":
        return []
    cells = {
        name: words[GIVEN_HEAD if name == "head" else name]
        for name in columns
        if name != "head" or GIVEN_HEAD in words
    }
    is_given = {name: own != "_" for name, own in cells.items()}
    is_given = {name: own for name, own in is_given.items() if own.any()}
    if treatment == "default":
        for name in (
            name for name in _NEVER_BLANK if name in is_given and not is_given[name].all()
        ):
            raise ArcbiasError(
                f"{name.upper()} is given for {is_given[name].sum():,} of the"
                f" {counted(len(words), 'word')}, first in {_place(words, is_given[name].arg_true()[:1])}."
                " Pass --keep to keep those cells and fill the rest to fit them, or --replace to"
                " replace them (in Python, keep=True or replace=True)"
            )
        if names := [*is_given, *["deps"] * (words["deps"] != "_").any()]:
            log.info("replaced the input's %s; --keep keeps them", listed([*map(str.upper, names)]))
        return []
    if "feats" in is_given and "upos" in is_given and is_given["upos"].all():
        # In a tagged text, a blank says that the word has no features.
        is_given["feats"] = is_given["upos"]
    kept = {name: cells[name].set(~own, None) for name, own in is_given.items()}  # type: ignore[arg-type]
    if kept.keys() & {"head", "deprel"}:
        blank = pl.repeat(None, len(words), dtype=pl.String, eager=True)
        labels = kept.setdefault("deprel", blank)
        kept["head"] = _checked_heads(words, kept.get("head", blank), labels, roots, is_single)
    return [own.alias(given(name)) for name, own in kept.items()]


def with_given(words: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """With the given cells in the place of what was predicted."""
    names = [name for name in columns if given(name) in words]
    return (
        words.with_columns(pl.coalesce(given(name), name).alias(name) for name in names)
        if names
        else words
    )


def holding_given_arcs(parsed: pl.DataFrame, roots: Roots, is_single: bool) -> pl.DataFrame:
    """Each parse that does not hold its given arcs becomes the nearest tree that does."""
    heads, wanted = parsed["head"].to_numpy().copy(), parsed[GIVEN_HEAD].fill_null(-1).to_numpy()
    is_dependent = (
        (~parsed[GIVEN_LABEL].is_in([*roots.labels, *roots.reserved])).fill_null(False).to_numpy()
    )
    offsets, sentence, on_root = sentence_offsets(parsed), sentence_numbers(parsed), heads == 0
    is_wrong = np.where(wanted >= 0, wanted != heads, is_dependent & on_root)
    is_wrong |= is_single & (wanted == 0) & (np.bincount(sentence, on_root)[sentence] > 1)
    for own in (slice(*offsets[number : number + 2]) for number in np.unique(sentence[is_wrong])):
        heads[own] = _nearest_tree(heads[own], wanted[own], is_dependent[own], is_single)
    is_moved, label = pl.Series("moved", heads != parsed["head"].to_numpy()), pl.col("deprel")
    parsed = parsed.with_columns(head=heads)
    if CONFIDENCE in parsed:
        parsed = parsed.with_columns(parsed[CONFIDENCE].set(is_moved, -np.inf))
    return parsed.with_columns(
        deprel=pl.when(is_moved & (pl.col("head") == 0))
        .then(pl.lit(roots.labels[0]))
        .when(is_moved & label.is_in(roots.reserved))
        .then(pl.lit("dep"))
        .otherwise(label)
    )


def _nearest_tree(
    heads: np.ndarray, wanted: np.ndarray, is_dependent: np.ndarray, is_single: bool
) -> np.ndarray:
    words, is_given = np.arange(len(heads)), wanted >= 0
    scores = -_PER_WORD_AWAY * np.abs(np.arange(len(heads) + 1) - words[:, None] - 1.0)
    own = np.append(0, np.where(is_given, wanted, heads))
    scores[:, 1:] += _ARC_FROM_A_ROOT * (own[1:] == 0)
    scores[words, own[heads]] += _ARC_FROM_GRANDPARENT
    scores[words, heads] += _PREDICTED_ARC
    scores[is_dependent, 0] -= _MISPLACED_ROOT
    scores[is_given] = -np.inf
    scores[is_given, wanted[is_given]] = 0
    return best_tree(scores, single_root=is_single)


def _checked_heads(
    words: pl.DataFrame, cells: pl.Series, labels: pl.Series, roots: Roots, is_single: bool
) -> pl.Series:
    """As numbers. The label of a root says where its head is."""
    numbers = cells.str.strip_chars().cast(pl.Int32, strict=False)
    table = words.select("id", number=numbers, cell=cells, label=labels)
    head, sentence = pl.col("number"), words.select(SENTENCE).to_series()

    def refuse(is_wrong: pl.Series, fault: str) -> None:
        for row in is_wrong.arg_true()[:1]:
            rows = (is_wrong & (sentence == sentence[row])).arg_true()
            raise ArcbiasError(f"no tree can hold the given arcs of {_place(words, rows)}: {fault}")

    is_inside = head.is_between(0, pl.len().over(SENTENCE)).fill_null(False)
    refuse(
        table.select(pl.col("cell").is_not_null() & ~is_inside).to_series(),
        "the head is no word of the sentence",
    )
    heads = table.select(
        head.fill_null(pl.when(pl.col("label").is_in(roots.reserved)).then(pl.lit(0, pl.Int32)))
    ).to_series()
    chain = heads.fill_null(0).to_numpy(writable=True)
    for start in np.flatnonzero(cycle_starts(chain, sentence_offsets(words)))[:1].tolist():
        is_on_cycle, row, before = np.zeros(len(words), bool), start, start - words["id"][start]
        while not is_on_cycle[row]:
            is_on_cycle[row], row = True, before + chain[row]
        refuse(pl.Series(is_on_cycle), "they make a cycle")
    on_root = pl.lit(heads == 0).fill_null(False)
    several = words.select(on_root & (on_root.sum().over(SENTENCE) > 1) & is_single).to_series()
    refuse(several, "each is a root. To allow several, pass --no-single-root")
    return heads


def _place(words: pl.DataFrame, rows: pl.Series) -> str:
    """Some words of one sentence: by their lines, if they have any."""
    own = words[rows]
    unit = "line" if own["file"][0] and own["line"].null_count() == 0 else "word"
    numbers = listed([str(each) for each in own["line" if unit == "line" else "id"]])
    where = own["file"][0] if unit == "line" else sentence_named(words, rows[0])
    return f"{unit}{'s' * (len(own) > 1)} {numbers} of {where}"
