"""The weights of a linear model: a row for each feature key, and a column for each class.

A key gets a row only when the learner first needs one. Until then it reads the zeros of row 0.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import by_reference, lean_kernel, step
from arcbias.learning.weights import CACHE_LINE, FeatureKeys, Floats, Rows, add_rows, aligned

ZEROS = 0
_FLOATS_PER_LINE = CACHE_LINE // 4
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@by_reference
class Weights(NamedTuple):
    matrix: Floats
    keys: FeatureKeys
    """The key of each row."""
    used: NDArray[np.int64]
    """One number: the rows in use."""
    slots: Rows
    """The row of each small key, and then an open-addressed hash table for the other keys."""
    small_keys: np.uint64


def new_weights(keys: FeatureKeys, matrix: Floats, small_keys: int, room: int = 0) -> Weights:
    """Weights with these rows after row 0, and with room for more."""
    rows, classes = 1 + len(keys) + room, matrix.shape[1]
    width = -(-classes // _FLOATS_PER_LINE) * _FLOATS_PER_LINE
    # Rows start on a cache line, so that the commonest classes of each share one.
    own = aligned(rows, width)
    own[1 : 1 + len(keys), :classes] = matrix
    slots = np.zeros(small_keys + (2 << rows.bit_length()), np.uint32)
    weights = Weights(
        own, np.zeros(rows, np.uint64), np.ones(1, np.int64), slots, np.uint64(small_keys)
    )
    _add_keys(weights, np.array(keys, np.uint64))
    return weights


def rows_in_use(weights: Weights) -> tuple[FeatureKeys, Floats]:
    return weights.keys[1 : weights.used[0]], weights.matrix[1 : weights.used[0]]


def room_to_score(weights: Weights, keys: int) -> tuple[Rows, Floats]:
    """The `rows` and `scores` that `score_keys` takes, for so many keys at most."""
    return np.empty(keys, np.uint32), np.empty(weights.matrix.shape[1], np.float32)


@step
def own_row_of(weights: Weights, key: np.uint64) -> int:
    """A row that may be written to. The caller sees to it that there is room."""
    slot = _slot(weights, key)
    if weights.slots[slot] == ZEROS:
        weights.slots[slot] = weights.used[0]
        weights.keys[weights.used[0]] = key
        weights.used[0] += 1
    return int(weights.slots[slot])


@step
def score_keys(weights: Weights, keys: FeatureKeys, rows: Rows, scores: Floats) -> None:
    """Score every class for a configuration's keys. `rows` is room for the work."""
    for index in range(len(keys)):
        rows[index] = weights.slots[_slot(weights, keys[index])]
    score_rows(weights.matrix, rows[: len(keys)], scores)


@step
def score_rows(matrix: Floats, rows: Rows, scores: Floats) -> None:
    """Sum the rows."""
    for column in range(len(scores)):
        scores[column] = 0
    add_rows(matrix, rows, scores)


@step
def _slot(weights: Weights, key: np.uint64) -> np.uint64:
    if key < weights.small_keys:
        return key
    mask = np.uint64(len(weights.slots)) - weights.small_keys - np.uint64(1)
    probe = key * _GOLDEN_RATIO >> np.uint64(32)
    while True:
        slot = weights.small_keys + (probe & mask)
        if weights.slots[slot] == ZEROS or weights.keys[weights.slots[slot]] == key:
            return slot
        probe += np.uint64(1)


@lean_kernel
def _add_keys(weights: Weights, keys: FeatureKeys) -> None:
    for key in keys:
        own_row_of(weights, key)
