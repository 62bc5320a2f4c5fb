"""Expected arcs per tree for every length: exact where they can be, or else closely estimated."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import polars as pl

from arcbias.bias.counts import Counts, count_table, no_counts
from arcbias.bias.exact.registry import exact_counts, has_exact_counts
from arcbias.bias.sampling import credit_arcs
from arcbias.systems.registry import SHIPPED
from arcbias.systems.system import Variant

_INCREMENTAL = ("arc-eager", "covington", "covington-np", "planar", "2-planar")
_BATCHES = 16
_FEWEST_TREES = 1000
"""In each batch."""
_TOLERANCE = 0.005
_LONGEST_WITHIN_TOLERANCE = 39


def expected_counts(
    variant: Variant, lengths: Sequence[int], generator: np.random.Generator
) -> pl.DataFrame:
    """The `count` per tree of each `length`, `kind` and `displacement`, in each `batch`.

    Exact counts are one batch. Estimates come in several independent ones, which show their error.
    """
    if has_exact_counts(variant, max(lengths)):
        return exact_counts(variant, lengths).with_columns(batch=0)
    if is_incremental(variant):
        by_care = groupby(lengths, lambda length: length <= _LONGEST_WITHIN_TOLERANCE)
        walked_together = [list(span) for _, span in by_care]
    else:
        walked_together = [[length] for length in lengths]
    tables = (
        count_table(counts, span).with_columns(batch=batch)
        for span in walked_together
        for batch, counts in enumerate(_estimate(variant, span, generator))
    )
    return pl.concat(tables, rechunk=True)


def is_incremental(variant: Variant) -> bool:
    """Whether it is known to deal with the first words as it would if the sentence ended there."""
    known = (SHIPPED[name] for name in _INCREMENTAL)
    return not variant.has_dummy and any(map(variant.system.walks_like, known))


def _estimate(variant: Variant, lengths: Sequence[int], generator: np.random.Generator) -> Counts:
    """Walk the longest length until any EMD from a result has an error within the tolerance."""
    longest, rows = max(lengths), np.subtract(lengths, 1)
    batches = np.stack([no_counts(len(lengths), longest)] * _BATCHES)
    trees, wanted = 0, _FEWEST_TREES
    while trees < wanted:
        for counts in batches:
            counts += credit_arcs(variant, longest, wanted - trees, generator)[rows]
        trees = wanted
        if longest <= _LONGEST_WITHIN_TOLERANCE and (error := _error_bound(batches)) > _TOLERANCE:
            wanted = int(1.1 * trees * (error / _TOLERANCE) ** 2)
    return batches / trees


def _error_bound(batches: Counts) -> float:
    """An EMD is the area between two CDFs, so its error is at most the sum of one CDF's errors.

    This is the largest such sum over the readings, which add one kind of arc after another.
    """
    below = batches.cumsum(axis=-2).cumsum(axis=-1)
    cumulative = below / np.maximum(below[..., -1:], np.finfo(float).tiny)
    return float(cumulative.std(axis=0, ddof=1).sum(axis=-1).max() / np.sqrt(len(batches)))
