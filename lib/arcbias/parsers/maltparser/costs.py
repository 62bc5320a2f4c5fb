"""The time and the heap that MaltParser needs."""

import math

from arcbias._core.costs import GIB, Cost
from arcbias.parsers.features.parser import FeatureParser
from arcbias.parsers.parser import Size

BASE_HEAP = GIB
UNLABELLED_CLASSES = 7
_SECONDS_TO_START = 1.5
_SECONDS_PER_MOVE_AND_CLASS = 2e-6
_SECONDS_PER_PARSED_MOVE = 4e-5
_SECONDS_PER_WEIGHT = 1e-7


def training_heap(parser: FeatureParser, size: Size, instances: int, classes: int) -> int:
    """A bound on the bytes that training takes.

    The learner keeps 12 bytes for each instance and class, some 32 for each instance and feature,
    and two doubles for each feature value and class. These can fill only two thirds of a heap.
    """
    per_instance = 12 * classes + 32 * len(parser.feature_model())
    return BASE_HEAP + 2 * (instances * per_instance + 16 * _values(parser, size) * classes)


def training_cost(parser: FeatureParser, training: Size) -> Cost:
    moves, classes = training.moves(parser.system), _classes(training)
    seconds = _SECONDS_TO_START + moves * classes * _SECONDS_PER_MOVE_AND_CLASS
    return Cost(seconds, training_heap(parser, training, moves, classes))


def parsing_cost(parser: FeatureParser, training: Size, test: Size) -> Cost:
    weights = _values(parser, training) * _classes(training)
    seconds = weights * _SECONDS_PER_WEIGHT + test.moves(parser.system) * _SECONDS_PER_PARSED_MOVE
    return Cost(_SECONDS_TO_START + seconds, BASE_HEAP + 8 * weights)


def _classes(size: Size) -> int:
    """Most labels are used on both sides of a head."""
    return UNLABELLED_CLASSES + round(1.7 * size.distinct["deprel"])


def _values(parser: FeatureParser, size: Size) -> int:
    """A bound on the number of values that all features have together."""
    return sum(
        min(math.prod(size.distinct[atom.column or "deprel"] for atom in feature), size.words)
        for feature in parser.feature_model()
    )
