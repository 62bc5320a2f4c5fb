"""Does the paper's result hold on treebanks that had no part in choosing how to count arcs?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from arcbias.bias.reading import Reading
from arcbias.engine.methods import on_the_parsers
from arcbias.engine.rounds import LeftOut, Rounds, Tables
from arcbias.engine.stored_run import StoredRun
from arcbias.engine.treebank import Treebank
from arcbias.runtime.manifest import table_file
from arcbias.studies.paper import study as paper
from arcbias.studies.paper import tables as papers_tables
from arcbias.studies.paper.methods import (
    FOLLOWS_THE_PAPER,
    RAW_PARSES,
    on_the_size_rule,
    on_the_slopes,
    on_the_unseen,
)
from arcbias.studies.paper.original import CHOSE_THE_READING, original_split
from arcbias.studies.paper.slopes import TESTED_BIN
from arcbias.studies.paper.statistics import Statistics
from arcbias.studies.replication.job import ReplicationJob
from arcbias.studies.replication.page import page
from arcbias.studies.replication.verdicts import cluster_points, verdicts

_ACROSS_TREEBANKS = (*papers_tables.ACROSS_TREEBANKS, "verdicts", "clusters")


def per_treebank(treebank: Treebank, job: ReplicationJob) -> Rounds[dict[str, Any]]:
    if bool(original_split(treebank.name)) != job.original:
        raise LeftOut("it is not one of the original 22" if job.original else CHOSE_THE_READING)
    return (yield from paper.per_treebank(treebank, job))


def across_treebanks(tables: Tables, job: ReplicationJob) -> Tables:
    statistics = Statistics(tables, job)

    def points(reading: Reading) -> pl.DataFrame:
        return statistics.chosen_points(reading).filter(bin=TESTED_BIN)

    found = verdicts(points, job.groups, job.seed)
    if job.original:
        # The treebanks that give the original size cannot be judged against it.
        judgements = ("verdict", "power", "excludes_original")
        found = found.with_columns(
            pl.lit(None, found[name].dtype).alias(name) for name in judgements
        )
    return {
        **papers_tables.across_treebanks(tables, job),
        "verdicts": found,
        "clusters": cluster_points(points, job.groups),
    }


def _methods(run: StoredRun) -> Iterator[str]:
    yield from (FOLLOWS_THE_PAPER, on_the_unseen(run), on_the_size_rule(run))
    yield from (*on_the_parsers(run), RAW_PARSES, *on_the_slopes(run, "the two groups"))
    yield "Results for other bins, readings and subsets are exploratory."


STUDY = replace(
    paper.STUDY,
    settings=ReplicationJob,
    per_treebank=per_treebank,
    across_treebanks=across_treebanks,
    page=page,
    methods=_methods,
    compare=None,
    file_names=lambda treebanks: map(table_file, _ACROSS_TREEBANKS),
    has_views=False,
)
