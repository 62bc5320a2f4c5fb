"""The paper's claim, by intervention: reorder the words, and see if δUAS follows the EMD."""

from typing import Annotated, Self

import polars as pl
from pydantic import Field, field_validator, model_validator

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.seeds import generator_for
from arcbias._core.settings import one_of
from arcbias.bias.reading import Reading
from arcbias.engine.distributions import Walks, as_read
from arcbias.engine.keys import PAPERS_ALGORITHMS, Algorithms, by_default, check_reading
from arcbias.engine.rounds import Rounds, Tables
from arcbias.engine.sentences import HASHED, Sentences, split_result
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.scores import delta_uas
from arcbias.parsers.algorithm import CONTROL, Algorithm
from arcbias.runtime.tasks import Task, TaskResult
from arcbias.statistics.resampling import ROUNDING_NOISE, holm
from arcbias.statistics.slopes import SLOPE_SCHEMA, clustered, slope_of
from arcbias.studies.experiments.effects import Effect, with_effects
from arcbias.studies.experiments.job import BinName, ExperimentJob
from arcbias.studies.experiments.trials import SCORE_COLUMNS, Condition, Trials
from arcbias.studies.paper.points import with_clusters
from arcbias.treebank.reordering import ORDERS, ORIGINAL, reordered

_WORDS_PER_SECOND = 5e5
_BYTES_PER_WORD = 600
_FEWEST_ORDERS = 3
"""With two, and two algorithms, r_within is always 1 or -1."""


class WordOrderJob(ExperimentJob):
    algorithms: Algorithms = by_default(*PAPERS_ALGORITHMS)
    orders: list[Annotated[str, one_of("order", ORDERS)]] = Field(list(ORDERS), min_length=1)
    """The word orders to train and test on."""
    reading: Reading = Reading()
    bin: BinName = "10-12"
    """The sentence lengths for which the findings are given."""

    @field_validator("orders")
    @classmethod
    def _original_first(cls, orders: list[str]) -> list[str]:
        return list(dict.fromkeys([ORIGINAL, *orders]))

    @field_validator("reading")
    @classmethod
    def _whole_test_set(cls, reading: Reading) -> Reading:
        if reading.uas != "treebank":
            raise ArcbiasError('uas is always "treebank" in this study')
        return reading

    @field_validator("algorithms")
    @classmethod
    def _have_transitions(cls, algorithms: list[Algorithm]) -> list[Algorithm]:
        if all(algorithm.group == CONTROL for algorithm in algorithms):
            raise ArcbiasError("an EMD takes an algorithm with transitions, and there is none")
        return algorithms

    @model_validator(mode="after")
    def _reading_applies(self) -> Self:
        check_reading(self.algorithms, self.reading)
        return self


def reorder(words: pl.DataFrame, order: str, seed: tuple[int, str]) -> TaskResult:
    return split_result(reordered(words.drop("sentence"), order, generator_for(*seed)))


def per_treebank(treebank: Treebank, job: WordOrderJob) -> Rounds[Tables]:
    trials = Trials.on(treebank, job)
    tasks = {
        order: [_reordering(trials, split, order) for split in (trials.train, trials.test)]
        for order in job.orders[1:]
    }
    yield [task for both in tasks.values() for task in both]

    splits = {order: [Sentences.of(order, task) for task in both] for order, both in tasks.items()}
    splits = {ORIGINAL: [trials.train, trials.test], **splits}
    compared = {
        order: Walks(treebank).compared(test, job.algorithms) for order, (_, test) in splits.items()
    }
    conditions = [
        Condition({"order": order, "group": algorithm.group}, algorithm, training, test)
        for order, (training, test) in splits.items()
        for algorithm in job.algorithms
    ]
    scores = yield from trials.scores(conditions, also=list(compared.values()))

    scores = scores.with_columns(delta_uas=delta_uas("order", "group"))
    distances = pl.concat(
        as_read(task, "emd", job.reading).with_columns(order=pl.lit(order))
        for order, task in compared.items()
    )
    keys = ["order", "algorithm"]
    points = distances.join(scores.select(*keys, "group", "delta_uas"), keys, maintain_order="left")
    points = with_residuals(points.filter(pl.col("emd").is_not_null().all().over("group", "bin")))
    correlations = correlations_of(points)
    tables = {"scores": scores, "emd": points, "correlations": correlations}
    return with_effects(tables, _effects(correlations.filter(bin=job.bin), scores))


