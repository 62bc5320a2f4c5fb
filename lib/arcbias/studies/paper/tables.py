"""Label one treebank's tables, and then add those that take all treebanks together."""

import polars as pl

from arcbias.engine.distributions import SETTINGS, as_read, labelled
from arcbias.engine.rounds import Tables
from arcbias.engine.score_labels import SCORE_TABLES, with_learners
from arcbias.engine.sentences import Sentences
from arcbias.evaluation.scores import delta_uas
from arcbias.parsers.algorithm import CONTROL
from arcbias.runtime.tasks import Task
from arcbias.statistics.noise import seed_noise
from arcbias.statistics.significance import displacement_tests
from arcbias.studies.paper.job import PaperJob
from arcbias.studies.paper.parses import Parses
from arcbias.studies.paper.statistics import STATISTICS, Statistics, method

ACROSS_TREEBANKS = (*STATISTICS, "displacement_tests", "seed_noise")


def score_tables(parses: Parses, train: Sentences | None, job: PaperJob) -> dict[str, pl.DataFrame]:
    name = pl.col("algorithm")
    scores, by_bin, by_displacement, by_seed = map(parses.table, (*SCORE_TABLES, "seed_scores"))
    is_trained = ~name.is_in(job.outside)
    scores = scores.with_columns(
        trained_on=pl.when(is_trained).then(pl.lit(train and train.split, pl.String)),
        train_trees=pl.when(is_trained).then(pl.lit(train and train.count, pl.Int64)),
        delexicalised=pl.when(is_trained).then(
            pl.lit(train and train.file.delexicalised, pl.Boolean)
        ),
    )
    return {
        "scores": scores.with_columns(delta_uas=delta_uas("group")),
        "bin_scores": by_bin.with_columns(delta_uas=delta_uas("bin", "group")),
        "displacement_scores": by_displacement.filter("displacement" in job.analyses),
        "seed_scores": by_seed.with_columns(delta_uas=delta_uas("seed", "group")),
    }


def distribution_tables(compared: Task, job: PaperJob) -> dict[str, pl.DataFrame]:
    own = {name: as_read(compared, name, job.reading) for name in ("bins", "distributions")}
    return own | {"emd": compared.table("emd")}


def across_treebanks(tables: Tables, job: PaperJob) -> Tables:
    tests = displacement_tests(tables["displacement_scores"], [*job.pairs, *job.control_pairs])
    parser = job.parser_of([each.name for each in job.walkers] or job.controls)
    emd = tables["emd"].filter(job.reading.holds(SETTINGS)).drop(*SETTINGS)
    keys = [each.to_keys() for each in job.algorithms]
    statistics = Statistics(tables, job)
    by_seed = tables["seed_scores"].filter(pl.col("treebank").is_in(list(statistics.chosen)))
    return {
        **{name: with_learners(tables[name], keys) for name in SCORE_TABLES},
        "displacement_tests": labelled(tests, parser=parser),
        "distributions": tables["distributions"].with_columns(**method(job, job.reading)),
        "emd": emd.with_columns(**method(job, job.reading)),
        "seed_noise": seed_noise(by_seed.filter(pl.col("group") != CONTROL), ["group"]),
        **statistics.tables(),
    }
