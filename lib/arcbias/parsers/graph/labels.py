"""Label the arcs of a finished tree, each on its own."""

import numpy as np

from arcbias._core.jit import Integers, Offsets, kernel, step
from arcbias.learning.weights import Floats
from arcbias.parsers.graph.features import Hashes
from arcbias.parsers.graph.perceptron import Perceptron, change, place_of

_MARGIN = 12.0


@kernel
def find_labels(features: Hashes, labels: int, weights: Floats, margins: Floats) -> Integers:
    """A word's margin, if there are any, falls to its label's lead over the next."""
    found, scores = np.empty(len(features), np.int32), np.empty(labels, np.float32)
    for word in range(len(features)):
        _score(features[word], weights, scores)
        found[word] = np.argmax(scores)
        for other in range(labels if len(margins) else 0):
            if other != found[word]:
                margins[word] = min(margins[word], scores[found[word]] - scores[other])
    return found


@kernel
def learn_labels(features: Hashes, gold: Integers, order: Offsets, perceptron: Perceptron) -> None:
    """`order` has the words of all passes."""
    scores = np.empty(gold.max() + 1, np.float32)
    for done, word in enumerate(order):
        _score(features[word], perceptron.weights, scores)
        scores[gold[word]] -= _MARGIN
        found = int(np.argmax(scores))
        if found != gold[word]:
            for feature in features[word]:
                place = place_of(perceptron.weights, feature)
                change(perceptron, place + gold[word], 1.0, done / len(order))
                change(perceptron, place + found, -1.0, done / len(order))


@step
def _score(features: Hashes, weights: Floats, scores: Floats) -> None:
    for label in range(len(scores)):
        scores[label] = 0
    for feature in features:
        row = weights[place_of(weights, feature) :]
        for label in range(len(scores)):
            scores[label] += row[label]
