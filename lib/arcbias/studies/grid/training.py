"""Train each algorithm on one source, and choose its setting. No test split is in sight here."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any, NamedTuple, Self

import numpy as np

from arcbias.studies import (
    MEASURES,
    Algorithm,
    LeftOut,
    Rounds,
    Sentences,
    Sweep,
    Task,
    Treebank,
    seconds_of,
)
from arcbias.studies.grid.job import GridJob

DEV, HELD_OUT, TEST = "dev", "held-out", "test"
_HELD_OUT_OF = 5


@dataclass(frozen=True)
class Source:
    """One treebank's training data under one seed, or that of several together."""

    treebank: Treebank
    """It makes the tasks."""
    train: Sentences
    dev: Sentences | None

    @classmethod
    def of(cls, members: Sequence[Treebank]) -> Rounds[Self]:
        trains = [each.train() for each in members]
        devs = [dev for each in members if (dev := each.dev())]
        train = trains[0] if len(trains) == 1 else (yield from members[0].joined(*trains))
        dev = next(iter(devs), None) if len(devs) < 2 else (yield from members[0].joined(*devs))
        return cls(members[0], train, dev)

    def fit(self, algorithm: Algorithm) -> Task:
        return self.treebank.fit(algorithm, self.train, dev=self.dev)

    def try_out(self, algorithm: Algorithm, preset: str) -> tuple[Task, Task]:
        """A model, and its tally on the dev split or else on a fifth of the training sentences."""
        own, dev = self.treebank, self.dev
        if dev is None:
            is_held = np.arange(1, self.train.count + 1) % _HELD_OUT_OF == 0
            if not is_held.any():
                raise LeftOut(f"a sweep takes a dev split, or {_HELD_OUT_OF} training sentences")
            model, dev = own.fit(algorithm, self.train.where(~is_held)), self.train.where(is_held)
        else:
            model = self.fit(algorithm)
        return model, own.tally(own.predict(model, dev, keep=False), dev, preset=preset)


class Trial(NamedTuple):
    sweep: Sweep
    setting: str
    source: Source
    model: Task
    tally: Task

    def scores(self) -> dict[str, Any]:
        return {
            "algorithm": self.sweep.name,
            "setting": self.setting,
            "seed": self.source.treebank.seed,
            "split": DEV if self.source.dev else HELD_OUT,
            "train_seconds": seconds_of(self.model),
            **measured(self.tally),
        }


def measured(tally: Task) -> dict[str, Any]:
    counts = tally.table()
    return counts.select(**MEASURES).row(0, named=True) | {"words": counts["words"].sum()}


def trials_of(sweep: Sweep, sources: Sequence[Source], job: GridJob) -> list[Trial]:
    """Where there is no dev split, sentences are held out only if there is something to choose."""
    return [
        Trial(sweep, setting, source, *source.try_out(algorithm, job.preset))
        for setting, algorithm in sweep.settings.items()
        for source in sources
        if source.dev or len(sweep.settings) > 1
    ]


def best_setting(sweep: Sweep, rows: Sequence[dict[str, Any]], measure: str) -> str:
    """By its mean over the seeds. Of two that tie, it is the first."""

    def score(setting: str) -> float:
        return float(mean([row[measure] or 0 for row in rows if row["setting"] == setting] or [0]))

    return max(sweep.settings, key=score)
