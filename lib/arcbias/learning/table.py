"""The weights of an averaged perceptron with many classes and millions of features.

Most features are only ever updated for a few classes. So a feature's *slot* in the hash table holds
up to four weights beside its key, in half a cache line. A feature that needs more gets a dense row.

Classes count from 1. Class 0 marks a place in a slot that is not in use.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, Offsets, by_reference, lean_kernel, step
from arcbias.learning.prefetch import prefetch
from arcbias.learning.weights import (
    CACHE_LINE,
    FeatureKeys,
    Floats,
    Rows,
    SparseWeights,
    add_rows,
    aligned,
)

_INLINE, _FIRST = 4, 4
"""The weights of a slot. Its classes and its weights both start at this column of their views."""
_DENSE, _ROW = 0xFFFF, 3
"""The first class of a slot that has a dense row, and the column of `rows` that says which."""
_EMPTY, _ONE = np.uint64(0), np.uint64(1)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_FLOATS_PER_VECTOR = 8
_FIRST_SLOTS, _FIRST_ROWS = 1 << 19, 1 << 15
_FEATURES_OF_A_SMALL_MODEL = 1 << 16


@by_reference
class Table(NamedTuple):
    """The first four arrays are views of the same slots."""

    keys: FeatureKeys
    """In column 0, a slot's key plus one."""
    classes: NDArray[np.uint16]
    rows: Integers
    weights: Floats
    dense: Floats
    timed: Floats
    """For each weight of a slot, the sum of its changes, each times the moment it was made."""
    dense_timed: Floats
    used: NDArray[np.int64]
    """Two numbers: the slots and the dense rows that are in use."""


Learning = Callable[[Table, Offsets, int], int]
"""From a moment on, it visits items in an order until the table is crowded, and counts them."""


