"""Does a small EMD go with a high UAS? The paper's Tables 1 and 2, and its pairwise comparison."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
import scipy
from numpy.typing import ArrayLike

from arcbias._core.errors import counted
from arcbias.statistics.grid import Grid
from arcbias.statistics.resampling import (
    ROUNDING_NOISE,
    Matrix,
    bootstrap_interval,
    correlation,
    holm,
    permutation_p,
    within_correlation,
    within_interval,
)
from arcbias.treebank.bins import UNBINNED

FEWEST_TO_RESAMPLE = 5
"""With fewer treebanks, no shuffle could give a two-sided p under 0.05."""
_FEWEST_POINTS = 3
_FEWEST_TREEBANKS = 2
_SCHEMA = {"n": pl.Int64, "r": pl.Float64, "r2": pl.Float64, "p": pl.Float64, "note": pl.String}


class Correlation(NamedTuple):
    """Pearson's r over `n` points. Where there is none, `note` says why."""

    n: int
    r: float | None = None
    r2: float | None = None
    p: float | None = None
    note: str | None = None


class ByTreebank(NamedTuple):
    """What taking the treebank as the unit says of a correlation."""

    r_within: float = np.nan
    r_low: float = np.nan
    r_high: float = np.nan
    p_permutation: float = np.nan
    r_within_low: float = np.nan
    r_within_high: float = np.nan


def correlations(bins: Mapping[str, Grid], seed: int | None) -> pl.DataFrame:
    """δUAS against EMD over all treebanks and algorithms of a group, per `bin`.

    `p_holm` corrects `p_permutation` over the bins, of which the unbinned figure is not one. With
    no seed, nothing is resampled.
    """
    rows, family = [], []
    for name, grid in bins.items():
        plain = pearson(grid.emd, grid.delta_uas)
        sound = ByTreebank() if plain.r is None else _by_treebank(grid.whole(), seed)
        rows.append((name, int(grid.has_point.any(axis=1).sum()), *plain, *sound))
        family.append(np.nan if name == UNBINNED else sound.p_permutation)
    schema = {
        "bin": pl.String,
        "treebanks": pl.Int64,
        **_SCHEMA,
        **dict.fromkeys((*ByTreebank._fields, "p_holm"), pl.Float64),
    }
    corrected = holm(np.array(family)).tolist()
    full = [(*row, p) for row, p in zip(rows, corrected, strict=True)]
    return pl.DataFrame(full, schema, orient="row").fill_nan(None)


def pairwise(bins: Mapping[str, Grid]) -> pl.DataFrame:
    """ΔUAS against ΔEMD (`first` minus `second`) over treebanks, per `bin`."""
    rows = []
    algorithms = next((grid.algorithms for grid in bins.values()), [])
    for first, second in combinations(range(len(algorithms)), 2):
        for name, grid in bins.items():
            emd, uas = (
                values[:, [first]] - values[:, [second]] for values in (grid.emd, grid.delta_uas)
            )
            rows.append((algorithms[first], algorithms[second], name, *pearson(emd, uas)))
    schema = {"first": pl.String, "second": pl.String, "bin": pl.String, **_SCHEMA}
    return pl.DataFrame(rows, schema, orient="row")


def correlate(x: ArrayLike, y: ArrayLike) -> Correlation:
    """Pearson's r between two columns that have a value for each treebank, with its two-sided p.

    A treebank with a null in either is left out. The test takes the treebanks to be independent.
    """
    first, second = (np.asarray(each, float).reshape(-1, 1) for each in (x, y))
    return pearson(first, second, "x", y_name="y")


def pearson(
    x: Matrix, y: Matrix, x_name: str = "EMD", controls: int = 0, y_name: str = "delta UAS"
) -> Correlation:
    """The correlation of δUAS, `y`, with `x` over the cells that both have, and its two-sided p.

    If both are residuals, `controls` is the number of variables that were regressed out.
    """
    both = ~np.isnan(x + y)
    n, treebanks, fewest = int(both.sum()), int(both.any(axis=1).sum()), _FEWEST_POINTS + controls
    if n < fewest or treebanks < _FEWEST_TREEBANKS:
        needed = f"r needs {fewest} from {_FEWEST_TREEBANKS}"
        return Correlation(
            n, note=f"too few points: {n} from {counted(treebanks, 'treebank')}; {needed}"
        )
    for name, values in ((x_name, x), (y_name, y)):
        if np.linalg.norm(values[both] - values[both].mean()) <= ROUNDING_NOISE:
            return Correlation(n, note=f"{name} is the same at every point")
    r = correlation(x[both], y[both])
    # This is Student's t-test of r, in a form that is sound at r = 1.
    p = scipy.special.betainc((n - 2 - controls) / 2, 0.5, 1 - r * r)
    return Correlation(n, r, r * r, float(p))


def _by_treebank(grid: Grid, seed: int | None) -> ByTreebank:
    x, y = grid.emd, grid.delta_uas
    if len(x) < FEWEST_TO_RESAMPLE:
        return ByTreebank()
    if seed is None:
        return ByTreebank(within_correlation(x, y))
    return ByTreebank(
        within_correlation(x, y),
        *bootstrap_interval(x, y, seed),
        permutation_p(x, y, seed),
        *within_interval(x, y),
    )
