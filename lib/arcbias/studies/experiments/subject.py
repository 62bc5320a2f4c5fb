"""One treebank under one seed, and what every experiment does with it."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from arcbias.errors import counted
from arcbias.jit import Flags, Integers, Offsets
from arcbias.measures.tallies import MEASURES, ROOT_MEASURES
from arcbias.runtime.tasks import Task, generator_for
from arcbias.studies.corpus import Split
from arcbias.studies.trials import Sample, Trials, tallies_of
from arcbias.transitions.algorithm import Algorithm

Result = TypeVar("Result")
Rounds = Generator[Sequence[Task], None, Result]
"""Yields tasks, and goes on when they are done. So all treebanks' tasks run side by side."""
Columns = Mapping[str, type]

SCORE_COLUMNS: Columns = {
    "train_sentences": int,
    "train_words": int,
    **dict.fromkeys([*MEASURES, *ROOT_MEASURES], float),
}
_FOLDS = 5


class TooSmallError(Exception):
    """A treebank that an experiment has to leave out. The message gives the size that it needs."""


class Effect(NamedTuple):
    """One figure from one treebank, which the findings average."""

    measure: str
    effect: str
    value: float | None


class Outcome(NamedTuple):
    tables: Mapping[str, pl.DataFrame]
    effects: Iterable[Effect]
    model: Task | None = None


class Trial(NamedTuple):
    """`labels` are the columns that tell it from the others."""

    labels: Mapping[str, object]
    algorithm: Algorithm
    training: Sample
    test: Sample


@dataclass(frozen=True)
class Subject:
    name: str
    training: Split
    test: Split
    """No choice may rest on it."""
    trials: Trials

    @cached_property
    def lengths(self) -> Integers:
        """Of the training sentences."""
        return self.training.lengths()

    def generator(self, purpose: str) -> np.random.Generator:
        return generator_for(self.trials.seed, self.training.columns("head"), purpose)

    def shuffled(self, purpose: str) -> Offsets:
        return self.generator(purpose).permutation(self.training.sentences)

    def held_out(self, order: Offsets | None = None) -> Flags:
        """Every fifth training sentence. Which fifth goes by the seed."""
        places = np.arange(self.training.sentences) if order is None else np.argsort(order)
        return np.asarray((places + 1 + self.trials.seed) % _FOLDS == 0)

    def first_words(self, order: Offsets, words: float) -> Flags:
        """The first sentences of an order that together come nearest to so many words."""
        totals = np.cumsum(self.lengths[order])
        chosen = np.zeros(len(order), bool)
        chosen[order[: np.abs(totals - words).argmin() + 1]] = True
        return chosen

    def cut(self, order: Offsets, parts: int) -> Offsets:
        """Each sentence's part, from 1, when an order is cut into runs of about equal words."""
        lengths, part = self.lengths[order].astype(np.int64), np.empty_like(order)
        part[order] = (np.cumsum(lengths) - lengths) * parts // self.training.words
        if np.bincount(part, minlength=parts).min() < 2:
            raise TooSmallError(
                f"{counted(self.training.words, 'training word')}, and {parts} parts of two"
                f" sentences or more take up to {2 * parts * self.training.longest:,}"
            )
        return part + 1

    def on_test(self, algorithm: Algorithm, chosen: Flags | None, /, **labels: object) -> Trial:
        """Train on the chosen training sentences, and score on the test split."""
        return Trial(labels, algorithm, Sample(self.training, chosen), Sample(self.test))

    def task(self, trial: Trial) -> Task:
        about = ", ".join(f"{key} {value}" for key, value in trial.labels.items())
        return self.trials.task(f"{trial.algorithm.name} on {self.name} ({about})", *trial[1:])

    def scores(self, trials: Sequence[Trial], also: Sequence[Task] = ()) -> Rounds[pl.DataFrame]:
        """A row for each trial: its `algorithm`, its labels and the `SCORE_COLUMNS`."""
        tasks = list(map(self.task, trials))
        yield [*tasks, *also]
        rows = [
            {"algorithm": trial.algorithm.name, **trial.labels, **self._size(trial.training)}
            | tallies_of(task).select(**MEASURES, **ROOT_MEASURES).row(0, named=True)
            for trial, task in zip(trials, tasks, strict=True)
        ]
        return (
            pl.DataFrame(rows, infer_schema_length=None)
            .cast(pl.Schema(SCORE_COLUMNS))
            .fill_nan(None)
        )

    def _size(self, sample: Sample) -> dict[str, int]:
        lengths = self.lengths if sample.chosen is None else self.lengths[sample.chosen]
        return {"train_sentences": len(lengths), "train_words": int(lengths.sum())}


def effects_in(table: pl.DataFrame, measure: str, values: Mapping[str, pl.Expr]) -> list[Effect]:
    """For each `algorithm` of a table, an effect from each expression over its rows."""
    rows = table.group_by("algorithm", maintain_order=True).agg(**values)
    return [
        Effect(measure, f"{row['algorithm']}: {name}", row[name])
        for row in rows.iter_rows(named=True)
        for name in values
    ]


def mean_of(column: str, **where: object) -> pl.Expr:
    return pl.col(column).filter(**where).mean()
