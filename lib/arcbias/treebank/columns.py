"""Work on single columns, where a query's plan would cost more than one sentence does."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers

_FEW_ROWS = 1000
"""For fewer, Python is done before Arrow has started."""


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
    if len(column) < _FEW_ROWS:
        places: dict[str, int] = {}
        own = [places.setdefault(each, len(places)) for each in column.to_list()]
        return Coded(list(places), np.array(own, np.int32))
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
    if places is not None and len(places) < _FEW_ROWS:
        values, places = [values[each] for each in places.tolist()], None
    column = pl.Series(name, values, pl.String)
    return column if places is None else column[places.astype(np.uint32)]


def with_series(words: pl.DataFrame, columns: Iterable[pl.Series]) -> pl.DataFrame:
    """As `with_columns`."""
    own, places = words.clone(), {name: place for place, name in enumerate(words.columns)}
    for column in columns:
        if column.name in places:
            own.replace_column(places[column.name], column)
        else:
            own.hstack([column], in_place=True)
    return own


def known_where(is_known: Flags, column: pl.Series) -> pl.Series:
    """Null in the other rows."""
    return column.zip_with(pl.Series(is_known), _nothing(column.dtype))


@cache
def _nothing(dtype: pl.DataType) -> pl.Series:
    return pl.Series([None], dtype=dtype)
