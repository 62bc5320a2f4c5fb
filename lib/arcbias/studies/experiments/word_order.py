"""The paper's claim, by intervention: reorder the words, and see if δUAS follows the EMD."""

from typing import Annotated

import polars as pl
from pydantic import Field, field_validator

from arcbias.costs import Cost
from arcbias.errors import ArcbiasError
from arcbias.measures.resampling import ROUNDING_NOISE
from arcbias.measures.scores import delta_uas
from arcbias.runtime.inputs import Columns
from arcbias.runtime.study import Sequel
from arcbias.runtime.tasks import Output, Task, generator_for, recipe
from arcbias.settings import one_of
from arcbias.studies.corpus import HASHED, Split, write_split
from arcbias.studies.distributions import Walks, as_read
from arcbias.studies.experiments.job import BinName, ExperimentJob
from arcbias.studies.experiments.study import Experiment
from arcbias.studies.experiments.subject import (
    SCORE_COLUMNS,
    Effect,
    Outcome,
    Rounds,
    Subject,
    Trial,
)
from arcbias.studies.keys import PAPERS_ALGORITHMS, Algorithms
from arcbias.studies.trials import Sample
from arcbias.transitions.algorithm import Algorithm
from arcbias.treebank.reordering import ORDERS, ORIGINAL, reordered
from arcbias.walks.reading import Reading

_WORDS_PER_SECOND = 5e5
_BYTES_PER_WORD = 600
_FEWEST_ORDERS = 3
"""With two, and two algorithms, r_within is always 1 or -1."""


class WordOrderJob(ExperimentJob):
    algorithms: Algorithms = Field(PAPERS_ALGORITHMS)
    orders: list[Annotated[str, one_of("order", ORDERS)]] = Field(list(ORDERS), min_length=1)
    reading: Reading = Reading()
    bin: BinName = "10-12"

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
        if not any(algorithm.has_transitions for algorithm in algorithms):
            raise ArcbiasError("an EMD takes an algorithm with transitions, and there is none")
        return algorithms


@recipe("reorder")
def reorder(out: Output, words: Columns, order: str, seed: int) -> None:
    write_split(out, reordered(words.read(), order, generator_for(seed, words.digests["head"])))


def conduct(subject: Subject, job: WordOrderJob) -> Rounds[Outcome]:
    tasks = {
        order: [_reordering(subject, split, order) for split in (subject.training, subject.test)]
        for order in job.orders[1:]
    }
    yield [task for both in tasks.values() for task in both]

    splits = {order: list(map(Split.of, both)) for order, both in tasks.items()}
    splits = {ORIGINAL: [subject.training, subject.test], **splits}
    walks = Walks(subject.trials.cache, subject.trials.seed)
    walkers = [algorithm for algorithm in job.algorithms if algorithm.has_transitions]
    compared = {
        order: walks.compared(subject.name, test, walkers) for order, (_, test) in splits.items()
    }
    trials = [
        Trial({"order": order, "group": algorithm.group}, algorithm, Sample(training), Sample(test))
        for order, (training, test) in splits.items()
        for algorithm in job.algorithms
    ]
    scores = yield from subject.scores(trials, also=list(compared.values()))

    scores = scores.with_columns(delta_uas=delta_uas("order", "group"))
    distances = pl.concat(
        as_read(task, "emd", job.reading).with_columns(order=pl.lit(order))
        for order, task in compared.items()
    )
    keys = ["order", "algorithm"]
    points = distances.join(scores.select(*keys, "group", "delta_uas"), keys, maintain_order="left")
    points = _with_residuals(points.filter(pl.col("emd").is_not_null().all().over("group", "bin")))
    correlations = _correlations(points)
    tables = {"scores": scores, "emd": points, "correlations": correlations}
    return Outcome(tables, _effects(correlations.filter(bin=job.bin), scores))


def _reordering(subject: Subject, split: Split, order: str) -> Task:
    return subject.trials.cache.task(
        reorder,
        f"reorder {subject.name}: {order}",
        Cost(0.05 + split.words / _WORDS_PER_SECOND, split.words * _BYTES_PER_WORD),
        words=split.columns(*HASHED),
        order=order,
        seed=subject.trials.seed if "random" in order else 0,
    )


def _with_residuals(points: pl.DataFrame) -> pl.DataFrame:
    """`emd_within` and `delta_uas_within` have each order's and each algorithm's mean taken out."""
    values = pl.col("emd", "delta_uas")
    means = [values.mean().over("group", "bin", *keys) for keys in (["order"], ["algorithm"], [])]
    return points.with_columns((values - means[0] - means[1] + means[2]).name.suffix("_within"))


def _correlations(points: pl.DataFrame) -> pl.DataFrame:
    def r(x: str, y: str) -> pl.Expr:
        varies = pl.min_horizontal(pl.col(x).std(), pl.col(y).std()) > ROUNDING_NOISE
        return pl.when(varies & (pl.col("order").n_unique() >= _FEWEST_ORDERS)).then(pl.corr(x, y))

    return points.group_by("group", "bin", maintain_order=True).agg(
        n=pl.len(), r=r("emd", "delta_uas"), r_within=r("emd_within", "delta_uas_within")
    )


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
EXPERIMENT = Experiment(
    WordOrderJob,
    conduct,
    {
        "scores": {**_KEYS, **SCORE_COLUMNS, "delta_uas": float},
        "emd": {**_KEYS, "bin": str, **dict.fromkeys(_POINT, float)},
        "correlations": {"group": str, "bin": str, "n": int, "r": float, "r_within": float},
    },
    Sequel.FIXED,
)
