"""All the measures of a parse, in percent, under a scorer's conventions.

Each takes a table with gold and predicted arcs side by side. A measure over no words is null.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from arcbias.errors import unknown
from arcbias.measures.bins import LONGEST_BINNED, UNBINNED, binned
from arcbias.measures.scores import (
    RIGHT_ARC,
    RIGHT_HEAD,
    RIGHT_LABEL,
    SCORES,
    percent,
    scores_by_displacement,
    universal,
)


class Preset(NamedTuple):
    counts_punctuation: bool
    whole_labels: bool


PRESETS = {
    "ud": Preset(counts_punctuation=True, whole_labels=False),
    "malteval": Preset(counts_punctuation=True, whole_labels=True),
    "conll-x": Preset(counts_punctuation=False, whole_labels=True),
}
_ATTACHMENT = {"words": pl.len(), **SCORES}


def under_preset(words: pl.DataFrame, name: str) -> pl.DataFrame:
    """The words that a preset scores, with labels as it compares them."""
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    if not PRESETS[name].counts_punctuation:
        words = words.filter(~pl.col("form").str.contains(r"^\p{P}+$"))
    if not PRESETS[name].whole_labels:
        words = words.with_columns(universal(pl.col("deprel", "pred_deprel")))
    return words


def overall(words: pl.DataFrame) -> dict[str, Any]:
    """The measures over words and over sentences, and those of each direction of attachment."""
    sentences = words.group_by("sentence", maintain_order=True).agg(
        heads=RIGHT_HEAD.all(), arcs=RIGHT_ARC.all(), las=percent(RIGHT_ARC)
    )
    by_sentence = sentences.select(
        sentences=pl.len(),
        ucm=percent(pl.col("heads")),
        lcm=percent(pl.col("arcs")),
        macro_las=pl.col("las").mean(),
    )
    by_direction = {
        f"{direction}_{measure}": percent(RIGHT_HEAD.filter(lies_there))
        for measure, head in (("precision", "pred_head"), ("recall", "head"))
        for direction, lies_there in _directions(pl.col(head)).items()
    }
    by_word = words.select(**_ATTACHMENT, la=percent(RIGHT_LABEL), **by_direction)
    return by_word.row(0, named=True) | by_sentence.row(0, named=True)


def _directions(head: pl.Expr) -> dict[str, pl.Expr]:
    """Named after the side on which the head lies."""
    word = pl.col("id")
    return {"root": head == 0, "left": (head != 0) & (head < word), "right": head > word}


def _by_length(words: pl.DataFrame) -> pl.DataFrame:
    longer = words.filter(pl.col("sentence_length") > LONGEST_BINNED).with_columns(
        bin=pl.lit(f"{LONGEST_BINNED + 1}+")
    )
    rows = pl.concat(
        [binned(words, "sentence_length").filter(pl.col("bin") != UNBINNED), longer], how="diagonal"
    )
    return rows.group_by(length="bin", maintain_order=True).agg(**_ATTACHMENT)


def _by_depth(words: pl.DataFrame) -> pl.DataFrame:
    return words.group_by("depth").agg(**_ATTACHMENT).sort("depth")


def _by_relation(words: pl.DataFrame) -> pl.DataFrame:
    """`las` is a relation's labelled recall, and `precision` the same over those predicted."""
    gold = words.group_by(relation="deprel").agg(**_ATTACHMENT)
    predicted = words.group_by(relation="pred_deprel").agg(
        predicted=pl.len(), precision=percent(RIGHT_ARC)
    )
    both = gold.join(predicted, "relation", "full", coalesce=True)
    return both.with_columns(pl.col("words", "predicted").fill_null(0)).sort("relation")


BREAKDOWNS: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "displacement": scores_by_displacement,
    "length": _by_length,
    "depth": _by_depth,
    "relation": _by_relation,
}
