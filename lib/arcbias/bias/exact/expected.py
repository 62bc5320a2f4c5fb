"""What each recurrence gives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]


class Expected(NamedTuple):
    """Expected numbers per tree. All four are indexed from 1, and hold 0 at index 0."""

    head_left: Table
    """Arcs between words, by their distance."""
    head_right: Table
    root: Table
    """By the word's position."""
    unattached: Table


ByLength = Callable[[int], Expected]


def convolved(first: Table, second: Table, total: int) -> float:
    """The sum of `first[i] * second[j]` over all i, j ≥ 1 that add up to `total`."""
    return float(first[1:total] @ second[total - 1 : 0 : -1])


def never_within(chance: Table, length: int) -> Table:
    """For each word, that something which takes k more words with `chance[k]` never happens."""
    return 1 - np.cumsum(chance[: length + 1])[::-1]
