"""Train on some of a treebank's sentences and score on others, which is what experiments do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.errors import counted
from arcbias._core.jit import Flags, Offsets
from arcbias.engine.rounds import LeftOut, Rounds
from arcbias.engine.sentences import Sentences
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.tallies import MEASURES, ROOT_MEASURES
from arcbias.parsers.algorithm import Algorithm
from arcbias.runtime.tasks import Task
from arcbias.studies.experiments.job import ExperimentJob

SCORE_COLUMNS: Mapping[str, type] = {
    "train_sentences": int,
    "train_words": int,
    **dict.fromkeys([*MEASURES, *ROOT_MEASURES], float),
}
_FOLDS = 5


class Condition(NamedTuple):
    """One algorithm with what it is trained and scored on. `labels` tell it from the others."""

    labels: Mapping[str, object]
    algorithm: Algorithm
    train: Sentences
    test: Sentences


@dataclass(frozen=True)
class Trials:
    """One treebank under one seed: ways to choose training sentences, and the scores they give."""

    treebank: Treebank
    train: Sentences
    test: Sentences
    """It is only ever scored on: an experiment that chooses something uses `held_out` for that."""
    preset: str

    @classmethod
    def on(cls, treebank: Treebank, job: ExperimentJob, needs_test: bool = True) -> Self:
        train, test = treebank.train_and_test() if needs_test else [treebank.train()] * 2
        if train.words < job.min_train_words:
            raise LeftOut(
                f"{counted(train.words, 'training word')}, and it needs {job.min_train_words:,}"
                " (min_train_words)"
            )
        return cls(treebank, train, test, job.preset)

    def shuffled(self, purpose: str) -> Offsets:
        """The training sentences' numbers in a random order, which differs for each purpose."""
        return self.treebank.generator(self.train, purpose).permutation(self.train.count)

    def held_out(self, order: Offsets | None = None) -> Flags:
        """Every fifth training sentence. Which fifth goes by the seed."""
        places = np.arange(self.train.count) if order is None else np.argsort(order)
        return np.asarray((places + 1 + self.treebank.seed) % _FOLDS == 0)

    def first_words(self, order: Offsets, words: float) -> Flags:
        """The first sentences of an order that together come nearest to so many words."""
        totals = np.cumsum(self.train.lengths[order])
        chosen = np.zeros(len(order), bool)
        chosen[order[: np.abs(totals - words).argmin() + 1]] = True
        return chosen

    def cut(self, order: Offsets, parts: int) -> Offsets:
        """Each sentence's part, from 1, when an order is cut into runs of about equal words."""
        lengths, part = self.train.lengths[order].astype(np.int64), np.empty_like(order)
        part[order] = (np.cumsum(lengths) - lengths) * parts // self.train.words
        if np.bincount(part, minlength=parts).min() < 2:
            raise LeftOut(
                f"{counted(self.train.words, 'training word')}, and {parts} parts of two"
                f" sentences or more take up to {2 * parts * lengths.max():,}"
            )
        return part + 1

    def on_test(self, algorithm: Algorithm, chosen: Flags | None, /, **labels: object) -> Condition:
        """Train on the chosen training sentences, and score on the test split."""
        train = self.train if chosen is None else self.train.where(chosen)
        return Condition(labels, algorithm, train, self.test)

    def task(self, condition: Condition) -> Task:
        """It gives a tally of the raw parse, which may have several roots."""
        labels, algorithm, train, test = condition
        about = ", ".join(f"{key} {value}" for key, value in labels.items())
        label = f"{algorithm.name} on {self.treebank.name} ({about})"
        return self.treebank.trial(
            algorithm, train, test, preset=self.preset, single_root=False, label=label
        )

    def scores(
        self, conditions: Sequence[Condition], also: Sequence[Task] = ()
    ) -> Rounds[pl.DataFrame]:
        """A row for each condition: its `algorithm`, its labels and the `SCORE_COLUMNS`."""
        tasks = list(map(self.task, conditions))
        yield [*tasks, *also]
        rows = [
            {"algorithm": each.algorithm.name, **each.labels}
            | {"train_sentences": each.train.count, "train_words": each.train.words}
            | task.table().select(**MEASURES, **ROOT_MEASURES).row(0, named=True)
            for each, task in zip(conditions, tasks, strict=True)
        ]
        return pl.DataFrame(rows, infer_schema_length=None).cast(pl.Schema(SCORE_COLUMNS))
