"""Join the treebanks' own tables."""

from collections.abc import Mapping, Sequence

import polars as pl

from arcbias.measures.scores import FULL_LABELS, delta_uas
from arcbias.measures.significance import displacement_tests
from arcbias.runtime.study import FAILED
from arcbias.runtime.tasks import Task
from arcbias.studies.corpus_tables import skipped_table
from arcbias.studies.distributions import SETTINGS
from arcbias.studies.paper import schemas
from arcbias.studies.paper.job import PaperJob
from arcbias.studies.paper.labels import method
from arcbias.studies.paper.plan import Entry
from arcbias.studies.paper.statistics import STATISTICS, Statistics
from arcbias.transitions.algorithm import MST

TABLES = (*schemas.PER_TREEBANK, *STATISTICS, "displacement_tests")


def study_tables(entries: Sequence[Entry], job: PaperJob) -> dict[str, pl.DataFrame | pl.LazyFrame]:
    """The small tables, by name. A treebank that failed is in none of them."""
    sound = [entry for entry in entries if not entry.failure]
    tasks = {entry.name: entry.distributions for entry in sound if entry.distributions}

    def as_read(table: str) -> pl.LazyFrame:
        return _gather(table, tasks, SETTINGS).filter(job.reading.holds(SETTINGS)).drop(*SETTINGS)

    tables = {**_score_tables(sound, job), "bins": as_read("bins").collect()}
    every_emd = _gather("emd", tasks, SETTINGS).collect().rechunk()
    return {
        **tables,
        "distributions": as_read("distributions").with_columns(**method(job, job.reading)),
        "emd": as_read("emd").with_columns(**method(job, job.reading)),
        **Statistics(tables, every_emd, sound, job).tables(),
    }


def predictions(entry: Entry) -> pl.LazyFrame:
    return pl.concat(
        task.scan("predictions")
        .with_columns(
            treebank=pl.lit(entry.name),
            split=pl.lit("test"),
            algorithm=pl.lit(name),
            parser=pl.lit(task.arguments["parser"].name),
        )
        .select(schemas.PREDICTIONS.names())
        for name, task in entry.parses.items()
    )


def skipped(entries: Sequence[Entry], job: PaperJob) -> pl.DataFrame:
    rows = []
    for entry in entries:
        if entry.failure:
            rows += [(entry.name, analysis, FAILED, entry.failure) for analysis in job.analyses]
        else:
            rows += [
                (entry.name, analysis, "excluded", why) for analysis, why in entry.excluded.items()
            ]
    return skipped_table(rows)


def _score_tables(entries: Sequence[Entry], job: PaperJob) -> dict[str, pl.DataFrame]:
    tasks = {entry.name: entry.scores for entry in entries if entry.scores}
    groups = {algorithm.name: algorithm.group for algorithm in job.algorithms}
    parsers = dict.fromkeys(job.controls, MST)
    trained_on = {entry.name: entry.trained_on for entry in entries}
    delexicalised = [each.name for each in entries if each.scores and each.training.delexicalised]
    labels = {
        "group": pl.col("algorithm").replace_strict(groups, return_dtype=pl.String),
        "parser": pl.col("algorithm").replace_strict(parsers, default=pl.lit(job.parser)),
    }
    by_displacement = (
        _gather("displacement_scores", tasks if "displacement" in job.analyses else {})
        .collect()
        .rechunk()
    )
    return {
        "scores": _gather("scores", tasks)
        .collect()
        .rechunk()
        .with_columns(
            **labels,
            trained_on=pl.col("treebank").replace_strict(trained_on, return_dtype=pl.String),
        )
        .with_columns(delta_uas=delta_uas("treebank", "group"))
        .select(
            "treebank",
            "algorithm",
            *labels,
            "trained_on",
            "uas",
            "las",
            "delta_uas",
            "delta_uas_se",
            FULL_LABELS,
            delexicalised=pl.col("treebank").is_in(delexicalised),
        ),
        "bin_scores": _gather("bin_scores", tasks)
        .collect()
        .rechunk()
        .with_columns(**labels)
        .with_columns(delta_uas=delta_uas("treebank", "bin", "group"))
        .select(pl.exclude(FULL_LABELS), FULL_LABELS),
        "displacement_scores": by_displacement.with_columns(**labels),
        "displacement_tests": displacement_tests(
            by_displacement, [*job.pairs, *job.control_pairs]
        ).with_columns(parser=pl.lit(job.parser)),
    }


def _gather(table: str, tasks: Mapping[str, Task], more: pl.Schema | None = None) -> pl.LazyFrame:
    schema = {**schemas.PER_TREEBANK[table], **(more or {})}
    parts = (
        task.scan(table).with_columns(treebank=pl.lit(treebank)).select(*schema)
        for treebank, task in tasks.items()
    )
    return pl.concat([pl.LazyFrame(schema=schema), *parts])
