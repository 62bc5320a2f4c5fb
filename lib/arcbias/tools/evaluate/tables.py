"""Scores with intervals, and tests between systems: for each treebank, and over all of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl

from arcbias.engine.rounds import Tables
from arcbias.evaluation.intervals import Estimate, Moments, in_percent, in_rows
from arcbias.evaluation.metrics import ENHANCED, METRICS, with_percentages
from arcbias.evaluation.profiles import pairs_of, profile, profile_differences
from arcbias.statistics.resampling import holm
from arcbias.tools.evaluate.job import EvaluateJob

SIGNIFICANCE = 0.05
_METRIC_ORDER = pl.col("metric").cast(pl.Enum(METRICS))
_OVER_ALL = pl.lit(None, pl.String)
"""The `treebank` of a row that takes all of them together."""


def of_treebank(
    metrics: Moments, systems: Sequence[str], absent: Collection[str]
) -> dict[str, pl.DataFrame]:
    """`metrics` and `comparisons`. The 0 of an `absent` system has no interval and no test."""
    estimate, (pairs, first, second) = metrics.estimate("f1"), pairs_of(systems)
    low, high = estimate.interval()
    gold, predicted, correct, _ = np.moveaxis(metrics.sums.astype(np.int64), -1, 0)
    counts = {"correct": correct, "gold": gold, "predicted": predicted}
    rows = in_rows(
        metrics.bins, pl.DataFrame({"system": systems}), **counts, low=100 * low, high=100 * high
    )
    is_present = ~pl.col("system").is_in(list(absent))
    rows = with_percentages(rows).select(
        "system",
        "metric",
        *counts,
        "precision",
        "recall",
        "f1",
        pl.when(is_present).then(pl.col("low", "high")),
    )
    tests = in_rows(metrics.bins, pairs, **in_percent(estimate.differences(first, second)))
    both_present = ~pl.any_horizontal(pl.col("first", "second").is_in(list(absent)))
    return {
        "metrics": rows.sort(_METRIC_ORDER, maintain_order=True),
        "comparisons": tests.filter(both_present).drop_nulls("difference"),
    }


def profiles_of(
    moments: Moments, systems: Sequence[str], absent: Collection[str]
) -> dict[str, pl.DataFrame]:
    def without(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return table.filter(~pl.any_horizontal(pl.col(columns).is_in(list(absent))))

    return {
        "profiles": without(profile(moments, systems), "system"),
        "profile_differences": without(profile_differences(moments, systems), "first", "second"),
    }


def across_treebanks(tables: Tables, job: EvaluateJob) -> Tables:
    systems, absent = list(job.systems), tables["_absent"]
    metrics = _attempted(tables["metrics"], absent)
    means = dict(_macro_averages(tables["_metrics"], metrics, systems))
    comparisons = tables["comparisons"]
    for side in ("first", "second"):
        scored = metrics.select("treebank", "metric", pl.col("system").alias(side))
        comparisons = comparisons.join(scored, scored.columns, "semi", maintain_order="left")
    pairs, first, second = pairs_of(systems)
    overall = pl.concat(
        in_rows(
            pl.DataFrame({"metric": [name]}), pairs, **in_percent(each.differences(first, second))
        )
        for name, (each, _) in means.items()
    ).select(_OVER_ALL.alias("treebank"), pl.all())
    overall, by_treebank = _corrected(overall.drop_nulls("difference")), _corrected(comparisons)
    results = {
        "metrics": metrics.select("system", pl.exclude("system")),
        "ranking": _ranking(means, overall, absent, systems),
        "comparisons": pl.concat([overall, by_treebank]),
    }
    if "_profiles" not in tables:
        return results
    # Without its hardest treebank a system would look better, so it has no profile over all.
    pooled = Moments.from_table(tables["_profiles"].drop("treebank"))
    for name, table in profiles_of(pooled, systems, absent["system"].to_list()).items():
        results[name] = pl.concat(
            [table.select(_OVER_ALL.alias("treebank"), pl.all()), tables[name]]
        )
    return results


def _attempted(metrics: pl.DataFrame, absent: pl.DataFrame) -> pl.DataFrame:
    """A parse with no enhanced graphs has no ELAS.

    A missing file has one, of 0, only if its system has given graphs for another treebank.
    """
    has_graphs = pl.col("predicted") > 0
    is_absent = pl.struct("treebank", "system").is_in(
        absent["treebank", "system"].to_struct().implode()
    )
    counts = has_graphs | (is_absent & has_graphs.any().over("system", "metric"))
    return metrics.filter(~pl.col("metric").is_in(ENHANCED) | counts)


def _macro_averages(
    moments: pl.DataFrame, metrics: pl.DataFrame, systems: Sequence[str]
) -> Iterator[tuple[str, tuple[Estimate, int]]]:
    """Each metric's mean F1, and the number of treebanks in it.

    Those are the treebanks on which any system has a score. A system that lacks one has no mean.
    """
    moments = moments.join(metrics, ["treebank", "metric"], "semi", maintain_order="left")
    for (metric,), rows in moments.sort(_METRIC_ORDER, maintain_order=True).group_by(
        "metric", maintain_order=True
    ):
        whole = Moments.from_table(rows).estimate("f1")
        scored = Counter(metrics.filter(metric=metric)["system"])
        has_all = [scored[system] == len(rows) for system in systems]
        whole = whole._replace(value=np.where(has_all, np.nan_to_num(whole.value), np.nan))
        parts = [Estimate(*(field[[at]] for field in whole)) for at in range(len(rows))]
        yield metric, (Estimate.mean(parts), len(parts))


def _corrected(tests: pl.DataFrame) -> pl.DataFrame:
    """With `p_holm`. All the tests of one metric are a family."""
    corrected = np.full(len(tests), np.nan)
    for metric in tests["metric"].unique():
        rows = (tests["metric"] == metric).to_numpy()
        corrected[rows] = holm(tests["p"].to_numpy()[rows])
    return tests.with_columns(p_holm=pl.Series(corrected).fill_nan(None))


def _ranking(
    means: dict[str, tuple[Estimate, int]],
    tests: pl.DataFrame,
    absent: pl.DataFrame,
    systems: Sequence[str],
) -> pl.DataFrame:
    rows = []
    for metric, (estimate, treebanks) in means.items():
        scores, (low, high) = 100 * estimate.value[0], (100 * end[0] for end in estimate.interval())
        unsure = tests.filter(pl.col("p_holm").fill_null(1) >= SIGNIFICANCE, metric=metric)
        ties = {frozenset(pair) for pair in unsure.select("first", "second").iter_rows()}
        order = [at for at in np.argsort(-scores, kind="stable") if not np.isnan(scores[at])]
        rows += [
            {
                "metric": metric,
                "rank": 1 + int((scores > scores[at]).sum()),
                "system": systems[at],
                "f1": scores[at],
                "low": low[at],
                "high": high[at],
                "treebanks": treebanks,
                "unscored": int((absent["system"] == systems[at]).sum()),
                "tied_with": [
                    systems[other] for other in order if {systems[at], systems[other]} in ties
                ],
            }
            for at in order
        ]
    table = pl.DataFrame(rows, schema_overrides={"tied_with": pl.List(pl.String)}).fill_nan(None)
    return table.with_columns(
        pl.when((pl.col("f1") > 0) | (pl.col("unscored") == 0)).then(pl.col("low", "high"))
    )
