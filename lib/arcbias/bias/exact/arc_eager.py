"""Arc-eager, in O(n²). Every word is pushed, with a head or without, each half of the time."""

import numpy as np

from arcbias.bias.exact.expected import ByLength, Expected, convolved, never_within


def solve(longest: int) -> ByLength:
    # That a word is popped while the word k places on is the front. It equals that of an arc to it.
    popped = np.zeros(longest + 1)
    # That the root is on top while word k is the front.
    root_on_top = np.zeros(longest + 1)
    popped[1], root_on_top[1] = 1 / 3, 1
    for k in range(2, longest + 1):
        popped[k] = 2 / 3 * convolved(popped, popped, k)
        root_on_top[k] = convolved(root_on_top, popped, k)

    def expected(length: int) -> Expected:
        positions = np.arange(length + 1)
        head_left = (length - positions) * popped[: length + 1]
        unattached = (positions > 0) * never_within(popped, length) / 2
        return Expected(head_left, head_left / 2, root_on_top[: length + 1] / 2, unattached)

    return expected
