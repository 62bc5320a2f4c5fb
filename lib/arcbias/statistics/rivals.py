"""Would something plainer than the EMD explain δUAS as well?

A treebank's δUAS sum to 0, so over all the points of a group they cannot correlate with anything
that is the same for all its algorithms. Each algorithm is therefore taken alone, with one point for
each treebank. Its EMD is then taken as δUAS is: less the mean of its group on that treebank.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from arcbias.statistics.correlations import FEWEST_TO_RESAMPLE, pearson
from arcbias.statistics.grid import Grid
from arcbias.statistics.resampling import Matrix, bootstrap_interval

RIVALS = ("mean_distance", "head_final", "nonprojective", "log_training_words")
_SCHEMA = {
    **dict.fromkeys(("bin", "algorithm", "explanation"), pl.String),
    "n": pl.Int64,
    **dict.fromkeys(("r", "r_low", "r_high", "p", "r_emd_partial", "p_emd_partial"), pl.Float64),
    "note": pl.String,
}


def rivals(bins: Mapping[str, Grid], profiles: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The `r` of δUAS with each `explanation`, and with the EMD once that one is held constant.

    `profiles` has the rivals' values for each `treebank` and `bin`. The last, the training size, is
    null where nothing was trained.
    """
    rows = []
    for name, points in bins.items():
        known = profiles.filter(bin=name).drop_nulls(RIVALS[:-1])
        grid = points.whole().of(known["treebank"])
        order = pl.DataFrame({"treebank": grid.treebanks.tolist()}, {"treebank": pl.String})
        values = order.join(known, "treebank", maintain_order="left").select(RIVALS)
        rows += [{"bin": name, **row} for row in _explanations(grid, values.to_numpy(), seed)]
    return pl.DataFrame(rows, _SCHEMA).fill_nan(None)


def _explanations(grid: Grid, values: Matrix, seed: int) -> Iterator[dict[str, Any]]:
    relative_emd = grid.emd - grid.emd.mean(axis=1, keepdims=True)
    for column, algorithm in enumerate(grid.algorithms):
        emd, delta_uas = relative_emd[:, [column]], grid.delta_uas[:, [column]]
        explanations = {"emd": emd, **{name: values[:, [i]] for i, name in enumerate(RIVALS)}}
        for name, x in explanations.items():
            plain = pearson(x, delta_uas, name)
            row = {"algorithm": algorithm, "explanation": name, **plain._asdict()}
            if plain.r is not None and plain.n >= FEWEST_TO_RESAMPLE:
                row["r_low"], row["r_high"] = bootstrap_interval(x, delta_uas, seed)
            if plain.r is not None and name in RIVALS:
                partial = pearson(_residuals(emd, x), _residuals(delta_uas, x), controls=1)
                row |= {"r_emd_partial": partial.r, "p_emd_partial": partial.p}
            yield row


def _residuals(values: Matrix, rival: Matrix) -> Matrix:
    values, rival = values - values.mean(), rival - rival.mean()
    return np.asarray(values - rival * np.vdot(rival, values) / np.vdot(rival, rival))
