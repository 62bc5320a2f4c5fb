"""Arc-standard, in O(n⁴).

An *item* is a stretch of words that has become one subtree at the buffer's front, with the stack
below it untouched. Its chance depends on whether a word or the root lies below it, since only a
word permits Left.
"""

from typing import NamedTuple

import numpy as np

from arcbias.bias.exact.expected import ByLength, Expected, Table, convolved, never_within


class Items(NamedTuple):
    headed: Table
    """[m, p]: that m words become an item headed by the p-th."""
    last_arc: Table
    """[m, k]: that they do so with a last arc of distance k, in one given direction."""


class Opening(NamedTuple):
    """The walk while it can still shift."""

    on_word: Items
    on_root: Items
    bare: Table
    """That only the root is on the stack when a word first becomes the front."""

    def ending_at(self, on_word: Items, on_root: Items) -> tuple[Table, Table, Table]:
        """Sums over the items of two kinds that end at each word.

        They are the last arcs by distance, and by their head's position the items on the root and
        those on a word.
        """
        size = len(self.bare)
        arcs, rooted, stacked = np.zeros((3, size, size))
        for start in range(1, size):
            sizes, share = slice(1, size - start + 1), self.bare[start]
            arcs[start:] += share * on_root.last_arc[sizes] + (1 - share) * on_word.last_arc[sizes]
            rooted[start:, start:] += share * on_root.headed[sizes, sizes]
            stacked[start:, start:] += (1 - share) * on_word.headed[sizes, sizes]
        return arcs, rooted, stacked


def opening(longest: int) -> Opening:
    # The left part is shifted, with chance 1/3 or 1/2, and then one given arc has chance 1/3.
    on_word = items(longest, 1 / 9)
    on_root = items(longest, 1 / 6, right_parts=on_word)
    bare = np.zeros(longest + 1)
    bare[1] = 1
    to_root = on_root.headed.sum(axis=1) / 2
    for word in range(2, longest + 1):
        bare[word] = convolved(bare, to_root, word)
    return Opening(on_word, on_root, bare)


def solve(longest: int) -> ByLength:
    walk = opening(longest)
    arcs, rooted, stacked = walk.ending_at(walk.on_word, walk.on_root)
    shifted = rooted / 2 + stacked / 3
    reduced = 2 / 3 * walk.on_word.headed.sum(axis=1)

    def expected(length: int) -> Expected:
        words = slice(length + 1)
        between_words = arcs[words, words].sum(axis=0)
        unattached = never_within(reduced, length) @ shifted[words, words]
        return Expected(
            between_words, between_words, rooted[words, words].sum(axis=0) / 2, unattached
        )

    return expected


def items(
    longest: int, chance: float, left_parts: Items | None = None, right_parts: Items | None = None
) -> Items:
    """Each item joins a left part and a right part. One that is not given is of its own kind."""
    own = Items(*np.zeros((2, longest + 1, longest + 1)))
    headed, last_arc = own
    headed[1, 1] = 1
    lefts, rights = (left_parts or own).headed, (right_parts or own).headed
    for size in range(2, longest + 1):
        for split in range(1, size):
            left, right = lefts[split, 1 : split + 1], rights[size - split, 1 : size - split + 1]
            headed[size, 1 : split + 1] += chance * right.sum() * left
            headed[size, split + 1 : size + 1] += chance * left.sum() * right
            last_arc[size, 1:size] += chance * np.convolve(left[::-1], right)
    return own