def new_table(classes: int, slots: int = _FIRST_SLOTS, rows: int = _FIRST_ROWS) -> Table:
    """`slots` is a power of two."""
    width = -(-(classes + 1) // _FLOATS_PER_VECTOR) * _FLOATS_PER_VECTOR
    memory = aligned(slots, 2 * _INLINE)
    return Table(
        memory.view(np.uint64),
        memory.view(np.uint16),
        memory.view(np.int32),
        memory,
        aligned(rows, width),
        np.zeros((slots, _INLINE), np.float32),
        np.zeros((rows, width), np.float32),
        np.zeros(2, np.int64),
    )


def grown(table: Table) -> Table:
    """With twice as many slots or dense rows, whichever are running out."""
    if 8 * table.used[1] > 7 * len(table.dense):
        dense, timed = (aligned(2 * len(table.dense), table.dense.shape[1]) for _ in range(2))
        used = table.used[1]
        dense[:used], timed[:used] = table.dense[:used], table.dense_timed[:used]
        return table._replace(dense=dense, dense_timed=timed)
    larger = new_table(0, 2 * len(table.keys), 0)
    _move_slots(table, larger)
    return larger._replace(dense=table.dense, dense_timed=table.dense_timed, used=table.used)


def learnt_weights(
    classes: int, epochs: Iterable[tuple[Offsets, Learning]], least: float
) -> SparseWeights:
    """The `averaged` weights after some epochs, each of which has its order of the items."""
    table, moment = new_table(classes), 0
    for order, learn in epochs:
        while (done := learn(table, order, moment)) < len(order):
            table, order, moment = grown(table), order[done:], moment + done
        moment += done
    return averaged(table, moment or 1, least)


def averaged(table: Table, moments: int, least: float) -> SparseWeights:
    """Each weight's mean over the moments of training so far, if its size exceeds `least`.

    One update changes a weight by 1. A small model keeps every weight, since a single update may be
    all that it has learnt. The classes of the result count from 0.
    """
    least = least if table.used[0] > _FEATURES_OF_A_SMALL_MODEL else 0.0
    features, room = table.used[0], _INLINE * table.used[0] + table.dense.shape[1] * table.used[1]
    keys, sizes = np.empty(features, np.uint64), np.empty(features, np.uint16)
    classes, weights = np.empty(room, np.uint16), np.empty(room, np.float32)
    kept, end = _average(table, np.float32(1 / moments), least, keys, sizes, classes, weights)
    return SparseWeights(keys[:kept], sizes[:kept], classes[:end], weights[:end])


def table_of(weights: SparseWeights, classes: int) -> Table:
    """For parsing. The kernels check no bounds, so the weights must have been checked."""
    rows = int((weights.weights_per_row > _INLINE).sum())
    table = new_table(classes, 2 << (len(weights.keys) * 5 // 4).bit_length(), rows)
    _fill(table, *weights)
    return table


@step
def is_crowded(table: Table) -> bool:
    """Whether it should grow before the next sentence."""
    return 3 * table.used[0] > 2 * len(table.keys) or 8 * table.used[1] > 7 * len(table.dense)  # type: ignore[no-any-return]


@step
def score(table: Table, keys: FeatureKeys, found: Rows, scores: Floats) -> None:
    """Score every class for some features. `found` is room for the work."""
    # All slots are asked for before any is read, so that the waits for memory overlap.
    for index in range(len(keys)):
        found[index] = _home(table, keys[index])
        prefetch(table.keys, found[index], 0)
    for column in range(len(scores)):
        scores[column] = 0
    count = 0
    for index in range(len(keys)):
        slot = _slot_from(table, keys[index], found[index])
        if table.classes[slot, _FIRST] == _DENSE:
            found[count] = table.rows[slot, _ROW]
            for column in range(0, len(scores), CACHE_LINE // 4):
                prefetch(table.dense, found[count], column)
            count += 1
        elif table.classes[slot, _FIRST]:
            for place in range(_FIRST, _FIRST + _INLINE):
                scores[table.classes[slot, place]] += table.weights[slot, place]
    add_rows(table.dense, found[:count], scores)


@step
def update(table: Table, keys: FeatureKeys, chosen: int, amount: float, moment: int) -> None:
    """Change one class's weight for some features.

    A single sentence can fill what room `is_crowded` leaves. The rest of its new weights are then
    not learnt.
    """
    for key in keys:
        slot = _slot_from(table, key, _home(table, key))
        if table.keys[slot, 0] == _EMPTY:
            if 8 * table.used[0] > 7 * len(table.keys):
                continue
            table.keys[slot, 0] = key + _ONE
            table.used[0] += 1
        place = 0
        while place < _INLINE and table.classes[slot, _FIRST + place] not in (0, chosen, _DENSE):
            place += 1
        if place == _INLINE:
            if table.used[1] == len(table.dense):
                continue
            _make_dense(table, slot)
        if table.classes[slot, _FIRST] == _DENSE:
            table.dense[table.rows[slot, _ROW], chosen] += amount
            table.dense_timed[table.rows[slot, _ROW], chosen] += amount * moment
        else:
            table.classes[slot, _FIRST + place] = chosen
            table.weights[slot, _FIRST + place] += amount
            table.timed[slot, place] += amount * moment


@step
def _make_dense(table: Table, slot: int) -> None:
    row = table.used[1]
    table.used[1] += 1
    for place in range(_INLINE):
        table.dense[row, table.classes[slot, _FIRST + place]] = table.weights[slot, _FIRST + place]
        table.dense_timed[row, table.classes[slot, _FIRST + place]] = table.timed[slot, place]
    table.classes[slot, _FIRST], table.rows[slot, _ROW] = _DENSE, row


@step
def _home(table: Table, key: np.uint64) -> np.uint32:
    return np.uint32(key * _GOLDEN_RATIO >> np.uint64(32) & np.uint64(len(table.keys) - 1))


@step
def _slot_from(table: Table, key: np.uint64, home: np.uint32) -> int:
    """The key's slot, or the empty one that it would get."""
    slot = np.uint64(home)
    while table.keys[slot, 0] != key + _ONE and table.keys[slot, 0] != _EMPTY:
        slot = slot + _ONE & np.uint64(len(table.keys) - 1)
    return slot  # type: ignore[return-value]


@lean_kernel
def _move_slots(table: Table, larger: Table) -> None:
    for old in range(len(table.keys)):
        if table.keys[old, 0] != _EMPTY:
            key = table.keys[old, 0] - _ONE
            slot = _slot_from(larger, key, _home(larger, key))
            for column in range(_INLINE):
                larger.keys[slot, column] = table.keys[old, column]
                larger.timed[slot, column] = table.timed[old, column]


@lean_kernel
def _average(
    table: Table,
    share: np.float32,
    least: float,
    keys: FeatureKeys,
    sizes: NDArray[np.uint16],
    classes: NDArray[np.uint16],
    weights: Floats,
) -> tuple[int, int]:
    """Gives the numbers of features and of weights that it has filled in."""
    width = table.dense.shape[1]
    kept = start = 0
    for slot in range(len(table.keys)):
        if table.keys[slot, 0] == _EMPTY:
            continue
        end, is_dense, row = start, table.classes[slot, _FIRST] == _DENSE, table.rows[slot, _ROW]
        for place in range(width if is_dense else _INLINE):
            if is_dense:
                own, weight = place, table.dense[row, place] - share * table.dense_timed[row, place]
            else:
                own = np.int64(table.classes[slot, _FIRST + place])  # type: ignore[assignment]
                weight = table.weights[slot, _FIRST + place] - share * table.timed[slot, place]
            if abs(weight) > least:
                classes[end], weights[end] = own - 1, weight
                end += 1
        if end > start:
            keys[kept], sizes[kept] = table.keys[slot, 0] - _ONE, end - start
            kept, start = kept + 1, end
    return kept, start


@lean_kernel
def _fill(
    table: Table,
    keys: FeatureKeys,
    sizes: NDArray[np.uint16],
    classes: NDArray[np.uint16],
    weights: Floats,
) -> None:
    start = 0
    for number in range(len(keys)):
        slot, size = _slot_from(table, keys[number], _home(table, keys[number])), sizes[number]
        table.keys[slot, 0] = keys[number] + _ONE
        if size > _INLINE:
            table.classes[slot, _FIRST], table.rows[slot, _ROW] = _DENSE, table.used[1]
            for place in range(start, start + size):
                table.dense[table.used[1], classes[place] + 1] = weights[place]
            table.used[1] += 1
        else:
            for place in range(size):
                table.classes[slot, _FIRST + place] = classes[start + place] + 1
                table.weights[slot, _FIRST + place] = weights[start + place]
        start += size
