"""The root, and the words that a parser leaves on it."""

from typing import Self

import numpy as np
import polars as pl
from pydantic import Field

from arcbias._core.jit import Flags, Integers, Offsets
from arcbias._core.settings import Settings
from arcbias.systems.features import COLUMNS
from arcbias.treebank.arcs import GIVEN_HEAD, sentence_offsets
from arcbias.treebank.columns import coded, texts
from arcbias.treebank.surface import SENTENCE
from arcbias.treebank.trees import measure_shape

ROOT_ONLY_LABELS = ("root", "ROOT")
_SLIPS = 0.01
"""A share of the trees that may be annotation errors, and so says nothing of the scheme."""
DUMMY = "<root>"


class Roots(Settings):
    """What the roots of the training trees were like."""

    labels: list[str] = Field(min_length=1)
    """Those of each sentence's main root, the commonest first."""
    reserved: list[str]
    """Those that no word with a head may have."""
    are_single: bool

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        on_root = words["head"] == 0
        main = words["deprel"].filter(_main_roots(words) == words["id"].to_numpy())
        counts = main.value_counts(name="n").sort("n", "deprel", descending=[True, False])
        usual = (pl.col("n") > _SLIPS * len(main)) | (pl.int_range(pl.len()) == 0)
        labels = counts.filter(usual)["deprel"].to_list()
        reserved = {*labels} - {*words["deprel"].filter(~on_root).unique()} - {"_"}
        forests = words.select(SENTENCE).to_series().filter(on_root).rle().struct.field("len") > 1
        return cls(
            labels=labels,
            reserved=sorted({*reserved, *ROOT_ONLY_LABELS}),
            are_single=bool(forests.sum() <= _SLIPS * len(main)),
        )


def with_dummy_root(words: pl.DataFrame, label: str | None = None) -> pl.DataFrame:
    """End each sentence with a word that stands for the root.

    With a `label` for that word, the sentences have trees, and it heads their roots.
    """
    ends, size = sentence_offsets(words)[1:], len(words)
    ids = words["id"].to_numpy()
    dummies = ids[ends - 1] + 1
    rows = pl.Series(np.insert(np.arange(size, dtype=np.uint32), ends, size))
    last_cells = dict.fromkeys(COLUMNS, DUMMY) | {"head": 0, "deprel": label, GIVEN_HEAD: None}

    def extended(column: pl.Series) -> pl.Series:
        if column.name in ("id", "sentence"):
            own = column.to_numpy()
            return pl.Series(
                column.name, np.insert(own, ends, own[ends - 1] + (column.name == "id"))
            )
        if column.name in ("head", GIVEN_HEAD):
            roots = pl.Series(column.name, np.repeat(dummies, dummies - 1))
            column = roots.zip_with(column.eq_missing(0), column)
        is_own = column.name in last_cells
        last = pl.Series([last_cells[column.name]], dtype=column.dtype) if is_own else column[-1:]
        return column.clone().append(last)[rows]

    return pl.DataFrame(list(map(extended, words.get_columns())))


def without_dummy_root(predictions: pl.DataFrame, offsets: Offsets) -> pl.DataFrame:
    """The rows of the real words, whose own `offsets` are given."""
    lengths = np.diff(offsets)
    rows = np.arange(offsets[-1]) + np.repeat(np.arange(len(lengths)), lengths)
    heads = predictions["head"].to_numpy()[rows]
    heads[heads > np.repeat(lengths, lengths)] = 0
    index = pl.Series(rows.astype(np.uint32))
    others = (column[index] for column in predictions.get_columns() if column.name != "head")
    return pl.DataFrame([pl.Series("head", heads), *others])


def with_single_roots(parsed: pl.DataFrame, roots: Roots) -> pl.DataFrame:
    """Change `head` and `deprel` so that each sentence has one root, as UD requires.

    The main root stays, labelled as a root. The others become its dependents, as `punct` or `dep`.
    """
    heads, root, own = parsed["head"].to_numpy(), _main_roots(parsed), coded(parsed["deprel"])
    stays, size = parsed["id"].to_numpy() == root, len(own.values)
    is_moved = (heads == 0) & ~stays
    is_unfit = is_moved | own.spread([each in roots.reserved for each in own.values], bool)
    is_main = own.spread([each in roots.labels for each in own.values], bool)
    labels = np.where(is_unfit, size + 1 + _is_punctuation(parsed), own.codes)
    labels = np.where(
        stays & is_main, own.codes, np.where(stays | (roots.labels == ["_"]), size, labels)
    )
    return parsed.with_columns(
        pl.Series("head", np.where(is_moved, root, heads)),
        texts("deprel", [*own.values, roots.labels[0], "dep", "punct"], labels),
    )


def _main_roots(words: pl.DataFrame) -> Integers:
    """For each word, the root of its sentence that has the most descendants.

    In a tie, a word goes before punctuation.
    """
    heads, offsets = words["head"].to_numpy(writable=True), sentence_offsets(words)
    claims = (heads == 0) * (
        2 * measure_shape(heads, offsets).subtree_size + ~_is_punctuation(words)
    )
    # The id is in the low bits, so that the first of equal claims is the greatest.
    best = np.maximum.reduceat(
        (claims.astype(np.int64) << 32) - words["id"].to_numpy(), offsets[:-1]
    )
    return np.repeat((-best).astype(np.int32), np.diff(offsets))


def _is_punctuation(words: pl.DataFrame) -> Flags:
    return (words["upos"] == "PUNCT").to_numpy() if "upos" in words else np.zeros(len(words), bool)
