"""Statistics that take the treebank as the unit, since its algorithms are not independent points.

`x` and `y` are matrices of one shape, with a row for each treebank and a column for each algorithm.
The draws depend on the seed and the number of treebanks alone, so the same points give the same
figures in every table.
"""

from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

Matrix = NDArray[np.float64]

RESAMPLES = 10_000
ROUNDING_NOISE = 1e-9


def correlation(x: Matrix, y: Matrix) -> float:
    """Pearson's r over all cells. NaN if either is constant."""
    # A run takes some ten thousand of these, and SciPy's pearsonr needs 10 times as long for each.
    x, y = x - x.mean(), y - y.mean()
    spreads = np.linalg.norm(x), np.linalg.norm(y)
    if min(spreads) <= ROUNDING_NOISE:
        return np.nan
    return float(np.clip(np.vdot(x, y) / np.prod(spreads), -1, 1))


def within(values: Matrix) -> Matrix:
    """What is left once each treebank's and each algorithm's mean is taken out."""
    centred = values - values.mean(axis=0)
    return np.asarray(centred - centred.mean(axis=1, keepdims=True))


def within_correlation(x: Matrix, y: Matrix) -> float:
    return correlation(within(x), within(y))


def bootstrap_interval(x: Matrix, y: Matrix, seed: int) -> tuple[float, float]:
    """The 95% percentile interval of r, when treebanks are drawn with replacement."""
    x, y = x - x.mean(), y - y.mean()
    moments = np.column_stack([cells.mean(axis=1) for cells in (x, y, x * x, y * y, x * y)])
    mean_x, mean_y, xx, yy, xy = (_shares(len(x), seed) @ moments).T
    x_variance, y_variance = xx - mean_x**2, yy - mean_y**2
    varies = (x_variance > ROUNDING_NOISE * xx) & (y_variance > ROUNDING_NOISE * yy)
    if not varies.any():
        return np.nan, np.nan
    resampled = (xy - mean_x * mean_y)[varies] / np.sqrt((x_variance * y_variance)[varies])
    low, high = np.percentile(resampled.clip(-1, 1), [2.5, 97.5]).tolist()
    return low, high


def sums_without_each_row(products: Matrix) -> Matrix:
    """Of products of `within` values, as if the means were taken out anew without that row."""
    n = len(products)
    return np.asarray(products.sum() - products.sum(axis=1) * n / (n - 1))


def within_interval(x: Matrix, y: Matrix) -> tuple[float, float]:
    """The 95% interval of `within_correlation`: a jackknife over treebanks, on Fisher's scale."""
    x, y, n = within(x), within(y), len(x)
    xy, xx, yy = map(sums_without_each_row, (x * y, x * x, y * y))
    if min(xx.min(), yy.min()) <= ROUNDING_NOISE:
        return np.nan, np.nan
    nearly_one = 1 - ROUNDING_NOISE
    whole, *without_each = np.arctanh(
        np.clip([correlation(x, y), *xy / np.sqrt(xx * yy)], -nearly_one, nearly_one)
    )
    margin = scipy.special.stdtrit(n - 1, 0.975) * np.std(without_each) * (n - 1) ** 0.5
    return float(np.tanh(whole - margin)), float(np.tanh(whole + margin))


def permutation_p(x: Matrix, y: Matrix, seed: int) -> float:
    """The two-sided p of r, when each treebank's row of x is given to a treebank at random.

    Each algorithm keeps its own values, so one that is better everywhere is no evidence. The
    shuffled r need therefore not centre on 0, and p is twice the smaller tail.
    """
    # Shuffling changes no mean and no spread, so r rises and falls with this sum of products.
    products = x @ y.T
    excess = products.take(_pairings(len(x), seed)).sum(axis=1) - np.trace(products)
    return two_sided_p(excess, tie=ROUNDING_NOISE)


def two_sided_p(resampled: Matrix, tie: float = 0) -> float:
    """Twice the smaller share on either side of 0. A value within `tie` of 0 is on both sides."""
    tail = min(int((resampled <= tie).sum()), int((resampled >= -tie).sum()))
    return min(1.0, 2 * (tail + 1) / (len(resampled) + 1))


def holm(p: ArrayLike) -> Matrix:
    """Holm's correction of a family of p-values. A NaN is no member of it, and stays."""
    p = np.asarray(p, float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = p.copy()
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected


@lru_cache(maxsize=4)
def _shares(treebanks: int, seed: int) -> Matrix:
    """For each resample, the share of it that each treebank makes up."""
    drawn = np.random.default_rng(seed).integers(treebanks, size=(RESAMPLES, treebanks))
    cells = drawn + treebanks * np.arange(RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape) / treebanks


@lru_cache(maxsize=4)
def _pairings(treebanks: int, seed: int) -> NDArray[np.intp]:
    """For each shuffle, the cells that it picks in a flattened square of treebanks."""
    places = np.arange(treebanks)
    orders = np.random.default_rng(seed).permuted(np.tile(places, (RESAMPLES, 1)), axis=1)
    return np.asarray(places * treebanks + orders)
