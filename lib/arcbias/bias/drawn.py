"""Count the arcs of the random trees that a parser without transitions offers."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Flags, Integers
from arcbias.bias.counts import ROOT_ARC, WORD_ARC, count_table, no_counts
from arcbias.treebank.trees import are_trees, word_ids

Draw = Callable[[int, int, np.random.Generator], pl.DataFrame | None]
"""A parser's `random_trees`."""

_WORDS_AT_ONCE = 200_000
_BATCHES, _TREES_IN_A_BATCH, _LONGEST_WITH_CARE = 16, 4000, 39
_LONG_TREES_IN_A_BATCH = 100


def drawn_trees(
    draw: Draw, length: int, count: int, generator: np.random.Generator
) -> Iterator[tuple[Integers, Flags]]:
    """Some at a time: each word's head, and whether a repair made that arc."""
    for done in range(0, count, step := max(1, _WORDS_AT_ONCE // length)):
        trees = draw(length, size := min(step, count - done), generator)
        if (
            not isinstance(trees, pl.DataFrame)
            or "head" not in trees
            or len(trees) != size * length
        ):
            raise ArcbiasError(
                "random_trees should give a Polars DataFrame with the column head, and a row for"
                f" each word: {size * length:,} for {size:,} trees of {length} words"
            )
        heads = trees["head"].cast(pl.Int32, strict=False).fill_null(-1).to_numpy(writable=True)
        if not trees["head"].dtype.is_integer() or not are_trees(
            word_ids(length * np.arange(size + 1)), heads
        ):
            raise ArcbiasError(
                "random_trees gave heads that make no tree. They count from 1, and 0 is the root"
            )
        marks = trees.get_column("is_repaired", default=pl.repeat(False, len(heads), eager=True))
        yield heads, marks.cast(pl.Boolean).fill_null(False).to_numpy()


def count_drawn(draw: Draw, lengths: ArrayLike, generator: np.random.Generator) -> pl.DataFrame:
    """As `count_arcs`, and with the number of those arcs that were `repaired`."""
    distinct, trees = np.unique(np.asarray(lengths, np.int64), return_counts=True)
    longest = int(distinct.max(initial=0))
    counts, repaired = no_counts(len(distinct), longest), no_counts(len(distinct), longest)
    for row, (length, count) in enumerate(zip(distinct.tolist(), trees.tolist(), strict=True)):
        for heads, is_repaired in drawn_trees(draw, length, count, generator):
            columns = longest + heads - np.arange(len(heads)) % length - 1
            cells = np.where(heads, WORD_ARC, ROOT_ARC) * counts.shape[2] + columns
            for total, own in ((counts, cells), (repaired, cells[is_repaired])):
                total[row] += np.bincount(own, minlength=total[row].size).reshape(total[row].shape)
    return count_table(counts, distinct).with_columns(repaired=repaired[counts.nonzero()])


def expected_drawn(
    draw: Draw, lengths: Sequence[int], generator: np.random.Generator
) -> pl.DataFrame:
    """As `expected_counts`. Their error is whatever a fixed number of trees leaves."""
    trees = np.where(
        np.array(lengths) <= _LONGEST_WITH_CARE, _TREES_IN_A_BATCH, _LONG_TREES_IN_A_BATCH
    )
    number = pl.col("length").replace_strict(lengths, trees)
    return pl.concat(
        count_drawn(draw, np.repeat(lengths, trees), generator).with_columns(
            pl.col("count", "repaired") / number, batch=batch
        )
        for batch in range(_BATCHES)
    )
