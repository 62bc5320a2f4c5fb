"""A Crammer-Singer linear SVM with no bias term, by coordinate ascent on its dual.

In the dual, each training instance spreads a mass of C over the classes. What it puts on a wrong
class is taken from that class's weights and added to the right one's. At the optimum, all the mass
lies on the classes with the highest *gain*: the score, plus 1 for a wrong class.

Most instances keep it all on the right class, and so touch no weight. The others are the *working
set*, where each has a few candidate classes. Work on those costs a fraction of scoring every class.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import by_reference, lean_kernel, step
from arcbias.learning.prefetch import prefetch
from arcbias.learning.weights import FeatureKeys, Floats, Rows
from arcbias.parsers.linear.weights import Weights, own_row_of

CANDIDATES = 16
"""An even number. With 8, tiny treebanks end visibly short of the optimum."""
NEAR = 0.1
"""A class becomes a candidate when its gain is within this of a class that has mass."""
_SETTLED = 0.03
"""An instance whose mass is all on a class that leads by this is left until the next sweep."""
_TOLERANCE = 1e-3
_NO_CLASS = -1
_AHEAD = 8


@by_reference
class WorkingSet(NamedTuple):
    """The instances that bear on the weights, or nearly do."""

    rows: Rows
    """Each one's rows of weights, of which it uses the first `lengths`."""
    lengths: NDArray[np.uint16]
    candidates: NDArray[np.int16]
    """Its right class, then wrong ones, padded with _NO_CLASS."""
    mass: Floats
    size: NDArray[np.int64]
    """One number: the instances that it holds."""
    c: float


def new_working_set(features: int, room: int, c: float) -> WorkingSet:
    return WorkingSet(
        np.empty((room, features), np.uint32),
        np.empty(room, np.uint16),
        np.empty((room, CANDIDATES), np.int16),
        np.empty((room, CANDIDATES), np.float32),
        np.zeros(1, np.int64),
        c,
    )


def doubled(working: WorkingSet) -> WorkingSet:
    """The same instances, and room for as many more."""
    larger = new_working_set(working.rows.shape[1], 2 * len(working.rows), working.c)
    size = larger.size[0] = working.size[0]
    larger.rows[:size] = working.rows[:size]
    larger.lengths[:size] = working.lengths[:size]
    larger.candidates[:size] = working.candidates[:size]
    larger.mass[:size] = working.mass[:size]
    return larger


@step
def is_full(working: WorkingSet) -> bool:
    return bool(working.size[0] == len(working.rows))


@step
def admit(working: WorkingSet, right_class: int, keys: FeatureKeys, weights: Weights) -> int:
    """Add an instance with all its mass on the right class, and give its place."""
    member = int(working.size[0])
    working.size[0] += 1
    working.lengths[member] = len(keys)
    for feature in range(len(keys)):
        working.rows[member, feature] = own_row_of(weights, keys[feature])
    for slot in range(CANDIDATES):
        working.candidates[member, slot] = _NO_CLASS
        working.mass[member, slot] = 0
    working.candidates[member, 0] = right_class
    working.mass[member, 0] = working.c
    return member


@step
def choose_candidates(
    working: WorkingSet, member: int, scores: Floats, classes: int, gains: Floats
) -> int:
    """Keep the classes that have mass, and add those closest to deserving some.

    Gives their number, puts their gains in `gains`, and spoils `scores`.
    """
    candidates, mass = working.candidates[member], working.mass[member]
    count = 0
    lowest = np.float32(np.inf)
    for slot in range(CANDIDATES):
        candidate, share = candidates[slot], mass[slot]
        candidates[slot], mass[slot] = _NO_CLASS, 0
        if slot == 0 or share > 0:
            candidates[count], mass[count] = candidate, share
            gains[count] = scores[candidate] + np.float32(slot > 0)
            if share > 0:
                lowest = min(lowest, gains[count])
            scores[candidate] = -np.inf
            count += 1
    kept = count
    threshold = lowest - np.float32(1 + NEAR)
    for candidate in range(classes):
        if scores[candidate] > threshold and kept < CANDIDATES:
            gain = scores[candidate] + np.float32(1)
            slot = count if count < CANDIDATES else _weakest(gains, kept)
            if slot == count or gain > gains[slot]:
                candidates[slot], gains[slot] = candidate, gain
                count = max(count, slot + 1)
    return count


