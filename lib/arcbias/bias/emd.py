"""The earth mover's distance between two displacement distributions."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.errors import ArcbiasError


def emd(a: pl.DataFrame | pl.LazyFrame, b: pl.DataFrame | pl.LazyFrame) -> float:
    """The 1-Wasserstein distance, in words, between two tables of `displacement` and `probability`.

    Each table's probabilities are scaled to sum to 1, so counts serve as well.
    """
    # SciPy's statistics take a second to import, which a worker need not wait for.
    from scipy.stats import wasserstein_distance

    (a_values, a_weights), (b_values, b_weights) = _columns(a), _columns(b)
    return float(wasserstein_distance(a_values, b_values, a_weights, b_weights))


def cumulative_distance(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """The EMDs of counts whose last axis is consecutive displacements. NaN where one has none."""
    with np.errstate(invalid="ignore"):
        surplus = a / a.sum(axis=-1, keepdims=True) - b / b.sum(axis=-1, keepdims=True)
    return np.asarray(np.abs(surplus.cumsum(axis=-1)).sum(axis=-1))


def _columns(frame: pl.DataFrame | pl.LazyFrame) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    table = frame.lazy().collect()
    names = ("displacement", "probability")
    for name in names:
        if name not in table.columns or not table.schema[name].is_numeric():
            raise ArcbiasError(f"a distribution needs a column of numbers named {name}")
        if table[name].has_nulls() or not table[name].is_finite().all():
            raise ArcbiasError(f"a distribution's {name} cannot be null, NaN or infinite")
    values, weights = (table[name].cast(pl.Float64).to_numpy() for name in names)
    if (weights < 0).any():
        raise ArcbiasError("a distribution's probability cannot be negative")
    if not weights.any():
        raise ArcbiasError("the EMD of a distribution with no arcs is undefined")
    return values, weights
