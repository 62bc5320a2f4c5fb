"""The points of the correlations."""

from collections.abc import Callable

import polars as pl

from arcbias.bias.reading import Reading


def points(
    emd: pl.DataFrame, table: Callable[[str], pl.DataFrame], reading: Reading
) -> pl.DataFrame:
    """The EMD of each `treebank`, `bin` and `algorithm`, and the UAS that it is set against."""
    scores, keys = table("scores"), ["treebank", "algorithm"]
    if reading.uas == "bin":
        scores, keys = table("bin_scores"), [*keys, "bin"]
    scores = scores.select(*keys, "uas", "delta_uas", "delta_uas_se")
    emd = emd.select("treebank", "bin", "algorithm", "emd", "emd_se")
    return emd.join(scores, keys, "left", maintain_order="left")


def with_clusters(rows: pl.DataFrame, treebanks: pl.DataFrame) -> pl.DataFrame:
    """With each treebank's `cluster` and `family`. An unlisted language is a family of its own."""
    lineages = treebanks.select("treebank", "cluster", pl.coalesce("family", "language"))
    return rows.join(lineages, "treebank", "left", maintain_order="left")
