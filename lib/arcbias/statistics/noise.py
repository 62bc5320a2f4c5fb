"""How much of δUAS is chance, in the test sentences or in training, and beyond any explanation."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from arcbias.statistics.bootstrap import delta_uas_errors
from arcbias.statistics.grid import Grid
from arcbias.statistics.resampling import ROUNDING_NOISE, Matrix, within
from arcbias.treebank.bins import BINS


def standard_errors(
    words: pl.DataFrame,
    predicted_heads: Mapping[str, Sequence[pl.Series]],
    groups: Sequence[Sequence[str]],
    generator: np.random.Generator,
) -> pl.DataFrame:
    """The `delta_uas_se` of each `algorithm` in each `bin`. A null bin is the whole test set.

    An algorithm has a series of heads for each seed, and its δUAS is their mean.
    """
    starts, gold = np.flatnonzero(words["id"] == 1), words["head"]
    lengths = words["sentence_length"].to_numpy()[starts]
    right = {
        name: np.add.reduceat(np.sum([(each == gold).to_numpy() for each in heads], 0), starts)
        for name, heads in predicted_heads.items()
    }
    seeds = max(map(len, predicted_heads.values()))
    scopes = [(None, lengths > 0), *((name, np.isin(lengths, span)) for name, span in BINS.items())]
    rows = [
        (scope, algorithm, error)
        for scope, chosen in scopes
        for group in groups
        for algorithm, error in delta_uas_errors(
            {name: right[name][chosen] for name in group}, seeds * lengths[chosen], generator
        ).items()
    ]
    schema = {"bin": pl.String, "algorithm": pl.String, "delta_uas_se": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def noise_shares(bins: Mapping[str, Grid]) -> pl.DataFrame:
    """For each bin, the share of the variance of δUAS that the test sets' noise accounts for.

    `noise_share` is of what `r` correlates, and `noise_share_within` of what `r_within` does. An
    estimate over 1 is given as 1.
    """
    rows: list[tuple[float | None, float | None]] = []
    for grid in bins.values():
        whole = grid.whole()
        known = ~np.isnan(whole.delta_uas_se).any(axis=1)
        values, noise = whole.delta_uas[known], whole.delta_uas_se[known] ** 2
        if len(values) < 2:
            rows.append((None, None))
            continue
        # Taking the algorithms' means out also takes one treebank's worth of noise with it.
        left = noise.mean() * (1 - 1 / len(values))
        rows.append((_share(noise.mean(), values), _share(left, within(values))))
    schema = dict.fromkeys(("noise_share", "noise_share_within"), pl.Float64)
    return pl.DataFrame(rows, schema, orient="row")


def seed_noise(seed_scores: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """How much δUAS moves from one seed to the next, for each value of `by`.

    `sd` is in points. `share_one_seed` is the share of the variance of δUAS that this would be with
    a single seed, and `share` what it is in the mean over all `seeds`. One seed gives no rows.
    """
    delta, noise = pl.col("delta_uas"), pl.col("variance").mean()
    points = (
        seed_scores.group_by(*by, "treebank", "algorithm", maintain_order=True)
        .agg(delta.mean(), variance=delta.var(), seeds=pl.len().cast(pl.Int64))
        .filter(pl.col("seeds") > 1)
    )
    seeds, total = pl.col("seeds").first(), delta.var(ddof=0)
    shares = {
        "share": noise / seeds / total,
        "share_one_seed": noise / (total + noise * (1 - 1 / seeds)),
    }
    return points.group_by(by, maintain_order=True).agg(
        seeds,
        treebanks=pl.col("treebank").n_unique().cast(pl.Int64),
        sd=noise.sqrt(),
        **{name: each.fill_nan(None).clip(upper_bound=1) for name, each in shares.items()},
    )


def _share(noise: float, values: Matrix) -> float | None:
    variance = float(values.var())
    return min(1.0, float(noise) / variance) if variance > ROUNDING_NOISE else None
