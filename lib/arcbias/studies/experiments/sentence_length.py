"""Which sentences teach a parser most? Each choice is set against as many random words."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field, StrictInt

from arcbias._core.jit import Flags, Offsets
from arcbias.engine.job import Count
from arcbias.engine.rounds import LeftOut, Rounds, Tables
from arcbias.engine.treebank import Treebank
from arcbias.parsers.algorithm import Algorithm
from arcbias.studies.experiments.effects import effects_in, mean_of, with_effects
from arcbias.studies.experiments.job import ExperimentJob
from arcbias.studies.experiments.trials import SCORE_COLUMNS, Condition, Trials

ONE_LENGTH, EQUAL_WORDS, BEST_FIRST = "one length", "equal words", "best first"
RANDOM = "random"
_FEWEST_WORDS, _FEWEST_SENTENCES = 100, 5
"""That one length needs in order to be trained on."""


class SentenceLengthJob(ExperimentJob):
    groups: Annotated[StrictInt, Field(ge=2, le=50)] = 10
    """How many groups the sentences are sorted into by length."""
    share: Annotated[float, Field(gt=0, le=0.5, strict=True)] = 0.3
    """Of the training words, which the longest and the shortest sentences each make up."""
    min_train_words: Count = 2000


def per_treebank(treebank: Treebank, job: SentenceLengthJob) -> Rounds[Tables]:
    trials = Trials.on(treebank, job)
    shuffled = trials.shuffled("lengths")
    by_length = shuffled[np.argsort(trials.train.lengths[shuffled], kind="stable")]
    group_of, held_out = trials.cut(by_length, job.groups), trials.held_out(by_length)
    if not held_out.any():
        raise LeftOut(f"{trials.train.count} training sentences, and it needs 5")
    groups = yield from trials.scores(
        [
            _on_held_out(trials, algorithm, group, group_of, held_out)
            for algorithm in job.algorithms
            for group in range(1, job.groups + 1)
        ]
    )
    rank = pl.col("las").fill_null(0).rank("ordinal", descending=True).over("algorithm")
    groups = groups.with_columns(rank=rank)

    conditions = []
    for algorithm in job.algorithms:
        ranking = groups.filter(algorithm=algorithm.name).sort("rank")["group"].to_numpy()
        for design, step, sentences, chosen in _choices(trials, job, by_length, group_of, ranking):
            labels = {"design": design, "step": step}
            conditions.append(trials.on_test(algorithm, chosen, **labels, sentences=sentences))
            if sentences != "short":
                order = trials.shuffled(f"control {step}" if design == ONE_LENGTH else "control")
                words = trials.train.lengths[chosen].sum()
                control = trials.first_words(order, words)
                conditions.append(trials.on_test(algorithm, control, **labels, sentences=RANDOM))
    scores = yield from trials.scores(conditions)
    return with_effects(
        {"scores": scores, "groups": groups}, effects_in(scores, "LAS", _effects(job))
    )


def _on_held_out(
    trials: Trials, algorithm: Algorithm, group: int, group_of: Offsets, held_out: Flags
) -> Condition:
    lengths = trials.train.lengths[group_of == group]
    labels = {"group": group, "shortest": int(lengths.min()), "longest": int(lengths.max())}
    fitted = trials.train.where((group_of == group) & ~held_out)
    return Condition(labels, algorithm, fitted, trials.train.where(held_out))


def _choices(
    trials: Trials,
    job: SentenceLengthJob,
    by_length: Offsets,
    group_of: Offsets,
    ranking: Offsets,
) -> Iterator[tuple[str, int | None, str, Flags]]:
    """The design, the length or the number of groups, a name for the sentences, and those."""
    for length, sentences in enumerate(np.bincount(trials.train.lengths)):
        if sentences >= _FEWEST_SENTENCES and sentences * length >= _FEWEST_WORDS:
            yield ONE_LENGTH, length, ONE_LENGTH, trials.train.lengths == length
    words = job.share * trials.train.words
    yield EQUAL_WORDS, None, "short", trials.first_words(by_length, words)
    yield EQUAL_WORDS, None, "long", trials.first_words(by_length[::-1], words)
    for count in range(1, job.groups + 1):
        yield BEST_FIRST, count, BEST_FIRST, np.isin(group_of, ranking[:count])


def _effects(job: SentenceLengthJob) -> dict[str, pl.Expr]:
    def las(design: str, sentences: str, **where: int) -> pl.Expr:
        return mean_of("las", design=design, sentences=sentences, **where)

    half = job.groups // 2
    best_half = las(BEST_FIRST, BEST_FIRST, step=half)
    return {
        "one length − random": las(ONE_LENGTH, ONE_LENGTH) - las(ONE_LENGTH, RANDOM),
        "long − short": las(EQUAL_WORDS, "long") - las(EQUAL_WORDS, "short"),
        "long − random": las(EQUAL_WORDS, "long") - las(EQUAL_WORDS, RANDOM),
        f"best {half} groups − random": best_half - las(BEST_FIRST, RANDOM, step=half),
        f"best {half} groups − all": best_half - las(BEST_FIRST, BEST_FIRST, step=job.groups),
    }


TABLES = {
    "scores": {"algorithm": str, "design": str, "step": int, "sentences": str, **SCORE_COLUMNS},
    "groups": {
        "algorithm": str,
        **dict.fromkeys(("group", "shortest", "longest", "rank"), int),
        **SCORE_COLUMNS,
    },
}