@step
def _weakest(gains: Floats, first: int) -> int:
    weakest = first
    for slot in range(first + 1, CANDIDATES):
        if gains[slot] < gains[weakest]:
            weakest = slot
    return weakest


@step
def ascend(working: WorkingSet, member: int, count: int, gains: Floats, matrix: Floats) -> float:
    """Move an instance's mass from its worst classes to its best, and the weights with it.

    Gives the gap between their gains before the move.
    """
    candidates, mass = working.candidates[member], working.mass[member]
    rows, features = working.rows[member], int(working.lengths[member])
    first_gap = np.float32(0)
    for turn in range(count - 1):
        best = worst = 0
        for slot in range(1, count):
            if gains[slot] > gains[best]:
                best = slot
            if mass[slot] > 0 and (gains[slot] < gains[worst] or mass[worst] == 0):
                worst = slot
        gap = gains[best] - gains[worst]
        if turn == 0:
            first_gap = gap
        if gap <= _TOLERANCE or gap < first_gap / 4 or features == 0:
            break
        moved = min(mass[worst], gap / np.float32(2 * features))
        mass[best] += moved
        mass[worst] -= moved
        gains[best] -= moved * features
        gains[worst] += moved * features
        loser, winner = np.uint32(candidates[best]), np.uint32(candidates[worst])
        for feature in range(features):
            matrix[rows[feature], loser] -= moved
            matrix[rows[feature], winner] += moved
    return float(first_gap)


def refine(
    working: WorkingSet, matrix: Floats, passes: int, generator: np.random.Generator
) -> None:
    """Go through the working set in random orders, each time without those that have settled."""
    active = np.flatnonzero(working.candidates[: working.size[0], 1] != _NO_CLASS).astype(np.uint32)
    _refine(working, matrix, passes, generator, active, np.empty(CANDIDATES, np.float32))


@lean_kernel
def _refine(
    working: WorkingSet,
    matrix: Floats,
    passes: int,
    generator: np.random.Generator,
    active: Rows,
    gains: Floats,
) -> None:
    remaining = len(active)
    for _ in range(passes):
        _shuffle(active, remaining, generator)
        kept = 0
        for index in range(remaining):
            _look_ahead(working, matrix, active, index, remaining)
            member = active[index]
            count = _score_candidates(working, member, matrix, gains)
            gap = ascend(working, member, count, gains, matrix)
            if gap > 0 or _lead(gains, count) < _SETTLED:
                active[kept] = member
                kept += 1
        remaining = kept


@step
def _lead(gains: Floats, count: int) -> float:
    """How far the best gain is above the next."""
    best = second = np.float32(-np.inf)
    for slot in range(count):
        second = max(second, min(best, gains[slot]))
        best = max(best, gains[slot])
    return float(best - second)


@step
def _score_candidates(working: WorkingSet, member: int, matrix: Floats, gains: Floats) -> int:
    rows, candidates = working.rows[member, : working.lengths[member]], working.candidates[member]
    count = 0
    while count < CANDIDATES and candidates[count] != _NO_CLASS:
        # Two at a time, since each sum has to wait for its own last addition.
        first = np.uint32(candidates[count])
        second = np.uint32(max(candidates[count + 1], 0))
        a, b = np.float32(count > 0), np.float32(1)
        for feature in range(len(rows)):
            a += matrix[rows[feature], first]
            b += matrix[rows[feature], second]
        gains[count], gains[count + 1] = a, b
        count += 1 if candidates[count + 1] == _NO_CLASS else 2
    return count


@step
def _look_ahead(working: WorkingSet, matrix: Floats, active: Rows, index: int, end: int) -> None:
    """Random order misses the cache, so fetch a later instance, and the next one's weights."""
    if index + _AHEAD < end:
        later, soon = active[index + _AHEAD], active[index + 2]
        prefetch(working.rows, later, 0)
        prefetch(working.rows, later, working.rows.shape[1] // 2)
        prefetch(working.rows, later, working.rows.shape[1] - 1)
        prefetch(working.candidates, later, 0)
        prefetch(working.mass, later, 0)
        first, second = working.candidates[soon, 0], working.candidates[soon, 1]
        for feature in range(working.lengths[soon]):
            prefetch(matrix, working.rows[soon, feature], first)
            prefetch(matrix, working.rows[soon, feature], second)


@step
def _shuffle(items: Rows, count: int, generator: np.random.Generator) -> None:
    for index in range(1, count):
        other = int(generator.random() * (index + 1))
        items[index], items[other] = items[other], items[index]
