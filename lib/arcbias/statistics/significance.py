"""The paper's first analysis: do two algorithms differ at some displacement?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
import scipy

from arcbias.statistics.resampling import ROUNDING_NOISE

_KEYS = ["measure", "displacement"]


def displacement_tests(scores: pl.DataFrame, pairs: Sequence[tuple[str, str]]) -> pl.DataFrame:
    """Student's two-sample t-test for each pair of algorithms, `measure` and `displacement`.

    `scores` has the `precision` and `recall` per `treebank`, `algorithm` and `displacement`. Each
    side's `n`, `mean` and `sd` are over the treebanks where its measure is defined. `t` and `p` are
    null unless both sides have two treebanks, and one of them varies.

    The paired test (`n_paired`, `t_paired`, `p_paired`) takes the treebanks where both are defined.
    """
    value = pl.col("value")
    values = scores.unpivot(
        ["precision", "recall"],
        index=["treebank", "algorithm", "displacement"],
        variable_name="measure",
    ).drop_nulls()
    summary = (
        values.group_by("algorithm", *_KEYS)
        .agg(n=pl.len().cast(pl.Int64), mean=value.mean(), sd=value.std())
        .sort(_KEYS)
    )

    def side(name: str) -> pl.DataFrame:
        figures = pl.col("n", "mean", "sd").name.suffix(f"_{name}")
        return summary.select(pl.col("algorithm").alias(name), *_KEYS, figures)

    compared = pl.DataFrame(pairs, {"first": pl.String, "second": pl.String}, orient="row")
    table = compared.join(side("first"), "first", maintain_order="left_right").join(
        side("second"), ["second", *_KEYS], maintain_order="left"
    )
    testable = table.select(pl.col("sd_first") + pl.col("sd_second") > ROUNDING_NOISE).to_series()
    figures = [f"{figure}_{name}" for name in ("first", "second") for figure in ("mean", "sd", "n")]
    # Importing scipy.stats takes a second, which a worker that only scores need not spend.
    from scipy.stats import ttest_ind_from_stats

    t, p = ttest_ind_from_stats(*table.filter(testable).select(figures).to_numpy().T)
    table = _with_figures(table, testable, t=t, p=p)
    return table.join(
        _paired_tests(values, compared), ["first", "second", *_KEYS], "left", maintain_order="left"
    ).with_columns(pl.col("n_paired").fill_null(0))


def _paired_tests(values: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    difference = pl.col("value") - pl.col("value_right")
    table = (
        pairs.join(values.rename({"algorithm": "first"}), "first", maintain_order="left_right")
        .join(
            values.rename({"algorithm": "second"}),
            ["second", "treebank", *_KEYS],
            maintain_order="left",
        )
        .group_by("first", "second", *_KEYS)
        .agg(n_paired=pl.len().cast(pl.Int64), mean=difference.mean(), sd=difference.std())
    )
    testable = table["sd"] > ROUNDING_NOISE
    n, mean, sd = table.filter(testable).select("n_paired", "mean", "sd").to_numpy().T
    # SciPy's ttest_rel takes 0.4 ms a call, and a run of ten systems has some ten thousand tests.
    t = mean / sd * np.sqrt(n)
    return _with_figures(
        table, testable, t_paired=t, p_paired=2 * scipy.special.stdtr(n - 1, -abs(t))
    ).drop("mean", "sd")


def _with_figures(table: pl.DataFrame, rows: pl.Series, **figures: Any) -> pl.DataFrame:
    """New columns, with these figures where `rows` is true and nulls elsewhere."""
    nulls = pl.repeat(None, len(table), dtype=pl.Float64, eager=True)
    return table.with_columns(
        nulls.clone().scatter(rows.arg_true(), values).alias(name)
        for name, values in figures.items()
    )
