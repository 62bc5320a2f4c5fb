"""What does more training data buy, and does the best parser depend on the measure?"""

from typing import Annotated

import polars as pl
from pydantic import Field, StrictInt

from arcbias.engine.job import Count
from arcbias.engine.keys import Algorithms, by_default
from arcbias.engine.rounds import Rounds, Tables
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.tallies import percent, title_of
from arcbias.parsers.registry import CONTROLS
from arcbias.studies.experiments.effects import Effect, mean_of, with_effects
from arcbias.studies.experiments.job import ExperimentJob
from arcbias.studies.experiments.trials import SCORE_COLUMNS, Trials

CURVES = ("las", "lcm")
RANKED = ("las", "macro_las", "lcm")


class LearningCurvesJob(ExperimentJob):
    algorithms: Algorithms = by_default(
        "arc-eager", "arc-standard", "covington", "swap-lazy", *CONTROLS
    )
    steps: Annotated[StrictInt, Field(ge=2, le=100)] = 10
    """In how many steps the training data is added."""
    min_train_words: Count = 1000


def per_treebank(treebank: Treebank, job: LearningCurvesJob) -> Rounds[Tables]:
    trials = Trials.on(treebank, job)
    step_of = trials.cut(trials.shuffled("steps"), job.steps)
    scores = yield from trials.scores(
        [
            trials.on_test(algorithm, step_of <= step, step=step)
            for algorithm in job.algorithms
            for step in range(1, job.steps + 1)
        ]
    )
    scores = scores.with_columns(pl.col(CURVES).diff().over("algorithm").name.suffix("_gain"))
    ranking = scores.unpivot(
        RANKED, index=["step", "algorithm"], variable_name="measure", value_name="score"
    ).with_columns(rank=pl.col("score").rank("min", descending=True).over("step", "measure"))

    effects, half = [], job.steps // 2
    for column in CURVES:
        lost = mean_of(column, step=half) - mean_of(column, step=job.steps)
        idle = percent(pl.col(f"{column}_gain") <= 0)
        lost_points, idle_steps = scores.select(lost=lost, idle=idle).row(0)
        effects += [
            Effect("points", f"{title_of(column)}: {half} of {job.steps} steps − all", lost_points),
            Effect("percent", f"{title_of(column)}: steps that gain nothing", idle_steps),
        ]
    effects += [_swaps(scores.filter(step=job.steps), column) for column in RANKED[1:]]
    return with_effects({"scores": scores, "ranking": ranking}, effects)


def _swaps(scores: pl.DataFrame, column: str) -> Effect:
    """The pairs of parsers that a measure puts in the opposite order to LAS."""
    first, second = pl.col("algorithm"), pl.col("algorithm_right")
    leads = [pl.col(name) - pl.col(f"{name}_right") for name in ("las", column)]
    pairs = scores.join(scores, how="cross").filter(first < second)
    swapped = pairs.select(percent(leads[0] * leads[1] < 0)).item()
    return Effect("percent", f"{title_of(column)}: pairs of parsers that change places", swapped)


TABLES = {
    "scores": {
        "algorithm": str,
        "step": int,
        **SCORE_COLUMNS,
        **{f"{column}_gain": float for column in CURVES},
    },
    "ranking": {"step": int, "measure": str, "algorithm": str, "score": float, "rank": int},
}
