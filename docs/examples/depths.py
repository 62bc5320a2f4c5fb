"""A whole encoding: a word's label is its depth in the tree, and the side that its head is on."""

from numpy import ndarray

import arcbias

DEPTH, HEAD_IS_RIGHT = 0, 1


def encode(heads: ndarray, tags: ndarray, labels: ndarray) -> None:
    for word in range(1, len(heads)):
        labels[word, HEAD_IS_RIGHT] = heads[word] > word
        above = word
        while above != 0:
            labels[word, DEPTH] += 1
            above = heads[above]


def decode(labels: ndarray, tags: ndarray, heads: ndarray) -> None:
    """A word's head is the nearest word on that side which is less deep. The root's depth is 0."""
    for word in range(1, len(heads)):
        side = 1 if labels[word, HEAD_IS_RIGHT] else -1
        other = word + side
        while 0 < other < len(heads) and labels[other, DEPTH] >= labels[word, DEPTH]:
            other += side
        heads[word] = other


def ranges(word: int, length: int) -> tuple:
    """The depth is from 1 to the sentence's length, and the last word has no head on its right."""
    return (1, length), (0, int(word < length))


ENCODING = arcbias.Encoding(
    "depths", trees="projective", encode=encode, decode=decode, ranges=ranges
)
