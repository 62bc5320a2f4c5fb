"""The slope of UAS on EMD over clusters of related treebanks: its test, interval and power.

`x` and `y` have a row for each cluster and a column for each algorithm. The test shuffles the rows
of `x`. The interval spans two: the slopes that this test does not reject once they are taken out of
`y`, which is exact if all clusters are equally noisy; and the jackknife's, which allows that they
are not. In simulation, each alone covers too little.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import permutations
from math import factorial
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from arcbias.statistics.grid import dense
from arcbias.statistics.resampling import (
    RESAMPLES,
    ROUNDING_NOISE,
    Matrix,
    correlation,
    holm,
    sums_without_each_row,
    within,
)

SIGNIFICANCE = 0.05
_SIMULATED_STUDIES, _SHUFFLES_IN_EACH = 500, 1000


class Clustered(NamedTuple):
    """One group's mean EMD and mean UAS in each cluster."""

    x: Matrix
    y: Matrix
    treebanks: int


class Slope(NamedTuple):
    """In points of UAS for each word of EMD, from `low` to `high`. `p` is for a negative one."""

    treebanks: int
    clusters: int
    slope: float | None = None
    low: float | None = None
    high: float | None = None
    r_within: float | None = None
    p: float | None = None


SLOPE_SCHEMA = {
    name: pl.Int64 if name in ("treebanks", "clusters") else pl.Float64 for name in Slope._fields
}


def clustered(points: pl.DataFrame, algorithms: Sequence[str]) -> Clustered:
    """From a row for each `treebank` and `algorithm`, with its `cluster`, `emd` and `uas`."""
    means = cluster_means(points, algorithms)
    # The order decides which shuffles are drawn, so it must not come from the clusters' names.
    order = means.group_by("cluster").agg(pl.col("emd", "uas").max()).sort("emd", "uas", "cluster")
    axes = {"cluster": order["cluster"].to_list(), "algorithm": algorithms}
    values = dense(means, axes, ("emd", "uas"))
    treebanks = int(means.unique("cluster")["treebanks"].sum())
    return Clustered(values[..., 0], values[..., 1], treebanks)


def cluster_means(points: pl.DataFrame, algorithms: Sequence[str]) -> pl.DataFrame:
    """A treebank takes part only if it has a point for every algorithm."""
    return (
        points.filter(pl.col("algorithm").is_in(algorithms))
        .drop_nulls(["emd", "uas"])
        .filter(pl.len().over("treebank") == len(algorithms))
        .group_by("cluster", "algorithm", maintain_order=True)
        .agg(pl.col("emd", "uas").sort().mean(), treebanks=pl.len())
    )


def slope_of(group: Clustered, seed: int) -> Slope:
    """With each cluster's and each algorithm's mean taken out of both."""
    if not _can_be_fitted(group):
        return Slope(group.treebanks, len(group.x))
    x, y = within(group.x), within(group.y)
    # Each shuffle takes one cell from each row of a square matrix, counted through all its rows.
    cells = _orders(len(x), seed) + len(x) * np.arange(len(x))
    # How far a shuffle lowers the sum of the products of x with y, and with x itself.
    with_y, with_x = (
        np.trace(products) - products.take(cells).sum(axis=1) for products in (x @ y.T, x @ x.T)
    )
    slope, r = float(np.vdot(x, y) / np.vdot(x, x)), correlation(x, y)
    low, high = _not_rejected(with_y, with_x)
    if low is not None and high is not None:
        margin = _jackknife_margin(x, y)
        low, high = min(low, slope - margin), max(high, slope + margin)
    return Slope(
        group.treebanks,
        len(x),
        slope,
        low,
        high,
        None if np.isnan(r) else r,
        float((with_y >= -ROUNDING_NOISE).mean()),
    )


def power_of(
    groups: Mapping[str, Clustered], slopes: Mapping[str, float], seed: int
) -> dict[str, float]:
    """The chance that each group's test rejects, after Holm's correction, if `slopes` are true.

    Each simulated study has these clusters' EMDs, and their own errors in another order.
    """
    p = {
        name: _simulated_p(group, slopes[name], seed)
        for name, group in groups.items()
        if _can_be_fitted(group)
    }
    if not p:
        return {}
    rejects = np.array([holm(study) for study in np.column_stack(list(p.values()))]) <= SIGNIFICANCE
    return dict(zip(p, rejects.mean(axis=0).tolist(), strict=True))


def least_p(units: int, tests: int, sides: int = 1) -> float:
    """The smallest p that shuffling so many units can give, after Holm's correction."""
    return min(1.0, tests * sides / min(factorial(min(units, 10)), RESAMPLES + 1))


def _can_be_fitted(group: Clustered) -> bool:
    return min(group.x.shape) > 1 and bool(np.linalg.norm(within(group.x)) > ROUNDING_NOISE)


def _not_rejected(with_y: Matrix, with_x: Matrix) -> tuple[float | None, float | None]:
    """Each shuffle ties with the data at one slope. One that changes nothing ties at all."""
    changes = with_x > ROUNDING_NOISE
    ties = np.sort(with_y[changes] / with_x[changes])
    outside = int(len(with_x) * SIGNIFICANCE / 2) - int((~changes).sum())
    return (None, None) if outside < 0 else (float(ties[outside]), float(ties[-1 - outside]))


def _jackknife_margin(x: Matrix, y: Matrix) -> float:
    """From the slopes with each cluster left out in turn, and the means taken out anew."""
    n = len(x)
    xy, xx = map(sums_without_each_row, (x * y, x * x))
    slopes = xy[xx > ROUNDING_NOISE] / xx[xx > ROUNDING_NOISE]
    return float(scipy.special.stdtrit(n - 1, 1 - SIGNIFICANCE / 2) * slopes.std() * (n - 1) ** 0.5)


def _simulated_p(group: Clustered, slope: float, seed: int) -> Matrix:
    x, y = within(group.x), within(group.y)
    errors = y - np.vdot(x, y) / np.vdot(x, x) * x
    # The fitted slope has taken one degree of freedom's worth of the errors with it.
    freedom = (len(x) - 1) * (x.shape[1] - 1)
    errors *= (freedom / max(1, freedom - 1)) ** 0.5
    rows = np.tile(np.arange(len(x)), (_SIMULATED_STUDIES, 1))
    studies = slope * x + errors[np.random.default_rng([seed, 1]).permuted(rows, axis=1)]
    shuffled = x[_orders(len(x), seed)[:_SHUFFLES_IN_EACH]]
    sums = studies.reshape(len(studies), -1) @ shuffled.reshape(len(shuffled), -1).T
    return np.asarray((sums <= sums[:, :1] + ROUNDING_NOISE).mean(axis=1))


@lru_cache(maxsize=4)
def _orders(clusters: int, seed: int) -> NDArray[np.intp]:
    """The true order, and then shuffles of it: all the others if they are few enough."""
    generator, true = np.random.default_rng(seed), np.arange(clusters)
    if factorial(min(clusters, 10)) <= RESAMPLES:
        others = generator.permutation(np.array(list(permutations(true)))[1:])
    else:
        others = generator.permuted(np.tile(true, (RESAMPLES, 1)), axis=1)
    return np.vstack((true, others))
