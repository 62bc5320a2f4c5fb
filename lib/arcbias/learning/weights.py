"""The weights of a linear model, whichever learner found them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import step

FeatureKeys = NDArray[np.uint64]
Floats = NDArray[np.float32]
Rows = NDArray[np.uint32]

CACHE_LINE = 64
MOST_CLASSES = 5000
"""Of a parser, these are its moves with their labels and the marks of pseudo-projective parsing."""


class SparseWeights(NamedTuple):
    """The weights that are not zero, feature by feature. `columns` has the class of each."""

    keys: FeatureKeys
    weights_per_row: NDArray[np.uint16]
    columns: NDArray[np.uint16]
    weights: Floats

    @classmethod
    def of(cls, keys: FeatureKeys, matrix: Floats) -> Self:
        rows, columns = np.divmod(np.flatnonzero(matrix), matrix.shape[1])
        sizes = np.bincount(rows, minlength=len(keys)).astype(np.uint16)
        return cls(
            keys[sizes > 0], sizes[sizes > 0], columns.astype(np.uint16), matrix[rows, columns]
        )

    @classmethod
    def checked(cls, arrays: Mapping[str, Any], classes: int) -> Self:
        """The kernels check no bounds, so whatever they will index by is checked here."""
        kinds = np.uint64, np.uint16, np.uint16, np.float32
        own = cls(
            *(
                arrays[name].astype(kind).ravel()
                for name, kind in zip(cls._fields, kinds, strict=True)
            )
        )
        sizes = {int(own.weights_per_row.sum(dtype=np.int64)), len(own.columns), len(own.weights)}
        if len(own.keys) != len(own.weights_per_row) or len(sizes) > 1:
            raise ValueError("the weights do not fit their features")
        if (own.columns >= classes).any() or not (np.abs(own.weights) < 1e15).all():
            raise ValueError("a weight is out of range")
        return own

    def matrix(self, classes: int) -> Floats:
        matrix = np.zeros((len(self.keys), classes), np.float32)
        matrix[np.repeat(np.arange(len(self.keys)), self.weights_per_row), self.columns] = (
            self.weights
        )
        return matrix


def aligned(rows: int, width: int) -> Floats:
    """Zeros that start on a cache line."""
    memory = np.zeros(rows * width + CACHE_LINE // 4, np.float32)
    return memory[-memory.ctypes.data % CACHE_LINE // 4 :][: rows * width].reshape(rows, width)


@step
def add_rows(matrix: Floats, rows: Rows, scores: Floats) -> None:
    """Four at a time spares most of the writes to `scores`."""
    count = len(rows)
    for index in range(0, count - 3, 4):
        a, b, c, d = rows[index], rows[index + 1], rows[index + 2], rows[index + 3]
        for column in range(len(scores)):
            scores[column] += (matrix[a, column] + matrix[b, column]) + (
                matrix[c, column] + matrix[d, column]
            )
    for index in range(count & ~3, count):
        for column in range(len(scores)):
            scores[column] += matrix[rows[index], column]
