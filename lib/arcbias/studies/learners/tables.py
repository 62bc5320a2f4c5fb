"""How far apart the systems are under each learner, and whether their biases predict that."""

import numpy as np
import polars as pl
import scipy

from arcbias.engine.rounds import Tables
from arcbias.parsers.algorithm import CONTROL
from arcbias.statistics.intervals import findings
from arcbias.statistics.noise import seed_noise
from arcbias.statistics.resampling import holm
from arcbias.statistics.slopes import SLOPE_SCHEMA, clustered, slope_of
from arcbias.studies.learners.job import LearnersJob
from arcbias.studies.paper.points import with_clusters
from arcbias.studies.paper.slopes import TESTED_BIN
from arcbias.studies.replication.verdicts import READINGS

ACROSS_TREEBANKS = ("gaps", "slopes", "seed_noise")
OWN, SHARED = "own", "shared"
"""The values of `scope`: all a learner's treebanks, or those that every learner has."""
_CASE = ("learner", "group")


def across_treebanks(tables: Tables, job: LearnersJob) -> Tables:
    is_compared = pl.col("group") != CONTROL
    scores = with_clusters(tables["scores"].filter(is_compared), tables["treebanks"])
    has_all = pl.col("learner").n_unique().over("treebank") == pl.col("learner").n_unique()
    scopes = {OWN: scores, SHARED: scores.filter(has_all)}
    return {
        "gaps": pl.concat(
            _gaps(rows).with_columns(scope=pl.lit(name)) for name, rows in scopes.items()
        ),
        "slopes": _slopes(scores, tables["emd"].filter(bin=TESTED_BIN), job),
        "seed_noise": seed_noise(tables["seed_scores"].filter(is_compared), _CASE),
    }


def _gaps(scores: pl.DataFrame) -> pl.DataFrame:
    """A treebank's gap is its best system's UAS less its worst. Related ones count as one."""
    uas, error = pl.col("uas"), pl.col("delta_uas_se")
    # Of k equally good systems with independent errors, each δUAS has (k - 1) / k of the variance.
    spread = ((error**2).mean() * pl.len() / (pl.len() - 1)).sqrt()
    by_cluster = (
        scores.group_by(*_CASE, "cluster", "treebank", maintain_order=True)
        .agg(uas.mean(), gap=uas.max() - uas.min(), spread=spread, systems=pl.len())
        .with_columns(
            chance=pl.col("spread") * pl.col("systems").map_batches(_expected_range, pl.Float64)
        )
        .group_by(*_CASE, "cluster", maintain_order=True)
        .agg(pl.mean("uas", "gap", "chance"), treebanks=pl.len().cast(pl.Int64))
    )
    values = by_cluster.select(measure="learner", effect="group", treebank="cluster", value="gap")
    intervals = findings(values.with_columns(seed=0)).select(
        learner="measure", group="effect", gap="mean", low=pl.col("low").clip(0), high="high"
    )
    totals = by_cluster.group_by(_CASE, maintain_order=True).agg(
        pl.sum("treebanks"), pl.len().cast(pl.Int64).alias("clusters"), pl.mean("uas", "chance")
    )
    return totals.join(intervals, _CASE, maintain_order="left")


def _expected_range(counts: pl.Series) -> pl.Series:
    """Of so many draws from the standard normal distribution."""
    places, step = np.linspace(-8, 8, 1601, retstep=True)
    below, n = scipy.special.ndtr(places), counts.to_numpy()[:, None]
    return pl.Series((1 - below**n - (1 - below) ** n).sum(axis=1) * step)


def _slopes(scores: pl.DataFrame, emd: pl.DataFrame, job: LearnersJob) -> pl.DataFrame:
    """Under each reading, `p_holm` corrects `p` over all learners and groups."""
    parts = []
    for reading in READINGS:
        points = scores.join(emd.filter(reading=reading.name), ["treebank", "system"])
        rows = []
        for learner, group in scores.select(_CASE).unique(maintain_order=True).rows():
            own = points.filter(learner=learner, group=group).with_columns(algorithm="system")
            systems = [each.name for each in job.groups[group]]
            if not (reading.counts_word_arcs or all(each.variant for each in job.groups[group])):
                continue
            rows.append(
                (reading.name, learner, group, *slope_of(clustered(own, systems), job.seed))
            )
        schema = dict.fromkeys(("reading", *_CASE), pl.String) | SLOPE_SCHEMA
        table = pl.DataFrame(rows, schema, orient="row")
        parts.append(table.with_columns(p_holm=pl.Series(holm(table["p"]), nan_to_null=True)))
    return pl.concat(parts)
