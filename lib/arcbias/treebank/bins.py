"""The paper's bins of sentence length."""

from typing import TypeVar

import polars as pl

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)

_BOUNDS = (
    *((shortest, shortest + 2) for shortest in range(1, 28, 3)),
    *((28, 33), (34, 39), (40, 99), (1, 99)),
)
BINS = {f"{shortest}-{longest}": range(shortest, longest + 1) for shortest, longest in _BOUNDS}
"""The last takes in all the others: it gives the unbinned figures."""
UNBINNED = "1-99"
LONGEST_BINNED = BINS[UNBINNED][-1]


def all_bins() -> pl.DataFrame:
    """A row for each `bin`, in order."""
    return pl.DataFrame({"bin": list(BINS)})


def binned(table: Frame, length: str) -> Frame:
    """Each row once for every `bin` that its sentence's length falls in."""
    lengths = pl.DataFrame(
        [(name, words) for name, span in BINS.items() for words in span],
        schema={"bin": pl.String, length: table.collect_schema()[length]},
        orient="row",
    )
    joined = lengths.lazy().join(table.lazy(), length, maintain_order="left_right")
    return joined if isinstance(table, pl.LazyFrame) else joined.collect()
