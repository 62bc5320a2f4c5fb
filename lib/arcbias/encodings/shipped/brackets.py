"""The arcs that open and close at each word, in two planes (Strzyz et al. 2020).

A label has the side of the word's head, the plane of that arc, and the number of the word's
dependents on each side in each plane.
"""

import numpy as np

from arcbias._core.jit import Numbers
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.shipped.planes import planes_of

_HEAD_IS_RIGHT, _PLANE, _ON_THE_RIGHT, _ON_THE_LEFT = 0, 1, 2, 4
"""The last two are for the first plane, and the next part is for the second."""


def encode(heads: Numbers, tags: Numbers, labels: Numbers) -> None:
    planes = planes_of(heads)
    for word in range(1, len(heads)):
        head, plane = heads[word], planes[word]
        labels[word, _HEAD_IS_RIGHT], labels[word, _PLANE] = head > word, plane
        labels[head, (_ON_THE_LEFT if word < head else _ON_THE_RIGHT) + plane] += 1


def decode(labels: Numbers, tags: Numbers, heads: Numbers) -> None:
    """A word's head is the nearest word on that side with a bracket still open, or the root."""
    length = len(heads) - 1
    stack, still_open = np.zeros(length + 1, np.int64), np.zeros(length + 1, np.int64)
    for plane in range(2):
        for leftwards in range(2):
            depth, opens = 0, (_ON_THE_LEFT if leftwards else _ON_THE_RIGHT) + plane
            for place in range(1, length + 1):
                word = length + 1 - place if leftwards else place
                if labels[word, _HEAD_IS_RIGHT] == leftwards and labels[word, _PLANE] == plane:
                    if depth:
                        heads[word] = stack[depth]
                        still_open[depth] -= 1
                        depth -= still_open[depth] == 0
                    elif not leftwards:
                        heads[word] = 0
                if labels[word, opens] > 0:
                    depth += 1
                    stack[depth], still_open[depth] = word, labels[word, opens]


def ranges(word: int, length: int) -> tuple[tuple[int, int], ...]:
    after, before = (0, length - word), (0, word - 1)
    return (0, int(word < length)), (0, 1), after, after, before, before


def permits(label: Numbers, word: int, length: int) -> bool:
    """A word has no more dependents on a side than there are words."""
    after = label[_ON_THE_RIGHT] + label[_ON_THE_RIGHT + 1]
    before = label[_ON_THE_LEFT] + label[_ON_THE_LEFT + 1]
    return bool(before < word and after <= length - word)


BRACKETS = Encoding(
    "brackets", trees="2-planar", encode=encode, decode=decode, ranges=ranges, permits=permits
)
