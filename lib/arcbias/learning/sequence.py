"""A perceptron that goes through a sequence from left to right, and gives each item a class.

The tagger's items are words, and the tokeniser's are characters and tokens. Models store the
features' keys, so a change to how those are made outdates them.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, Offsets, kernel, step
from arcbias.learning.table import (
    Table,
    averaged,
    grown,
    is_crowded,
    new_table,
    score,
    table_of,
    update,
)
from arcbias.learning.weights import FeatureKeys, Floats, SparseWeights

Feature = Sequence[tuple[str, int]]
"""Up to three attributes of items, each with its item's distance from the one to be classified."""

_DROPOUT, _MARGIN, _LEAST_WEIGHT = 0.15, 8.0, 0.25
_OF_HISTORY = 6
"""More features, which the kernel makes of the two classes before."""
_WORD, _SUFFIX = 1, 4
"""The places of the two features that it also combines with those classes."""
_FACTORS = np.frombuffer(hashlib.shake_128(b"tagger").digest(8 * 4 * 64), np.uint64).reshape(
    -1, 4
) | np.uint64(1)


def keys_of(
    features: Sequence[Feature], values: Mapping[str, FeatureKeys], offsets: Offsets
) -> FeatureKeys:
    """For each item, a key for each feature. A place outside its sequence has the value 0."""
    rows, lengths = np.arange(offsets[-1]), np.diff(offsets)
    starts, ends = np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)

    @cache
    def value(name: str, place: int) -> FeatureKeys:
        is_inside = (starts <= rows + place) & (rows + place < ends)
        return values[name].take(rows + place, mode="clip") * is_inside

    keys = np.empty((len(rows), len(features)), np.uint64)
    for number, feature in enumerate(features):
        terms = (value(*each) * _FACTORS[number, term] for term, each in enumerate(feature, 1))
        keys[:, number] = sum(terms, _FACTORS[number, 0])
    return keys


def learnt(
    keys: FeatureKeys,
    offsets: Offsets,
    answers: Integers,
    parts: Integers,
    epochs: int,
    generator: np.random.Generator,
) -> SparseWeights:
    """`parts` has a row for each class, whose score is the sum of its parts' scores."""
    table, moment = new_table(int(parts.max())), 0
    for _ in range(epochs):
        order = generator.permutation(len(offsets) - 1)
        while len(order):
            done, _ = _tag(table, parts, keys, offsets, order, answers, moment, generator)
            order, moment = order[done:], moment + done
            table = grown(table) if len(order) else table
    return averaged(table, moment, _LEAST_WEIGHT)


def classified(
    weights: SparseWeights, keys: FeatureKeys, offsets: Offsets, parts: Integers
) -> Integers:
    table, order = table_of(weights, int(parts.max())), np.arange(len(offsets) - 1)
    no_learning = np.empty(0, np.int32), 0, np.random.default_rng(0)
    return _tag(table, parts, keys, offsets, order, *no_learning)[1]


@kernel
def _tag(
    table: Table,
    parts: Integers,
    keys: FeatureKeys,
    offsets: Offsets,
    order: NDArray[np.int64],
    answers: Integers,
    moment: int,
    generator: np.random.Generator,
) -> tuple[int, Integers]:
    """The number of sentences visited, and their words' analyses.

    With `answers`, it learns as it goes, and stops early if the table is crowded.
    """
    chosen, is_learning = np.zeros(len(keys), np.int32), len(answers) > 0
    own = np.empty(keys.shape[1] + _OF_HISTORY, np.uint64)
    found, scores = np.empty(len(own), np.uint32), np.empty(table.dense.shape[1], np.float32)
    for done, sentence in enumerate(order):
        if is_learning and is_crowded(table):
            return done, chosen
        last_tag = tag_before = last_analysis = np.uint64(0)
        for word in range(offsets[sentence], offsets[sentence + 1]):
            _put_keys(own, keys[word], last_tag, tag_before, last_analysis)
            count = 0
            for key in own:
                own[count] = key
                count += not is_learning or generator.random() >= _DROPOUT
            score(table, own[:count], found, scores)
            right = answers[word] if is_learning else -1
            best, rival = _best_and_rival(parts, scores, right)
            if is_learning and rival != right:
                _shift_weight(table, own[:count], parts[right], parts[rival], 1.0, moment + done)
                _shift_weight(table, own[:count], parts[rival], parts[right], -1.0, moment + done)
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
        factors = _FACTORS[number]
        own[number] = factors[0] + first * factors[1] + second * factors[2]


@step
def _best_and_rival(parts: Integers, scores: Floats, right: int) -> tuple[int, int]:
    """The best analysis, and the best once the right one has been set back by a margin."""
    best, rival, top, rivals_top = 0, 0, -np.inf, -np.inf
    scores[0] = 0
    for candidate in range(len(parts)):
        total = 0.0
        for place in range(parts.shape[1]):
            total += scores[np.uint32(parts[candidate, place])]
        if total > top:
            best, top = candidate, total
        total -= _MARGIN * (candidate == right)
        if total > rivals_top:
            rival, rivals_top = candidate, total
    return best, rival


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
