"""An *analysis* is a UPOS with a whole FEATS. A tagger chooses among those that it has seen.

An analysis scores the sum of its *parts*, such as NOUN and Case=Acc, so a rare one learns from the
common ones.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers
from arcbias.learning.weights import MOST_CLASSES

PREDICTED = ("upos", "feats")
_MOST_ANALYSES = 20_000


class Analyses(NamedTuple):
    table: pl.DataFrame
    """The `upos` and `feats` of each."""
    parts: Integers
    """A row for each, with its UPOS first. Parts count from 1, and 0 pads a row."""

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        table, numbers = words.select(PREDICTED).unique(maintain_order=True), dict[str, int]()
        rows = [
            [
                numbers.setdefault(part, len(numbers) + 1)
                for part in dict.fromkeys((f"\t{upos}", *feats.split("|")))
            ]
            for upos, feats in table.iter_rows()
        ]
        if len(numbers) > MOST_CLASSES or len(rows) > _MOST_ANALYSES:
            raise ArcbiasError(
                f"UPOS and FEATS have {len(numbers):,} parts in {len(rows):,} combinations;"
                f" a tagger's limits are {MOST_CLASSES:,} and {_MOST_ANALYSES:,}"
            )
        width = max(map(len, rows))
        return cls(table, np.array([row + [0] * (width - len(row)) for row in rows], np.int32))

    @classmethod
    def from_json(cls, columns: Mapping[str, Sequence[str]]) -> Self:
        return cls.of(pl.DataFrame({name: list(map(str, columns[name])) for name in PREDICTED}))

    def to_json(self) -> dict[str, list[str]]:
        return self.table.to_dict(as_series=False)

    @property
    def part_count(self) -> int:
        return int(self.parts.max())

    def numbers_of(self, words: pl.DataFrame) -> Integers:
        """Which of them each word has: -1 for one that is not among them."""
        found = words.select(PREDICTED).join(
            self.table.with_row_index(), PREDICTED, "left", maintain_order="left"
        )
        return found["index"].cast(pl.Int32).fill_null(-1).to_numpy(writable=True)
