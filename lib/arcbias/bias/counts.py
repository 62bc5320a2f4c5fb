"""Counts of arcs, as an array by length, kind and displacement, and as a table."""

from enum import StrEnum

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray


class ArcKind(StrEnum):
    WORD = "word"
    ROOT = "root"
    UNATTACHED = "unattached"


ARC_KINDS = pl.Enum(ArcKind)
WORD_ARC, ROOT_ARC, UNATTACHED = range(len(ArcKind))

Counts = NDArray[np.float64]


def no_counts(lengths: int, longest: int) -> Counts:
    """Displacement 0 is in the middle of the last axis, at index `longest`."""
    return np.zeros((lengths, len(ArcKind), 2 * longest + 1))


def count_table(counts: NDArray[np.number], lengths: ArrayLike) -> pl.DataFrame:
    """The `count` of each `length`, `kind` and `displacement` that has any."""
    row, kind, column = np.nonzero(counts)
    return pl.DataFrame(
        {
            "length": np.asarray(lengths, np.int32)[row],
            "kind": pl.Series(list(ArcKind), dtype=ARC_KINDS).gather(kind),
            "displacement": (column - counts.shape[2] // 2).astype(np.int32),
            "count": counts[row, kind, column],
        }
    )
