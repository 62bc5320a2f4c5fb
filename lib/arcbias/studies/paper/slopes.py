"""The table `slopes`: the test that counts related treebanks as one, in every bin."""

from collections.abc import Sequence

import polars as pl

from arcbias.statistics.resampling import holm
from arcbias.statistics.slopes import SLOPE_SCHEMA, clustered, slope_of
from arcbias.treebank.bins import BINS, UNBINNED

TESTED_BIN = "10-12"
"""The one in which the paper's effect is strongest."""


def slopes_by_bin(points: pl.DataFrame, algorithms: Sequence[str], seed: int) -> pl.DataFrame:
    """`p_holm` corrects `p` over the bins. The rows that are `without` a family are of one bin."""
    cases: list[tuple[str, str | None]] = [(name, None) for name in BINS]
    cases += [(TESTED_BIN, family) for family in sorted({*points["family"]})]
    rows = []
    for name, family in cases:
        kept = points.filter(pl.col("family").ne_missing(family), bin=name)
        rows.append((name, family, *slope_of(clustered(kept, algorithms), seed)))
    table = pl.DataFrame(rows, {"bin": str, "without": str, **SLOPE_SCHEMA}, orient="row")
    is_counted = (pl.col("bin") != UNBINNED) & pl.col("without").is_null()
    corrected = holm(table.select(pl.when(is_counted).then("p")).to_series())
    return table.with_columns(p_holm=pl.Series(corrected, nan_to_null=True))
