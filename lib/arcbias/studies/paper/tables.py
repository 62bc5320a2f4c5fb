"""Label one treebank's tables, and then add those that take all treebanks together."""

from collections.abc import Mapping

import polars as pl

from arcbias.evaluation.alignment import ELSEWHERE
from arcbias.evaluation.profiles import predicted_displacement
from arcbias.evaluation.scores import delta_uas
from arcbias.runtime.tasks import Task
from arcbias.statistics.significance import displacement_tests
from arcbias.studies.distributions import SETTINGS, as_read, labelled
from arcbias.studies.learners import SCORE_TABLES, with_learners
from arcbias.studies.paper.job import PaperJob
from arcbias.studies.paper.statistics import Statistics, method
from arcbias.studies.sentences import Sentences
from arcbias.studies.study import Tables


def score_tables(scored: Task, train: Sentences | None, job: PaperJob) -> dict[str, pl.DataFrame]:
    name = pl.col("algorithm")
    labels = {
        "group": name.replace_strict({each.name: each.group for each in job.algorithms}),
        "parser": name.replace_strict({each.name: each.parser.kind for each in job.algorithms}),
    }
    scores, by_bin, by_displacement = (
        scored.table(table).with_columns(**labels)
        for table in ("scores", "bin_scores", "displacement_scores")
    )
    is_trained = ~name.is_in(job.outside)
    scores = scores.with_columns(
        trained_on=pl.when(is_trained).then(pl.lit(train and train.split, pl.String)),
        delexicalised=pl.when(is_trained).then(
            pl.lit(train and train.file.delexicalised, pl.Boolean)
        ),
    )
    return {
        "scores": scores.with_columns(delta_uas=delta_uas("group")),
        "bin_scores": by_bin.with_columns(delta_uas=delta_uas("bin", "group")),
        "displacement_scores": by_displacement.filter("displacement" in job.analyses),
    }


def distribution_tables(compared: Task, job: PaperJob) -> dict[str, pl.DataFrame]:
    own = {name: as_read(compared, name, job.reading) for name in ("bins", "distributions")}
    return own | {"emd": compared.table("emd")}


def predictions(parses: Mapping[str, Task], job: PaperJob) -> pl.LazyFrame:
    return pl.concat(
        _of_gold_words(parses[each.name].scan(), each.is_outside).with_columns(
            split=pl.lit("test"), algorithm=pl.lit(each.name), parser=pl.lit(each.parser.kind)
        )
        for each in job.algorithms
    )


def _of_gold_words(parse: pl.LazyFrame, is_alignment: bool) -> pl.LazyFrame:
    """A word that the parse lacks gets an arc that is wrong. A mean would pass over a null."""
    if not is_alignment:
        parse = parse.rename({"head": "pred_head", "deprel": "pred_deprel"})
    return parse.drop_nulls("id").select(
        "sentence",
        "id",
        pl.col("pred_head").fill_null(ELSEWHERE),
        pl.col("pred_deprel").fill_null("_"),
        pred_displacement=predicted_displacement(parse.collect_schema().names()),
    )


def across_treebanks(tables: Tables, job: PaperJob) -> Tables:
    tests = displacement_tests(tables["displacement_scores"], [*job.pairs, *job.control_pairs])
    parser = job.parser_of([each.name for each in job.walkers] or job.controls)
    emd = tables["emd"].filter(job.reading.holds(SETTINGS)).drop(*SETTINGS)
    keys = [each.to_keys() for each in job.algorithms]
    return {
        **{name: with_learners(tables[name], keys) for name in SCORE_TABLES},
        "displacement_tests": labelled(tests, parser=parser),
        "distributions": tables["distributions"].with_columns(**method(job, job.reading)),
        "emd": emd.with_columns(**method(job, job.reading)),
        **Statistics(tables, job).tables(),
    }
