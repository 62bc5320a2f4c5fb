"""The mean of an effect over treebanks or seeds, and how sure it is."""

import numpy as np
import polars as pl
import scipy

EFFECT = ("measure", "effect")
_CORRELATIONS = ("r", "r_within")


def findings(effects: pl.DataFrame) -> pl.DataFrame:
    """The `mean` of each effect's `value`, from `low` to `high`, `over` its `n` treebanks or seeds.

    `effects` has the columns `treebank`, `seed`, `measure`, `effect` and `value`.

    A treebank's seeds are averaged first, unless it is the only one. The interval is Student's at
    95%, as a bootstrap over a handful of values is too narrow. One value has none.
    """
    unit = "seed" if effects["treebank"].n_unique() == 1 else "treebank"
    value = pl.col("value")
    table = (
        effects.filter(value.is_finite())
        .group_by(*EFFECT, unit, maintain_order=True)
        .agg(value.mean())
        .group_by(*EFFECT, maintain_order=True)
        .agg(
            mean=value.mean(),
            error=value.std() / pl.len().sqrt(),
            n=pl.len().cast(pl.Int64),
            positive=(value > 0).sum().cast(pl.Int64),
        )
    )
    margin = pl.col("error") * scipy.special.stdtrit(
        np.maximum(table["n"].to_numpy() - 1, 1), 0.975
    )
    low, high = pl.col("mean") - margin, pl.col("mean") + margin
    return table.select(
        *EFFECT, "mean", low.alias("low"), high.alias("high"), "n", "positive"
    ).with_columns(*within_range(), over=pl.lit(f"{unit}s"))


def within_range() -> list[pl.Expr]:
    """A correlation's `low` and `high`, cut at -1 and 1. They cover its true value as often."""
    is_correlation = pl.col("measure").is_in(_CORRELATIONS)
    ends = (pl.col("low"), pl.col("high"))
    return [pl.when(is_correlation).then(end.clip(-1, 1)).otherwise(end) for end in ends]
