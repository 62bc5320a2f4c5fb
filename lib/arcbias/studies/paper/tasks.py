"""The task that scores a treebank's parses. No table here holds the treebank's name."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from arcbias._core.seeds import generator_for
from arcbias.engine.distributions import labelled
from arcbias.engine.parsing import beside_gold
from arcbias.evaluation.alignment import ELSEWHERE
from arcbias.evaluation.profiles import scores_by_displacement
from arcbias.evaluation.scores import attachment_scores
from arcbias.evaluation.tallies import IS_GOLD
from arcbias.runtime.tasks import Task
from arcbias.statistics.noise import standard_errors
from arcbias.treebank.bins import all_bins, binned


def score(
    gold: pl.DataFrame,
    parses: Mapping[str, Sequence[Task]],
    groups: Sequence[Sequence[str]],
    seed: Sequence[object],
) -> dict[str, pl.DataFrame]:
    """Each algorithm has a parse for each seed. Its scores are of all of them together."""
    parsed = {name: [beside_gold(gold, task) for task in own] for name, own in parses.items()}
    of_gold_words = pl.col("pred_head").filter(IS_GOLD).fill_null(ELSEWHERE)
    heads = {
        name: [both.select(of_gold_words).to_series() for both in own]
        for name, own in parsed.items()
    }
    errors = standard_errors(gold, heads, groups, generator_for(*seed))

    def measured(measure: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(
            labelled(measure(pl.concat(own)), algorithm=name) for name, own in parsed.items()
        )

    def with_errors(scores: pl.DataFrame) -> pl.DataFrame:
        return scores.join(
            errors, ["bin", "algorithm"], "left", nulls_equal=True, maintain_order="left"
        )

    return {
        "scores": with_errors(
            measured(attachment_scores).with_columns(bin=pl.lit(None, pl.String))
        ),
        "bin_scores": with_errors(measured(scores_by_bin)),
        "displacement_scores": measured(scores_by_displacement),
        "seed_scores": pl.concat(
            labelled(attachment_scores(both), algorithm=name).with_columns(repetition=number)
            for name, own in parsed.items()
            for number, both in enumerate(own)
        ),
    }


def scores_by_bin(words: pl.DataFrame) -> pl.DataFrame:
    """The `attachment_scores` of each `bin`: null where it has no sentences."""
    scores = attachment_scores(binned(words, "sentence_length"), ["bin"])
    return all_bins().join(scores, "bin", "left", maintain_order="left")
