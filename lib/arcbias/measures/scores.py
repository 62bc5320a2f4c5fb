"""Attachment scores, in percent, of a table with gold and predicted arcs side by side.

Punctuation counts. `SCORES` compares the labels as they are given, so a preset has to come first.
"""

import polars as pl

from arcbias.measures.bins import all_bins, binned
from arcbias.treebank.arcs import displacement

RIGHT_HEAD = pl.col("pred_head") == pl.col("head")
RIGHT_LABEL = pl.col("pred_deprel") == pl.col("deprel")
RIGHT_ARC = RIGHT_HEAD & RIGHT_LABEL


def percent(holds: pl.Expr) -> pl.Expr:
    """The share of rows for which something holds: null if there are none."""
    return 100 * holds.mean()


SCORES = {"uas": percent(RIGHT_HEAD), "las": percent(RIGHT_ARC)}


def universal(label: pl.Expr) -> pl.Expr:
    """A relation without its subtype, as UD's scorer compares it: `nmod` for `nmod:poss`."""
    return label.str.replace(":.*", "")


FULL_LABELS = "las_full_labels"
BOTH_LAS = {
    "las": percent(RIGHT_HEAD & (universal(pl.col("pred_deprel")) == universal(pl.col("deprel")))),
    FULL_LABELS: SCORES["las"],
}


def attachment_scores(words: pl.DataFrame) -> pl.DataFrame:
    """One row: `uas`, UD's `las`, and `las_full_labels`."""
    return words.select(**SCORES | BOTH_LAS)


def scores_by_bin(words: pl.DataFrame) -> pl.DataFrame:
    """The `attachment_scores` of each `bin`: null where it has no sentences."""
    scores = binned(words, "sentence_length").group_by("bin").agg(**SCORES | BOTH_LAS)
    return all_bins().join(scores, "bin", "left", maintain_order="left")


def scores_by_displacement(words: pl.DataFrame) -> pl.DataFrame:
    """Unlabelled `precision` and `recall` of the word-to-word arcs of each `displacement`.

    Precision is null where none was `predicted`, and recall where there is none in the `gold`.
    """
    gold = words.group_by(displacement=displacement()).agg(gold=pl.len(), correct=RIGHT_HEAD.sum())
    predicted = words.group_by(displacement=displacement("pred_head")).len("predicted")
    return (
        gold.join(predicted, "displacement", "full", coalesce=True)
        .drop_nulls("displacement")
        .with_columns(pl.col("gold", "correct", "predicted").fill_null(0).cast(pl.Int64))
        .with_columns(precision=_share_of("predicted"), recall=_share_of("gold"))
        .sort("displacement")
    )


def delta_uas(*peers: str) -> pl.Expr:
    """δUAS: a row's UAS minus the mean of the rows that agree with it in the given columns."""
    return pl.col("uas") - pl.col("uas").mean().over(peers)


def _share_of(total: str) -> pl.Expr:
    return pl.when(pl.col(total) > 0).then(100 * pl.col("correct") / pl.col(total))
