"""The root, and the words that a parser leaves on it."""

from typing import Self

import numpy as np
import polars as pl
from pydantic import Field

from arcbias._core.jit import Flags, Integers, Offsets
from arcbias._core.settings import Settings
from arcbias.learning.analyses import GIVEN_TAGS
from arcbias.parsers.guided import GIVEN_HEAD, GIVEN_LABEL
from arcbias.systems.features import COLUMNS
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded, texts, with_series
from arcbias.treebank.surface import SENTENCE
from arcbias.treebank.trees import greatest_in_sentence, measure_shape

ROOT_ONLY_LABELS = ("root", "ROOT")
_SLIPS = 0.01
"""A share of the trees that may be annotation errors, and so says nothing of the scheme."""
DUMMY = "<root>"
_OF_THE_DUMMY = dict.fromkeys(COLUMNS, pl.Series([DUMMY])) | {
    "head": pl.Series([0], dtype=pl.Int32),
    GIVEN_HEAD: pl.Series([None], dtype=pl.Int32),
    **dict.fromkeys((GIVEN_LABEL, *GIVEN_TAGS), pl.Series([None], dtype=pl.String)),
}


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
    lengths = np.diff(offsets := sentence_offsets(words)).astype(np.int32)
    counts = np.ones(len(words), np.int64)
    counts[offsets[1:] - 1] = 2
    rows, dummies = (
        np.arange(len(words), dtype=np.uint32).repeat(counts),
        offsets[1:] + np.arange(len(lengths)),
    )
    is_real = np.ones(len(rows), bool)
    is_real[dummies] = False
    cells = _OF_THE_DUMMY | ({} if label is None else {"deprel": pl.Series([label])})
    index, real = pl.Series(rows), pl.Series(is_real)

    def extended(column: pl.Series) -> pl.Series:
        if column.name == "id":
            return pl.Series("id", column.to_numpy()[rows] + ~is_real)
        if column.name in ("head", GIVEN_HEAD):
            roots = pl.Series(column.name, np.repeat(lengths + 1, lengths))
            column = roots.zip_with(column.eq_missing(0), column)
        own = column[index]
        return own.zip_with(real, cells[column.name]) if column.name in cells else own

    return pl.DataFrame(list(map(extended, words.get_columns())))


def without_dummy_root(predictions: pl.DataFrame, offsets: Offsets) -> pl.DataFrame:
    """The rows of the real words, whose own `offsets` are given."""
    lengths = offsets[1:] - offsets[:-1]
    rows = np.arange(offsets[-1]) + np.arange(len(lengths)).repeat(lengths)
    heads = predictions["head"].to_numpy()[rows]
    heads[heads > lengths.repeat(lengths)] = 0
    index = pl.Series(rows.astype(np.uint32))
    others = (column[index] for column in predictions.get_columns() if column.name != "head")
    return pl.DataFrame([pl.Series("head", heads), *others])


def with_single_roots(parsed: pl.DataFrame, roots: Roots) -> pl.DataFrame:
    """Change `head` and `deprel` so that each sentence has one root, as UD requires.

    The main root stays, labelled as a root. The others become its dependents, as `punct` or `dep`.
    """
    heads, ids, own = parsed["head"].to_numpy(), parsed["id"].to_numpy(), coded(parsed["deprel"])
    is_reserved = own.spread([each in roots.reserved for each in own.values], bool)
    is_main = own.spread([each in roots.labels for each in own.values], bool)
    on_root = heads == 0
    is_single = np.count_nonzero(on_root) == np.count_nonzero(ids == 1)
    if is_single and not np.count_nonzero(np.where(on_root, ~is_main, is_reserved)):
        return parsed
    root, size = _main_roots(parsed), len(own.values)
    stays = ids == root
    is_moved = on_root & ~stays
    labels = np.where(is_moved | is_reserved, size + 1 + _is_punctuation(parsed), own.codes)
    labels = np.where(
        stays & is_main, own.codes, np.where(stays | (roots.labels == ["_"]), size, labels)
    )
    names = texts("deprel", [*own.values, roots.labels[0], "dep", "punct"], labels)
    return with_series(parsed, [pl.Series("head", np.where(is_moved, root, heads)), names])


def _main_roots(words: pl.DataFrame) -> Integers:
    """For each word, the root of its sentence that has the most descendants.

    In a tie, a word goes before punctuation.
    """
    heads, offsets = words["head"].to_numpy(writable=True), sentence_offsets(words)
    claims = (heads == 0) * (
        2 * measure_shape(heads, offsets).subtree_size + ~_is_punctuation(words)
    )
    return greatest_in_sentence(claims, offsets)


def _is_punctuation(words: pl.DataFrame) -> Flags:
    return (words["upos"] == "PUNCT").to_numpy() if "upos" in words else np.zeros(len(words), bool)
