"""A perceptron that goes through a sequence from left to right, and gives each item a class.

The tagger's items are words, and the tokeniser's are characters and tokens.
"""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers, Offsets, kernel, step
from arcbias.learning.keys import FACTORS
from arcbias.learning.table import (
    Learning,
    Table,
    is_crowded,
    learnt_weights,
    score,
    table_of,
    update,
)
from arcbias.learning.weights import FeatureKeys, Floats, Rows, SparseWeights

_DROPOUT, _MARGIN, _LEAST_WEIGHT = 0.15, 8.0, 0.25
_OF_HISTORY = 6
"""More features, which the kernel makes of the two classes before."""
_WORD, _SUFFIX = 1, 4
"""The places of the two features that it also combines with those classes."""
_NO_LEARNING = np.empty(0, np.int32), np.empty((0, 0), np.bool_), 0


class Classes(NamedTuple):
    """A class scores the sum of its *parts*. Those that start alike share that much of it."""

    parts: Integers
    """A row for each class. Parts count from 1, and 0 pads a row."""
    sums: Rows
    """Rows of an earlier sum and the part that is added to it. Sum 0 is empty."""
    totals: Rows
    """Which sum is each class's score."""

    @classmethod
    def of(cls, parts: Integers) -> Self:
        sums, totals = {(0, 0): 0}, np.zeros(len(parts), np.uint32)
        for column in parts.T:
            for own in np.flatnonzero(column):
                totals[own] = sums.setdefault((totals[own], column[own]), len(sums))
        return cls(parts, np.array(list(sums), np.uint32), totals)


class Allowed(NamedTuple):
    """The classes that each item may get. If `kinds` is empty, any item may get any."""

    classes: Flags
    """For each kind of item and each class."""
    kinds: Integers


ANY = Allowed(np.empty((0, 0), np.bool_), np.empty(0, np.int32))


class Classifier(NamedTuple):
    weights: SparseWeights
    classes: Classes
    table: Table

    @classmethod
    def of(cls, weights: SparseWeights, classes: Classes) -> Self:
        return cls(weights, classes, table_of(weights, int(classes.parts.max())))

    @classmethod
    def trained(
        cls,
        keys: FeatureKeys,
        offsets: Offsets,
        answers: Integers,
        classes: Classes,
        epochs: int,
        generator: np.random.Generator,
    ) -> Self:
        def learn(is_shown: Flags, table: Table, order: Offsets, moment: int) -> int:
            return _tag(table, classes, keys, offsets, order, ANY, answers, is_shown, moment)[0]

        def epoch() -> tuple[Offsets, Learning]:
            order = generator.permutation(len(offsets) - 1)
            draws = generator.integers(0, 256, (len(keys), keys.shape[1] + _OF_HISTORY), np.uint8)
            return order, partial(learn, draws >= 256 * _DROPOUT)

        lessons = (epoch() for _ in range(epochs))
        return cls.of(learnt_weights(int(classes.parts.max()), lessons, _LEAST_WEIGHT), classes)

    def choose(self, keys: FeatureKeys, offsets: Offsets, allowed: Allowed = ANY) -> Integers:
        order = np.arange(len(offsets) - 1)
        return _tag(self.table, self.classes, keys, offsets, order, allowed, *_NO_LEARNING)[1]


@kernel
def _tag(
    table: Table,
    classes: Classes,
    keys: FeatureKeys,
    offsets: Offsets,
    order: NDArray[np.int64],
    allowed: Allowed,
    answers: Integers,
    is_shown: Flags,
    moment: int,
) -> tuple[int, Integers]:
    """The number of sentences visited, and their words' analyses.

    With `answers`, it learns as it goes from each feature that `is_shown`, and stops early if the
    table is crowded.
    """
    chosen, is_learning = np.zeros(len(keys), np.int32), len(answers) > 0
    own, parts = np.empty(keys.shape[1] + _OF_HISTORY, np.uint64), classes.parts
    found, scores = np.empty(len(own), np.uint32), np.empty(table.dense.shape[1], np.float32)
    sums = np.zeros(len(classes.sums), np.float64)
    for done, sentence in enumerate(order):
        if is_learning and is_crowded(table):
            return done, chosen
        last_tag = tag_before = last_analysis = np.uint64(0)
        for word in range(offsets[sentence], offsets[sentence + 1]):
            _put_keys(own, keys[word], last_tag, tag_before, last_analysis)
            count = 0 if is_learning else len(own)
            for feature in range(count, len(own)):
                own[count] = own[feature]
                count += is_shown[word, feature]
            score(table, own[:count], found, scores)
            _add_up(classes, scores, sums)
            if len(allowed.kinds):
                for candidate, total in enumerate(classes.totals):
                    if not allowed.classes[allowed.kinds[word], candidate]:
                        sums[total] = -np.inf
            best = _best(classes, sums)
            if is_learning:
                right = answers[word]
                sums[classes.totals[right]] -= _MARGIN
                rival = _best(classes, sums) if best == right else best
                if rival != right:
                    time = moment + done
                    _shift_weight(table, own[:count], parts[right], parts[rival], 1.0, time)
                    _shift_weight(table, own[:count], parts[rival], parts[right], -1.0, time)
            chosen[word] = best
            tag_before, last_tag = last_tag, np.uint64(parts[best, 0])
            last_analysis = np.uint64(best + 1)
    return len(order), chosen


@step
def _put_keys(
    own: FeatureKeys,
    of_word: FeatureKeys,
    last_tag: np.uint64,
    tag_before: np.uint64,
    last_analysis: np.uint64,
) -> None:
    """A word's keys, and then those of the analyses before it."""
    for number in range(len(of_word)):
        own[number] = of_word[number]
    history = (
        (last_tag, np.uint64(0)),
        (last_tag, tag_before),
        (last_analysis, np.uint64(0)),
        (last_tag, of_word[_WORD]),
        (last_tag, of_word[_SUFFIX]),
        (last_analysis, of_word[_SUFFIX]),
    )
    for number, (first, second) in enumerate(history, len(of_word)):
        factors = FACTORS[number]
        own[number] = factors[0] + first * factors[1] + second * factors[2]


@step
def _add_up(classes: Classes, scores: Floats, sums: NDArray[np.float64]) -> None:
    for own in range(1, len(sums)):
        sums[np.uint32(own)] = sums[classes.sums[own, 0]] + scores[classes.sums[own, 1]]


@step
def _best(classes: Classes, sums: NDArray[np.float64]) -> int:
    best, top = 0, -np.inf
    for candidate in range(len(classes.totals)):
        if sums[classes.totals[candidate]] > top:
            best, top = candidate, sums[classes.totals[candidate]]
    return best


@step
def _shift_weight(
    table: Table, keys: FeatureKeys, parts: Integers, others: Integers, amount: float, moment: int
) -> None:
    """For the parts that one analysis has and the other lacks."""
    for part in parts:
        is_shared = part == 0
        for other in others:
            is_shared |= other == part
        if not is_shared:
            update(table, keys, part + 0, amount, moment)
