"""The tasks that count where each parser's wrong arcs lie, and how many follow from a first."""

from collections.abc import Mapping, Sequence

import polars as pl

from arcbias.engine.distributions import labelled
from arcbias.engine.parsing import beside_gold, model_of
from arcbias.runtime.tasks import Task
from arcbias.treebank.bins import LONGEST_BINNED


def count_wrong_arcs(gold: pl.DataFrame, parses: Mapping[str, Sequence[Task]]) -> pl.DataFrame:
    """By `algorithm` and `displacement`: the `wrong` arcs between words, under all seeds.

    They are those of the sentences that the inherent distributions cover.
    """
    return pl.concat(
        labelled(
            pl.concat(beside_gold(gold, task) for task in own)
            .filter(
                pl.col("pred_head") > 0,
                pl.col("pred_head") != pl.col("head"),
                pl.col("sentence_length") <= LONGEST_BINNED,
            )
            .group_by(displacement=(pl.col("pred_head") - pl.col("id")).cast(pl.Int32))
            .agg(wrong=pl.len().cast(pl.Int64))
            .sort("displacement"),
            algorithm=name,
        )
        for name, own in parses.items()
    )


def count_following_errors(words: pl.DataFrame, model: Task) -> pl.DataFrame:
    """Parse again with each sentence's first costly move corrected (Lê & Fokkens 2017).

    In the `sentences` that have such a move, `errors` are the wrong heads. Of those, some are
    `gone` after the correction. The `following` ones are those beyond the move's own cost, and
    `new` ones were right before.
    """
    own, keys = model_of(model), ["sentence", "id"]
    before, after = (own.trace(words, corrected=each) for each in (False, True))
    firsts = before.filter(pl.col("cost") > 0).unique("sentence", keep="first")["sentence", "cost"]
    words = words.join(firsts, "sentence")
    for name, trace in {"before": before, "after": after}.items():
        arcs = trace.select("sentence", "final_head", id="dependent")
        is_right = pl.col("final_head").fill_null(0) == pl.col("head")
        words = words.join(arcs, keys, "left").with_columns(is_right.alias(name)).drop("final_head")
    was_right, is_right = pl.col("before"), pl.col("after")
    gone = (is_right & ~was_right).sum().cast(pl.Int64)
    counts = words.group_by("sentence").agg(
        sentences=1,
        errors=(~was_right).sum(),
        gone=gone,
        following=(gone - pl.first("cost")).clip(0),
        new=(was_right & ~is_right).sum(),
    )
    return counts.drop("sentence").sum()
