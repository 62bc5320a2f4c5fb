"""The task that counts where each parser's wrong arcs lie."""

from collections.abc import Mapping, Sequence

import polars as pl

from arcbias.engine.distributions import labelled
from arcbias.engine.parsing import beside_gold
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
