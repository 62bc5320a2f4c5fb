"""Scores of groups of words. Each function takes gold and predicted arcs side by side."""

from collections.abc import Callable

import polars as pl

from arcbias.evaluation.tallies import ATTACHMENT, RIGHT_HEAD, tally
from arcbias.treebank.arcs import displacement
from arcbias.treebank.bins import LONGEST_BINNED, UNBINNED, binned

_SCORES = {"words": pl.len(), **ATTACHMENT}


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


def _share_of(total: str) -> pl.Expr:
    return pl.when(pl.col(total) > 0).then(100 * pl.col("correct") / pl.col(total))


def _by_length(words: pl.DataFrame) -> pl.DataFrame:
    longer = words.filter(pl.col("sentence_length") > LONGEST_BINNED).with_columns(
        bin=pl.lit(f"{LONGEST_BINNED + 1}+")
    )
    rows = pl.concat(
        [binned(words, "sentence_length").filter(pl.col("bin") != UNBINNED), longer], how="diagonal"
    )
    return tally(rows, "word").group_by(length="bin", maintain_order=True).agg(**_SCORES)


def _by_depth(words: pl.DataFrame) -> pl.DataFrame:
    return tally(words, "word").group_by("depth").agg(**_SCORES).sort("depth")


def _by_relation(words: pl.DataFrame) -> pl.DataFrame:
    """`las` is a relation's labelled recall, and `precision` the same over those predicted."""
    counts = tally(words, "word")
    gold = counts.group_by(relation="deprel").agg(**_SCORES)
    predicted = counts.group_by(relation="pred_deprel").agg(
        predicted=pl.len(), precision=ATTACHMENT["las"]
    )
    both = gold.join(predicted, "relation", "full", coalesce=True)
    return both.with_columns(pl.col("words", "predicted").fill_null(0)).sort("relation")


BREAKDOWNS: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "displacement": scores_by_displacement,
    "length": _by_length,
    "depth": _by_depth,
    "relation": _by_relation,
}
