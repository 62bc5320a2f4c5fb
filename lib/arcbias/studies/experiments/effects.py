"""An experiment is a study in which each treebank gives effects, and the findings average them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import polars as pl

from arcbias.drawing.page import Page
from arcbias.engine.methods import from_the_thesis
from arcbias.engine.rounds import Rounds, Tables
from arcbias.engine.score_labels import with_learners
from arcbias.engine.stored_run import StoredRun
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.runtime.manifest import table_file
from arcbias.statistics.intervals import findings
from arcbias.studies.experiments.bounds import bounded
from arcbias.studies.experiments.job import ExperimentJob

_EFFECTS = {"measure": str, "effect": str, "value": float}


class Effect(NamedTuple):
    """One figure from one treebank."""

    measure: str
    effect: str
    value: float | None


def experiment(
    settings: type[ExperimentJob],
    per_treebank: Callable[[Treebank, Any], Rounds[Tables]],
    tables: Mapping[str, Mapping[str, type]],
    page: Callable[[StoredRun], "Page"],
    has_one_round: bool = True,
    file_of: Callable[[str], str] | None = None,
    methods: Callable[[StoredRun], Iterable[str]] = from_the_thesis,
    more: Callable[[Tables, Any], Tables] = lambda tables, job: {},
) -> Study:
    """`file_of` names a file that each treebank leaves in the run folder, if there is one.

    `more` gives any other tables that take all treebanks together.
    """
    return Study(
        settings,
        per_treebank,
        lambda tables, job: {**_across_treebanks(tables, job), **more(tables, job)},
        page,
        methods=methods,
        tables={**tables, "effects": _EFFECTS},
        file_names=lambda names: [
            table_file("findings"),
            *(map(file_of, names) if file_of else ()),
        ],
        needs_a_treebank=False,
        has_one_round=has_one_round,
        has_views=True,
    )


def _across_treebanks(tables: Tables, job: ExperimentJob) -> Tables:
    scores = with_learners(tables["scores"], (each.to_keys() for each in job.algorithms))
    return {"scores": scores, "findings": bounded(findings(tables["effects"]))}


def with_effects(tables: Tables, effects: Iterable[Effect]) -> Tables:
    """What an experiment's `per_treebank` returns."""
    return {**tables, "effects": pl.DataFrame(list(effects), _EFFECTS, orient="row").fill_nan(None)}


def effects_in(table: pl.DataFrame, measure: str, values: Mapping[str, pl.Expr]) -> list[Effect]:
    """For each `algorithm` of a table, an effect from each expression over its rows."""
    rows = table.group_by("algorithm", maintain_order=True).agg(**values)
    return [
        Effect(measure, f"{row['algorithm']}: {name}", row[name])
        for row in rows.iter_rows(named=True)
        for name in values
    ]


def mean_of(column: str, **where: object) -> pl.Expr:
    """The mean of a column over the rows that have these values."""
    return pl.col(column).filter(**where).mean()
