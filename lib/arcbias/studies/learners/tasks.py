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

    An error is a right head that is lost. Of all `errors`, some are the `first` moves' own, and the
    `following` ones are the others that go with the correction.
    """
    own, cost = model_of(model), pl.col("cost").cast(pl.Int64)
    before, after = (own.trace(words, corrected=each) for each in (False, True))
    firsts = before.filter(cost > 0).unique("sentence", keep="first")["cost"]
    errors, first = int(before["cost"].sum()), int(firsts.sum())
    following = errors - first - int(after["cost"].sum())
    return pl.DataFrame(
        {"sentences": len(firsts), "errors": errors, "first": first, "following": following}
    )
