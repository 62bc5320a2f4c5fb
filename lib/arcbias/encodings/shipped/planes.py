"""Deal a tree's arcs out to two planes, so that within a plane a stack can match their ends.

Arcs that point left have another stack than those that point right. So two arcs need different
planes only if they cross and point the same way.
"""

import numpy as np

from arcbias._core.jit import Numbers


def planes_of(heads: Numbers) -> Numbers:
    """For each word, 0 or 1. An arc gets the first plane unless an earlier choice forbids that."""
    planes = np.full(len(heads), -1)
    for first in range(1, len(heads)):
        if planes[first] >= 0:
            continue
        planes[first], waiting = 0, [first]
        while waiting:
            word = waiting.pop()
            for other in range(first + 1, len(heads)):
                if planes[other] < 0 and _are_at_odds(heads[word], word, heads[other], other):
                    planes[other] = 1 - planes[word]
                    waiting.append(other)
    return planes


def _are_at_odds(head: int, word: int, other_head: int, other: int) -> bool:
    if word > other:
        head, word, other_head, other = other_head, other, head, word
    return head < other_head < word < other or word < other < head < other_head
