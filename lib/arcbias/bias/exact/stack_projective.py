"""Stack-projective, in O(n⁴).

Until the last word is shifted it walks as arc-standard does, with s0 as the front. From then on it
cannot shift, so each arc between words has chance 1/2, and the root's is certain.
"""

import numpy as np

from arcbias.bias.exact.arc_standard import items, opening
from arcbias.bias.exact.expected import ByLength, Expected


def solve(longest: int) -> ByLength:
    walk = opening(longest)
    on_word = items(longest, 1 / 6, left_parts=walk.on_word)
    on_root = items(longest, 1 / 4, left_parts=walk.on_root, right_parts=on_word)
    arcs, rooted, _ = walk.ending_at(walk.on_word, walk.on_root)
    last_arcs, last_rooted, _ = walk.ending_at(on_word, on_root)

    def expected(length: int) -> Expected:
        words = slice(length + 1)
        between_words = arcs[:length, words].sum(axis=0) + last_arcs[length, words]
        root = rooted[:length, words].sum(axis=0) / 2 + last_rooted[length, words]
        return Expected(between_words, between_words, root, np.zeros(length + 1))

    return expected
