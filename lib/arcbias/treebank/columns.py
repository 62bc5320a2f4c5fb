"""Work on single columns, where a query's plan would cost more than one sentence does."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers


class Coded(NamedTuple):
    """A column of text, so that whatever follows from a value is worked out once."""

    values: list[str]
    """The distinct ones, in the order in which they first come."""
    codes: Integers
    """For each row, the place of its value."""

    def spread(self, results: Sequence[Any] | NDArray[Any], dtype: type = np.int32) -> NDArray[Any]:
        """From a result for each value, one for each row."""
        return np.asarray(results, dtype)[self.codes]


def coded(column: pl.Series) -> Coded:
    """A null counts as a value, which is None."""
    encoded = column.to_arrow().dictionary_encode("encode")
    codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(column))
    return Coded(encoded.dictionary.to_pylist(), codes.copy())


def coded_rows(words: pl.DataFrame, *names: str) -> tuple[list[tuple[str, ...]], Integers]:
    """The distinct rows of some columns of text, and the place of each word's among them."""
    columns, numbers = [coded(words[name]) for name in names], np.zeros(len(words), np.int64)
    for column in columns:
        numbers = numbers * len(column.values) + column.codes
    _, codes = coded(pl.Series(numbers))
    rows = np.empty(codes.max() + 1, np.int64)
    rows[codes] = np.arange(len(codes))
    cells = (map(each.values.__getitem__, each.codes[rows].tolist()) for each in columns)
    return list(zip(*cells, strict=True)), codes


def texts(name: str, values: Sequence[str | None], places: NDArray[Any] | None = None) -> pl.Series:
    """A column of these values or, with `places`, of the value at each of those."""
    column = pl.Series(name, values, pl.String)
    return column if places is None else column[places.astype(np.uint32)]


def known_where(is_known: Flags, column: pl.Series) -> pl.Series:
    """Null in the other rows."""
    return column.set(pl.Series(~is_known), None)  # type: ignore[arg-type]
