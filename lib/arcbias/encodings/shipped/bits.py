"""Encodings with 16 and 128 labels (Gómez-Rodríguez, Roca & Vilares 2023).

Four bits say whether a word's head is on its right, whether the word is that head's outermost
dependent there, and whether it has dependents on its right and on its left. Three more give the
plane of its arc, and the last two facts for the second plane.
"""

import numpy as np

from arcbias._core.jit import Numbers
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.shipped.planes import planes_of

_HEAD_IS_RIGHT, _IS_OUTERMOST, _HAS_DEPENDENTS, _PLANE = 0, 1, 2, 4
_TO_THE_SECOND_PLANE = 3


def _dependents_bit(plane: int, on_the_left: int) -> int:
    return _HAS_DEPENDENTS + on_the_left + _TO_THE_SECOND_PLANE * plane


def encode(heads: Numbers, tags: Numbers, labels: Numbers) -> None:
    length, has_planes = len(heads) - 1, labels.shape[1] > _PLANE
    planes = planes_of(heads) if has_planes else np.zeros(len(heads), np.int64)
    # From each end inwards, a head's first dependent on that side is its outermost.
    for on_the_left in range(2):
        for place in range(1, length + 1):
            word = place if on_the_left else length + 1 - place
            if (word < heads[word]) == on_the_left:
                bit = _dependents_bit(planes[word], on_the_left)
                labels[word, _HEAD_IS_RIGHT] = on_the_left
                labels[word, _IS_OUTERMOST] = 1 - labels[heads[word], bit]
                labels[heads[word], bit] = 1
    if has_planes:
        labels[:, _PLANE] = planes


def decode(labels: Numbers, tags: Numbers, heads: Numbers) -> None:
    """A word waits on a stack for its dependents on one side, until the outermost has come."""
    length, has_planes = len(heads) - 1, labels.shape[1] > _PLANE
    stack = np.zeros(length + 1, np.int64)
    for plane in range(1 + has_planes):
        for leftwards in range(2):
            stack[0], size = 0, 1 - leftwards
            for place in range(1, length + 1):
                word = length + 1 - place if leftwards else place
                is_in_plane = not has_planes or labels[word, _PLANE] == plane
                if size and is_in_plane and labels[word, _HEAD_IS_RIGHT] == leftwards:
                    heads[word] = stack[size - 1]
                    size -= labels[word, _IS_OUTERMOST] != 0
                if labels[word, _dependents_bit(plane, leftwards)]:
                    stack[size] = word
                    size += 1


def four_ranges(word: int, length: int) -> tuple[tuple[int, int], ...]:
    after, before = (0, int(word < length)), (0, int(word > 1))
    return after, (0, 1), after, before


def seven_ranges(word: int, length: int) -> tuple[tuple[int, int], ...]:
    after, either, _, before = four_ranges(word, length)
    return after, either, after, before, either, after, before


FOUR_BIT = Encoding("4-bit", trees="projective", encode=encode, decode=decode, ranges=four_ranges)
SEVEN_BIT = Encoding("7-bit", trees="2-planar", encode=encode, decode=decode, ranges=seven_ranges)
