"""The weights of an averaged perceptron, in a table that features' hashes index."""

from typing import NamedTuple

import numpy as np

from arcbias._core.jit import step
from arcbias.learning.weights import Floats
from arcbias.parsers.limits import MOST_LABELS

BITS = range(16, 25)
_PLACES_PER_WORD = 32
_OVERHANG = MOST_LABELS
"""A feature's weights follow one another from its place, so the table runs on past the last."""


class Perceptron(NamedTuple):
    weights: Floats
    timed_changes: Floats
    """The sum of each weight's changes, each times the share of the training that came before."""

    def averaged(self) -> Floats:
        return self.weights - self.timed_changes


def new_table(bits: int) -> Floats:
    return np.zeros((1 << bits) + _OVERHANG, np.float32)


def new_perceptron(words: int) -> Perceptron:
    bits = int(np.clip((words * _PLACES_PER_WORD).bit_length(), BITS[0], BITS[-1]))
    return Perceptron(new_table(bits), new_table(bits))


def bits_of(weights: Floats) -> int:
    return len(weights).bit_length() - 1


@step
def place_of(weights: Floats, feature: int) -> int:
    return np.int64(feature) & (len(weights) - _OVERHANG - 1)  # type: ignore[return-value]


@step
def change(perceptron: Perceptron, place: int, amount: float, progress: float) -> None:
    perceptron.weights[place] += amount
    perceptron.timed_changes[place] += amount * progress
