"""How the scores, EMDs and correlations of the paper's study moved."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from arcbias.engine.stored_run import StoredRun
from arcbias.evaluation.scores import FULL_LABELS
from arcbias.statistics.correlations import correlations
from arcbias.statistics.grid import grids
from arcbias.studies.paper.changes import change_intervals
from arcbias.studies.paper.job import StoredJob
from arcbias.studies.paper.points import points

ALL, COMMON = "all", "common"
"""The values of `subset`: each run on its own treebanks, and both on those that they share."""
_CORRELATION = ("treebanks", "r", "p_holm")


def compare_figures(
    first: StoredRun, second: StoredRun, renamed: Mapping[str, str]
) -> dict[str, pl.DataFrame]:
    """`renamed` gives the second run's name for a treebank of the first."""

    def both(table: str) -> list[pl.DataFrame]:
        return [_renamed(first.table(table), renamed), second.table(table)]

    measures = ["uas", "las", "delta_uas", FULL_LABELS]
    scores = _side_by_side(both("scores"), ["treebank", "algorithm"], measures)
    intervals = change_intervals(first, second, scores, renamed)
    scores = scores.join(intervals, ["treebank", "algorithm"], "left", maintain_order="left")
    emd = _side_by_side(both("emd"), ["treebank", "bin", "algorithm"], ["emd"])
    by_treebank = scores.with_columns(bin=pl.lit(None, pl.String))
    means = [each for name in ("uas", "las", FULL_LABELS) for each in _means(by_treebank, name)]
    means += _means(emd, "emd")

    chosen = [_renamed(_correlated(first), renamed), _correlated(second)]
    shared = pl.col("treebank").is_in(set(chosen[0]["treebank"]) & set(chosen[1]["treebank"]))
    subsets = {
        ALL: both("correlations"),
        COMMON: [
            _correlations(run, rows.filter(shared))
            for run, rows in zip((first, second), chosen, strict=True)
        ],
    }
    moved = pl.concat(
        _side_by_side(tables, ["group", "bin"], _CORRELATION).select(
            pl.lit(subset).alias("subset"), pl.exclude("treebanks_change", "p_holm_change")
        )
        for subset, tables in subsets.items()
    )
    return {"scores": scores, "emd": emd, "means": pl.concat(means), "correlations": moved}


def _renamed(table: pl.DataFrame, names: Mapping[str, str]) -> pl.DataFrame:
    if "treebank" not in table or not names:
        return table
    return table.with_columns(pl.col("treebank").replace(names))


def _side_by_side(
    tables: Sequence[pl.DataFrame], keys: Sequence[str], values: Sequence[str]
) -> pl.DataFrame:
    first, second = (
        table.select(*keys, pl.col(values).name.suffix(suffix))
        for table, suffix in zip(tables, ("_first", "_second"), strict=True)
    )
    columns = []
    for name in values:
        before, after = pl.col(f"{name}_first"), pl.col(f"{name}_second")
        columns += [before, after, (after - before).alias(f"{name}_change")]
    joined = first.join(second, keys, "full", coalesce=True, maintain_order="left_right")
    return joined.select(*keys, *columns)


def _means(table: pl.DataFrame, measure: str) -> Iterator[pl.DataFrame]:
    """Over treebanks, for each algorithm and bin."""
    first, second = pl.col(f"{measure}_first"), pl.col(f"{measure}_second")
    for subset, rows in {ALL: table, COMMON: table.drop_nulls(f"{measure}_change")}.items():
        means = rows.group_by("bin", "algorithm", maintain_order=True).agg(
            treebanks_first=first.count().cast(pl.Int64),
            treebanks_second=second.count().cast(pl.Int64),
            first=first.mean(),
            second=second.mean(),
            # Between means over different treebanks, a change says nothing of the parser.
            change=pl.when((first.is_null() == second.is_null()).all()).then(
                second.mean() - first.mean()
            ),
        )
        yield means.select(
            pl.lit(subset).alias("subset"), pl.lit(measure).alias("measure"), pl.all()
        )


def _correlated(run: StoredRun) -> pl.DataFrame:
    """The points that its correlations were computed from."""
    rows = points(run.table("emd"), run.table, StoredJob.checked(run.job).reading)
    return rows.drop_nulls("delta_uas").join(run.table("skipped"), "treebank", "anti")


def _correlations(run: StoredRun, rows: pl.DataFrame) -> pl.DataFrame:
    if run.table("correlations").is_empty():
        return run.table("correlations")
    job = StoredJob.checked(run.job)
    return pl.concat(
        correlations(grids(rows, algorithms), job.seed).with_columns(group=pl.lit(group))
        for group, algorithms in job.groups.items()
    )
