"""Observed and inherent displacement distributions per bin, and the distance between them.

Both start as tables of `length`, `kind`, `displacement` and `count`. Pooled, they are arrays by
replicate, bin and displacement.
"""

import numpy as np
import polars as pl

from arcbias.bias.counts import ARC_KINDS, ArcKind, Counts
from arcbias.bias.emd import cumulative_distance
from arcbias.treebank.arcs import displacement
from arcbias.treebank.bins import BINS, LONGEST_BINNED, all_bins, binned

_WIDTH = 2 * LONGEST_BINNED + 1
_IN_BIN = np.array(
    [[length in span for length in range(LONGEST_BINNED + 1)] for span in BINS.values()]
)


def observed_counts(words: pl.DataFrame) -> pl.DataFrame:
    """Count a treebank's arcs as a random walk's are counted."""
    on_root = pl.col("head") == 0
    return words.group_by(
        length="sentence_length",
        kind=pl.when(on_root)
        .then(pl.lit(ArcKind.ROOT, ARC_KINDS))
        .otherwise(pl.lit(ArcKind.WORD, ARC_KINDS)),
        displacement=pl.col("head") - pl.col("id"),
    ).agg(count=pl.len().cast(pl.Int64))


def bin_profiles(words: pl.DataFrame, observed: pl.DataFrame) -> pl.DataFrame:
    """The `sentences` and counted `arcs` of each `bin`, and what its word-to-word arcs are like."""
    arc = pl.col("head") != 0
    shift = displacement()
    profiles = (
        binned(words, "sentence_length")
        .group_by("bin")
        .agg(
            sentences=(pl.col("id") == 1).sum(),
            mean_distance=shift.abs().mean(),
            head_final=100 * (shift > 0).mean(),
            nonprojective=100 * pl.col("is_nonprojective").filter(arc).mean(),
        )
    )
    arcs = binned(observed, "length").group_by("bin").agg(arcs=pl.col("count").sum())
    return (
        all_bins()
        .join(profiles, "bin", "left", maintain_order="left")
        .join(arcs, "bin", "left", maintain_order="left")
        .with_columns(pl.col("sentences", "arcs").fill_null(0).cast(pl.Int64))
    )


def weighted(expected: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Counts per tree, times the number of a treebank's sentences that have each length."""
    sentences = words.filter(id=1).group_by(length="sentence_length").len()
    counts = expected.join(sentences, "length", maintain_order="left")
    amounts = pl.selectors.by_name("count", "repaired", require_all=False)
    return counts.with_columns(amounts * pl.col("len")).drop("len")


def pooled(counts: pl.DataFrame, replicate: str | None = None) -> Counts:
    """Add up the lengths of each bin. `replicate` is a column that numbers independent counts."""
    counts = counts.filter(pl.col("length") <= LONGEST_BINNED)
    number = counts[replicate].to_numpy() if replicate else np.zeros(len(counts), int)
    cells = number * _WIDTH + counts["displacement"].to_numpy() + LONGEST_BINNED
    size = (number.max(initial=0) + 1) * _WIDTH
    amounts, lengths = counts["count"].to_numpy(), counts["length"].to_numpy()
    sums = [np.bincount(cells, amounts * in_bin[lengths], size) for in_bin in _IN_BIN]
    return np.array(sums, float).reshape(len(BINS), -1, _WIDTH).swapaxes(0, 1)


def distribution(counts: Counts, repaired: Counts | None = None) -> pl.DataFrame:
    """The `probability` of each `displacement` in each `bin` that has arcs.

    `repaired` is the part of that probability which a repair made, if those arcs were counted.
    """
    together = counts.sum(axis=0)
    row, column = np.nonzero(together)
    return all_bins()[row].with_columns(
        displacement=(column - LONGEST_BINNED).astype(np.int32),
        probability=together[row, column] / (totals := together.sum(axis=1)[row]),
        repaired=pl.lit(None, pl.Float64)
        if repaired is None
        else repaired.sum(axis=0)[row, column] / totals,
    )


def sampled_emd(observed: Counts, repetitions: Counts) -> pl.DataFrame:
    """Per `bin`, the mean `emd` of the repetitions from the observed arcs, and its `emd_se`.

    A repetition with no arcs in a bin has no EMD there. A bin with no EMD at all has a null.
    """
    distances = np.ma.masked_invalid(cumulative_distance(observed, repetitions))
    errors = distances.std(axis=0, ddof=1) / np.sqrt(distances.count(axis=0))
    return _emd_table(distances.mean(axis=0).filled(np.nan), errors.filled(np.nan))


def limit_emd(observed: Counts, batches: Counts) -> pl.DataFrame:
    """Per `bin`, the `emd` of the expected arcs from the observed ones, and its `emd_se`.

    The error is the jackknife's, over the batches of the expected counts: 0 if there is just one.
    """
    whole = batches.sum(axis=0)
    distances = cumulative_distance(observed, whole)[0]
    if len(batches) == 1:
        return _emd_table(distances, 0 * distances)
    all_but_one = cumulative_distance(observed, whole - batches)
    return _emd_table(distances, all_but_one.std(axis=0) * np.sqrt(len(batches) - 1))


def _emd_table(distances: Counts, errors: Counts) -> pl.DataFrame:
    return all_bins().with_columns(emd=distances, emd_se=errors).fill_nan(None)
