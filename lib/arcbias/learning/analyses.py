"""An *analysis* is a UPOS with a whole FEATS. A tagger chooses among those that it has seen.

An analysis scores the sum of its *parts*, such as NOUN and Case=Acc, so a rare one learns from the
common ones.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers
from arcbias.learning.sequence import ANY, Allowed
from arcbias.learning.weights import MOST_CLASSES
from arcbias.treebank.columns import coded

PREDICTED = ("upos", "feats")
GIVEN_TAGS = ("given_upos", "given_feats", "given_xpos")
"""The columns with the cells that are to stay, which are null elsewhere."""
_MOST_ANALYSES = 20_000


class Analyses(NamedTuple):
    table: pl.DataFrame
    """The `upos` and `feats` of each, and the `xpos` that it was seen with, between tabs."""
    parts: Integers
    """A row for each, with its UPOS first. Parts count from 1, and 0 pads a row."""

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        seen = (pl.col("xpos") if "xpos" in words else pl.lit("")).alias("xpos")
        tags = words.select(*PREDICTED, seen).unique(maintain_order=True)
        table = tags.group_by(PREDICTED, maintain_order=True).agg(pl.col("xpos").str.join("\t"))
        numbers: dict[str, int] = {}
        rows = [
            [
                numbers.setdefault(part, len(numbers) + 1)
                for part in dict.fromkeys((f"\t{upos}", *feats.split("|")))
            ]
            for upos, feats, _ in table.iter_rows()
        ]
        if len(numbers) > MOST_CLASSES or len(rows) > _MOST_ANALYSES:
            raise ArcbiasError(
                f"UPOS and FEATS have {len(numbers):,} parts in {len(rows):,} combinations;"
                f" a tagger's limits are {MOST_CLASSES:,} and {_MOST_ANALYSES:,}"
            )
        width = max(map(len, rows))
        return cls(table, np.array([row + [0] * (width - len(row)) for row in rows], np.int32))

    @classmethod
    def from_json(cls, columns: Mapping[str, Any]) -> Self:
        names = *PREDICTED, *columns.keys() & {"xpos"}
        return cls.of(pl.DataFrame({name: list(map(str, columns[name])) for name in names}))

    def to_json(self) -> dict[str, list[str]]:
        return self.table.to_dict(as_series=False)

    @property
    def part_count(self) -> int:
        return int(self.parts.max())

    def columns(self, numbers: Integers) -> list[pl.Series]:
        rows = pl.Series(numbers.astype(np.uint32))
        return [self.table[name][rows] for name in PREDICTED]

    def allowed(self, words: pl.DataFrame) -> Allowed:
        """Those that fit each word's given tags. A tag that none would fit is passed over."""
        if not (names := [name for name in GIVEN_TAGS if name in words]):
            return ANY
        cells = coded(
            words.select(pl.concat_str(pl.col(names).fill_null(""), separator="\t")).to_series()
        )
        having: dict[tuple[str, str], list[int]] = {}
        for number, row in enumerate(self.table.iter_rows()):
            for name, tags in zip(GIVEN_TAGS, row, strict=True):
                for tag in filter(None, tags.split("\t")):
                    having.setdefault((name, tag), []).append(number)
        fit = np.ones((len(cells.values), len(self.table)), bool)
        for own, tags in zip(fit, cells.values, strict=True):
            for tag in zip(names, tags.split("\t"), strict=True):
                if left := [number for number in having.get(tag, ()) if own[number]]:
                    own[:], own[left] = False, True
        return Allowed(fit, cells.codes)

    def numbers_of(self, words: pl.DataFrame) -> Integers:
        """Which of them each word has: -1 for one that is not among them."""
        found = words.select(PREDICTED).join(
            self.table.with_row_index(), PREDICTED, "left", maintain_order="left"
        )
        return found["index"].cast(pl.Int32).fill_null(-1).to_numpy(writable=True)
