"""Score settings on training sentences that they were not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from arcbias.engine.rounds import Round, Rounds
from arcbias.engine.sentences import Sentences
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.tallies import MEASURES
from arcbias.parsers.algorithm import Algorithm
from arcbias.tools.optimize.search import Scores

FOLDS = 5
FEWEST_SENTENCES = 2 * FOLDS
_MOST_WORDS_FOR_FOLDS = 25_000
"""Above this, a fifth of the words tells settings apart, in a fifth of the time."""


def resolved(validation: str, training: Sentences) -> str:
    if validation != "auto":
        return validation
    return "folds" if training.words < _MOST_WORDS_FOR_FOLDS else "held-out"


@dataclass(frozen=True)
class Validation:
    """It scores on parts of the training split alone, so no choice can depend on a test set."""

    treebank: Treebank
    training: Sentences
    kind: str
    preset: str

    @property
    def folds(self) -> list[tuple[Sentences, Sentences]]:
        """What each trains on and is scored on. The held-out sentences are the last fold."""
        fold_of = np.arange(self.training.count) % FOLDS
        return [
            (self.training.where(fold_of != fold), self.training.where(fold_of == fold))
            for fold in (range(FOLDS) if self.kind == "folds" else [FOLDS - 1])
        ]

    def judge(self, algorithms: Sequence[Algorithm]) -> Rounds[list[Scores]]:
        tasks = [
            [self.treebank.trial(algorithm, *fold, preset=self.preset) for fold in self.folds]
            for algorithm in algorithms
        ]
        yield Round([task for folds in tasks for task in folds], title=None)
        tallies = (pl.concat(task.table() for task in folds) for folds in tasks)
        return [each.select(**MEASURES).fill_null(0).row(0, named=True) for each in tallies]
