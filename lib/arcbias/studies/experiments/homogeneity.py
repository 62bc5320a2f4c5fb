"""Are all parts of a treebank alike to a parser? Train on each, and parse the others.

The parts are cut in the file's order. The control is the same cut of the shuffled sentences, whose
parts differ by chance alone. The test split is not used.
"""

from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field, StrictInt

from arcbias.engine.job import Count
from arcbias.engine.rounds import LeftOut, Rounds, Tables
from arcbias.engine.sentences import Sentences
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.tallies import MEASURES
from arcbias.studies.experiments.effects import Effect, effects_in, mean_of, with_effects
from arcbias.studies.experiments.job import ExperimentJob
from arcbias.studies.experiments.trials import Condition, Trials

IN_ORDER, SHUFFLED = "in order", "shuffled"
_MATRIX = ("algorithm", "cut")
_las = pl.col("las")
_COUNTS = ("arcs", "words", "predicted")


class HomogeneityJob(ExperimentJob):
    parts: Annotated[StrictInt, Field(ge=3, le=100)] = 21
    """How many parts the training split is cut into."""
    min_train_words: Count = 2000


def per_treebank(treebank: Treebank, job: HomogeneityJob) -> Rounds[Tables]:
    trials = Trials.on(treebank, job, needs_test=False)
    split = trials.train
    orders = {IN_ORDER: np.arange(split.count), SHUFFLED: trials.shuffled("parts")}
    cuts = {name: trials.cut(order, job.parts) for name, order in orders.items()}
    tasks = {
        (algorithm.name, cut, part): trials.task(
            Condition({"part": part}, algorithm, split.where(of == part), split.where(of != part))
        )
        for algorithm in job.algorithms
        for cut, of in cuts.items()
        for part in range(1, job.parts + 1)
    }
    yield list(tasks.values())

    halves = pl.concat(
        _by_half(task.table(), split, pl.Series(cuts[cut])).with_columns(
            algorithm=pl.lit(name), cut=pl.lit(cut), model=part
        )
        for (name, cut, part), task in tasks.items()
    )
    if halves.is_empty():
        raise LeftOut(f"no word that the preset {job.preset} scores, and it needs one")
    scores = halves.group_by(*_MATRIX, "model", "part", maintain_order=True).agg(**MEASURES)
    best = _best_models(scores, halves)
    return with_effects({"scores": scores, "best_models": best}, _effects(scores, best))


def _by_half(tallies: pl.DataFrame, split: Sentences, part_of: pl.Series) -> pl.DataFrame:
    """With each sentence's `part`, and the `half` of that part that it is in."""
    parts = tallies.with_columns(part=part_of.gather(split.places_of(tallies["sentence"])))
    halves = parts.with_columns(half=pl.int_range(pl.len()).over("part") % 2)
    return halves.sort("part", maintain_order=True)


def _best_models(scores: pl.DataFrame, halves: pl.DataFrame) -> pl.DataFrame:
    """Each part's best model, and what it is worth when other sentences choose it."""
    keys = [*_MATRIX, "part"]
    counts = halves.group_by(*keys, "half", "model", maintain_order=True).agg(pl.col(_COUNTS).sum())
    on_other_half = pl.col("arcs").sum().over(*keys, "model") - pl.col("arcs")
    chosen = (
        counts.with_columns(merit=on_other_half)
        .group_by(*keys, "half")
        .agg(pl.col(_COUNTS).get(pl.col("merit").arg_max()))
        .group_by(keys)
        .agg(chosen_las=MEASURES["las"])
    )
    lead = pl.col("lead")
    return (
        scores.with_columns(lead=_las - _las.mean().over(keys))
        .with_columns(elsewhere=lead.sum().over(*_MATRIX, "model") - lead)
        .group_by(keys, maintain_order=True)
        .agg(
            best_model=pl.col("model").get(_las.arg_max()),
            best_las=_las.max(),
            mean_las=_las.mean(),
            usual_model=pl.col("model").get(pl.col("elsewhere").arg_max()),
            usual_las=_las.get(pl.col("elsewhere").arg_max()),
        )
        .join(chosen, keys)
        .sort(keys)
    )


def _effects(scores: pl.DataFrame, best: pl.DataFrame) -> list[Effect]:
    lead = pl.col("lead")
    cells = scores.with_columns(lead=_las - _las.mean().over(*_MATRIX, "part")).with_columns(
        model_lead=lead.mean().over(*_MATRIX, "model"),
        part_mean=_las.mean().over(*_MATRIX, "part"),
        is_next=(pl.col("model") - pl.col("part")).abs() == 1,
    )

    def spread(column: str, cut: str) -> pl.Expr:
        return pl.col(column).filter(cut=cut).std()

    spreads = {
        "SD between models": spread("model_lead", IN_ORDER),
        "SD between models, beyond the shuffled": spread("model_lead", IN_ORDER)
        - spread("model_lead", SHUFFLED),
        "SD between parts, beyond the shuffled": spread("part_mean", IN_ORDER)
        - spread("part_mean", SHUFFLED),
        "a neighbour's model − the mean": mean_of("lead", cut=IN_ORDER, is_next=True),
    }
    gain = mean_of("chosen_las", cut=IN_ORDER) - mean_of("usual_las", cut=IN_ORDER)
    choice = {"a model for each part − one for all": gain}
    return [*effects_in(cells, "LAS", spreads), *effects_in(best, "LAS", choice)]


_KEYS = {"algorithm": str, "cut": str}
TABLES = {
    "scores": {**_KEYS, "model": int, "part": int, **dict.fromkeys(MEASURES, float)},
    "best_models": {
        **_KEYS,
        **dict.fromkeys(("part", "best_model", "usual_model"), int),
        **dict.fromkeys(("best_las", "chosen_las", "usual_las", "mean_las"), float),
    },
}
