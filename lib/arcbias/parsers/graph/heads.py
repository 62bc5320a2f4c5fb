"""Score every arc of a sentence, take the best tree, and learn from its mistakes."""

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, Offsets, kernel, step
from arcbias.learning.weights import Floats
from arcbias.parsers.graph.features import BOTH_TAGS, HashedWords
from arcbias.parsers.graph.perceptron import Perceptron, change, place_of
from arcbias.parsers.spanning import fitting_tree, spanning_tree

Places = NDArray[np.int64]

_MARGIN = 25.0
"""By which a gold arc has to beat the others in training."""
_TAG_BITS = 64
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@kernel
def find_heads(
    sentences: HashedWords, weights: Floats, given: Integers, margins: Floats
) -> Integers:
    offsets = sentences.offsets
    heads = np.empty(offsets[-1], np.int32)
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        scores = _arc_scores(sentences, sentence, weights)
        for word, head in enumerate(fitting_tree(scores, given[first:end], margins[first:end])):
            heads[first + word] = head
    return heads


@kernel
def learn_heads(
    sentences: HashedWords, gold: Integers, order: Offsets, perceptron: Perceptron
) -> None:
    """`order` has the sentences of all passes."""
    places = np.empty(sentences.as_head.shape[1] + _TAG_BITS, np.int64)
    for done, sentence in enumerate(order):
        scores = _arc_scores(sentences, sentence, perceptron.weights)
        before = sentences.offsets[sentence] - 1
        for word in range(1, len(scores)):
            scores[word, gold[before + word]] -= _MARGIN
        tree = spanning_tree(scores)
        for word in range(1, len(scores)):
            if tree[word] == gold[before + word]:
                continue
            for head, amount in ((gold[before + word], 1.0), (tree[word], -1.0)):
                if head == 0 and not sentences.root_side:
                    continue
                position = len(scores) if head == 0 and sentences.root_side > 0 else head
                between = np.uint64(0)
                for other in range(min(word, position) + 1, max(word, position)):
                    between |= sentences.tag_bits[before + other]
                row = before + head if head else -1
                count = _find(sentences, row, before + word, between, perceptron.weights, places)
                for place in places[:count]:
                    change(perceptron, place, amount, done / len(order))
                    change(perceptron, place + _reach(position - word), amount, done / len(order))


@kernel
def _arc_scores(sentences: HashedWords, sentence: int, weights: Floats) -> NDArray[np.float64]:
    """By dependent and head. A feature has a weight alone, and one for each `_reach`."""
    before = sentences.offsets[sentence] - 1
    size = sentences.offsets[sentence + 1] - before
    scores = np.zeros((size, size))
    places = np.empty(sentences.as_head.shape[1] + _TAG_BITS, np.int64)
    for word in range(1, size):
        for side in (-1, 1):
            between, position = np.uint64(0), word + side
            while 0 < position < size or side == sentences.root_side:
                head = position % size
                row = before + head if head else -1
                count = _find(sentences, row, before + word, between, weights, places)
                reach, score = _reach(position - word), np.float32(0)
                for index in range(count):
                    score += weights[places[index]] + weights[places[index] + reach]
                scores[word, head] = score
                if head == 0:
                    break
                between |= sentences.tag_bits[row]
                position += side
    return scores


@step
def _find(
    sentences: HashedWords,
    head: int,
    word: int,
    between: np.uint64,
    weights: Floats,
    places: Places,
) -> int:
    """Put the places of an arc's features in `places`, and count them."""
    count = sentences.as_head.shape[1]
    for feature in range(count):
        shares = sentences.as_head[head, feature] + sentences.as_dependent[word, feature]
        places[feature] = place_of(weights, shares)
    while between:
        others = between & (between - np.uint64(1))
        tag = np.int64((between ^ others) * _GOLDEN_RATIO >> np.uint64(32))
        places[count] = place_of(weights, places[BOTH_TAGS] + tag)
        between, count = others, count + 1
    return int(count)


@step
def _reach(displacement: int) -> int:
    """From 1 to 14: the direction, and a distance of 1, 2, 3, 4, 5, up to 10, or more."""
    distance = abs(displacement)
    return min(distance, 6) + (distance > 10) + 7 * (displacement > 0)
