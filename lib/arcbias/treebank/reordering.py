"""The same trees, with their words in another order."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias.treebank.arcs import with_tree_columns

Numbers = NDArray[np.int64]


class _Forest:
    """All trees at once, by rows. A sentence's roots hang from an extra row of its own."""

    def __init__(self, arcs: pl.DataFrame, generator: np.random.Generator) -> None:
        self.generator, self.rows = generator, np.arange(len(arcs))
        self.ids, heads, self.sizes, self.lengths, depths = (
            arcs[name].to_numpy().astype(np.int64)
            for name in ("id", "head", "subtree_size", "sentence_length", "depth")
        )
        self.is_root, before = heads == 0, self.rows - self.ids
        self.parents = np.where(self.is_root, len(arcs) + before + 1, before + heads)
        by_depth = np.argsort(depths, kind="stable")
        self.levels = np.split(by_depth, np.flatnonzero(np.diff(depths[by_depth])) + 1)

    def projected(self, as_dependent: Numbers, as_head: Numbers | int) -> Numbers:
        """Each word's position when subtrees are unbroken, and families are sorted by these keys.

        A family is a head and its dependents. Several roots stay in the order that they had.
        """
        count = len(self.rows)
        families = np.concatenate((self.parents, self.rows))
        keys = np.concatenate(
            (np.where(self.is_root, self.ids, as_dependent), np.broadcast_to(as_head, count))
        )
        widths = np.concatenate((self.sizes, np.ones(count, np.int64)))
        starts = _sums_before(widths, families, keys)
        for level in self.levels[1:]:
            starts[level] += starts[self.parents[level]]
        return np.asarray(starts[:count] + starts[count:] + 1)


def _sums_before(amounts: Numbers, groups: Numbers, keys: Numbers) -> Numbers:
    """For each item, the sum of those in its group that have a lower key."""
    order = np.lexsort((keys, groups))
    before, sums = np.cumsum(amounts[order]) - amounts[order], np.empty_like(amounts)
    sums[order] = before - before[np.searchsorted(groups[order], groups[order])]
    return sums


def _shortest_arcs(forest: _Forest) -> Numbers:
    """The projective order with the least total distance (Gildea & Temperley 2007).

    From the largest subtree to the smallest, dependents fill the two sides in turn from the outside
    in. The largest goes on the side away from the head's own head.
    """
    rank = _sums_before(np.ones_like(forest.sizes), forest.parents, -forest.sizes)
    sides = np.where(forest.is_root, 1, 1 - 2 * (rank % 2))
    for level in forest.levels[1:]:
        sides[level] *= sides[forest.parents[level]]
    return forest.projected(sides * (forest.lengths - rank), 0)


def _random_projective(forest: _Forest) -> Numbers:
    return forest.projected(*forest.generator.permutation(2 * len(forest.rows)).reshape(2, -1))


ORIGINAL = "original"
ORDERS: dict[str, Callable[[_Forest], Numbers]] = {
    ORIGINAL: lambda forest: forest.ids,
    "mirrored": lambda forest: forest.lengths + 1 - forest.ids,
    "heads-first": lambda forest: forest.projected(forest.ids, 0),
    "heads-last": lambda forest: forest.projected(forest.ids, forest.lengths + 1),
    "shortest-arcs": _shortest_arcs,
    "random-projective": _random_projective,
}
"""Each gives the new position of every word."""


def reordered(arcs: pl.DataFrame, order: str, generator: np.random.Generator) -> pl.DataFrame:
    """An arc table in another order. Every word keeps its head, its label and its other fields."""
    forest = _Forest(with_tree_columns(arcs), generator)
    positions = ORDERS[order](forest)
    heads = np.where(forest.is_root, 0, positions.take(forest.parents, mode="clip"))
    moved = arcs.with_columns(id=positions.astype(np.int32), head=heads.astype(np.int32))
    if order != ORIGINAL and "multiword_token" in moved:
        # The words of one token no longer stand together.
        moved = moved.with_columns(multiword_token=pl.lit(None, pl.String))
    return with_tree_columns(moved[np.argsort(forest.rows - forest.ids + positions)])