def _reordering(trials: Trials, split: Sentences, order: str) -> Task:
    return trials.treebank.task(
        reorder,
        label=f"reorder {trials.treebank.name}: {order}",
        cost=Cost(0.05 + split.words / _WORDS_PER_SECOND, split.words * _BYTES_PER_WORD),
        words=split.select(*HASHED),
        order=order,
        seed=(trials.treebank.seed if "random" in order else 0, split.file.digests["head"]),
    )


def with_residuals(points: pl.DataFrame, *apart: str) -> pl.DataFrame:
    """`emd_within` and `delta_uas_within` have each order's and each algorithm's mean taken out."""
    values = pl.col("emd", "delta_uas")
    means = [
        values.mean().over(*apart, "group", "bin", *keys) for keys in (["order"], ["algorithm"], [])
    ]
    return points.with_columns((values - means[0] - means[1] + means[2]).name.suffix("_within"))


def correlations_of(points: pl.DataFrame, *apart: str) -> pl.DataFrame:
    """For each group and bin, and each value of the columns that are to be kept `apart`."""

    def r(x: str, y: str) -> pl.Expr:
        varies = pl.min_horizontal(pl.col(x).std(), pl.col(y).std()) > ROUNDING_NOISE
        return pl.when(varies & (pl.col("order").n_unique() >= _FEWEST_ORDERS)).then(pl.corr(x, y))

    return points.group_by(*apart, "group", "bin", maintain_order=True).agg(
        n=pl.len(), r=r("emd", "delta_uas"), r_within=r("emd_within", "delta_uas_within")
    )


def slopes(tables: Tables, job: WordOrderJob) -> Tables:
    """For each other order and group: that of the change in UAS on the change in EMD.

    Related treebanks count as one, and `p_holm` corrects `p` over all the rows.
    """
    keys, values = ["treebank", "seed", "algorithm", "group"], pl.col("emd", "uas")
    scores = tables["scores"].select(*keys, "order", "uas")
    points = tables["emd"].filter(bin=job.bin).join(scores, [*keys, "order"], maintain_order="left")
    changes = (
        points.with_columns(values - values.filter(order=ORIGINAL).first().over(keys))
        .group_by("order", "group", "treebank", "algorithm", maintain_order=True)
        .agg(values.mean())
    )
    changes = with_clusters(changes.filter(pl.col("order") != ORIGINAL), tables["treebanks"])
    rows = [
        (
            *case,
            *slope_of(clustered(own, list(own["algorithm"].unique(maintain_order=True))), job.seed),
        )
        for case, own in changes.group_by("order", "group", maintain_order=True)
    ]
    table = pl.DataFrame(rows, {"order": str, "group": str, **SLOPE_SCHEMA}, orient="row")
    return {"slopes": table.with_columns(p_holm=pl.Series(holm(table["p"]), nan_to_null=True))}


def _effects(correlations: pl.DataFrame, scores: pl.DataFrame) -> list[Effect]:
    means = scores.group_by("order", maintain_order=True).agg(pl.mean("uas"))
    changes = means.with_columns(pl.col("uas") - pl.col("uas").first())[1:]
    return [
        *(
            Effect(column, group, value)
            for column in ("r_within", "r")
            for group, value in correlations.select("group", column).iter_rows()
        ),
        *(Effect("UAS", f"{order} − {ORIGINAL}", change) for order, change in changes.iter_rows()),
    ]


_KEYS = {"order": str, "algorithm": str, "group": str}
_POINT = ("emd", "emd_se", "delta_uas", "emd_within", "delta_uas_within")
TABLES = {
    "scores": {**_KEYS, **SCORE_COLUMNS, "delta_uas": float},
    "emd": {**_KEYS, "bin": str, **dict.fromkeys(_POINT, float)},
    "correlations": {"group": str, "bin": str, "n": int, "r": float, "r_within": float},
}
