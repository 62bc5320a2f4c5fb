"""Cut arc tables into pieces of whole sentences, so that the work on each takes little memory."""

from collections.abc import Iterable, Iterator

import polars as pl

PIECE = 500_000
"""In words."""


def whole_sentences(tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A sentence may go on from one table to the next."""
    held = None
    for batch in (batch for table in tables for batch in table.iter_slices(PIECE)):
        if held is not None:
            if last := max((held["id"] == 1).arg_true().tail(1), default=0):
                yield held[:last]
            batch = pl.concat([held[last:], batch])
        held = batch
    if held is not None:
        yield held
