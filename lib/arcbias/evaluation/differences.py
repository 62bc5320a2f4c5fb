"""The test of the difference between two parses. `score`, `evaluate` and `optimize` all give it."""

import polars as pl

from arcbias.evaluation.intervals import Moments, in_percent
from arcbias.evaluation.tallies import tally

_RIGHT = {"uas": "heads", "las": "arcs"}


def attachment_differences(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    """For `uas` and `las`: the `difference`, from `low` to `high`, and its `p`.

    The parses are beside the same gold words, and under a preset.
    """
    counts = pl.concat(
        tally(parse).select(
            "sentence",
            measure=pl.lit(measure),
            parser=number,
            gold="words",
            predicted="predicted",
            gold_correct=right,
            predicted_correct=right,
        )
        for measure, right in _RIGHT.items()
        for number, parse in enumerate((first, second))
    )
    moments = Moments.of(counts, ["measure"], 2)
    test = in_percent(moments.estimate("f1").differences([0], [1]))
    return moments.bins.with_columns(
        pl.Series(name, each.ravel()).fill_nan(None) for name, each in test.items()
    )


def p_as_text(p: float | None) -> str | None:
    return None if p is None else "< 0.0001" if p < 1e-4 else f"{p:.4f}"
