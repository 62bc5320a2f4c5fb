"""A perceptron that chooses among a few candidates, each of which has features of its own."""

from typing import NamedTuple, Self

import numpy as np

from arcbias._core.jit import Flags, Offsets, kernel
from arcbias.learning.stored import Stored
from arcbias.learning.table import Table, is_crowded, learnt_weights, score, table_of, update
from arcbias.learning.weights import FeatureKeys, SparseWeights

_EPOCHS, _MARGIN, _LEAST_WEIGHT, _ONLY_CLASS = 8, 12.0, 0.25, 1


class Ranker(NamedTuple):
    """Its `keys` have a row for each candidate, and `offsets` say where each choice's start."""

    weights: SparseWeights
    table: Table

    @classmethod
    def of(cls, stored: Stored) -> Self:
        return cls(weights := SparseWeights.checked(stored, 1), table_of(weights, 1))

    @classmethod
    def trained(
        cls, keys: FeatureKeys, offsets: Offsets, is_right: Flags, generator: np.random.Generator
    ) -> Self:
        def learn(table: Table, order: Offsets, moment: int) -> int:
            return len(_choose(table, keys, offsets, order, is_right, moment))

        epochs = ((generator.permutation(len(offsets) - 1), learn) for _ in range(_EPOCHS))
        return cls.of(learnt_weights(1, epochs, _LEAST_WEIGHT)._asdict())

    def choose(self, keys: FeatureKeys, offsets: Offsets) -> Offsets:
        """The row of each choice's best candidate."""
        return _choose(self.table, keys, offsets, np.arange(len(offsets) - 1), np.empty(0, bool), 0)


@kernel
def _choose(
    table: Table, keys: FeatureKeys, offsets: Offsets, order: Offsets, is_right: Flags, moment: int
) -> Offsets:
    """With `is_right`, it learns as it goes, and stops early if the table is crowded."""
    chosen, is_learning = np.empty(len(order), np.int64), len(is_right) > 0
    found, scores = np.empty(keys.shape[1], np.uint32), np.empty(table.dense.shape[1], np.float32)
    for done, choice in enumerate(order):
        if is_learning and is_crowded(table):
            return chosen[:done]
        best, top, right, top_of_right = offsets[choice], -np.inf, -1, -np.inf
        for row in range(offsets[choice], offsets[choice + 1]):
            score(table, keys[row], found, scores)
            if is_learning and is_right[row]:
                if scores[_ONLY_CLASS] > top_of_right:
                    right, top_of_right = row, scores[_ONLY_CLASS]
            elif scores[_ONLY_CLASS] > top:
                best, top = row, scores[_ONLY_CLASS]
        if right >= 0 and top_of_right - top <= _MARGIN:
            for row, amount in ((right, 1.0), (best, -1.0)):
                update(table, keys[row], _ONLY_CLASS, amount, moment + done)
        chosen[done] = best
    return chosen
