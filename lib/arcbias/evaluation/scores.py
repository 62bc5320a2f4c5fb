"""The scores of one parse."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError, unknown
from arcbias.evaluation.breakdowns import BREAKDOWNS
from arcbias.evaluation.tallies import (
    ATTACHMENT,
    MEASURES,
    RIGHT_ARC,
    RIGHT_HEAD,
    ROOT_MEASURES,
    percent,
    ratio,
    tally,
    under_preset,
)
from arcbias.treebank.bins import Frame

FULL_LABELS = "las_full_labels"
_METRICS = {"UAS": "heads", "LAS": "arcs"}


class Scores:
    """How well a parse agrees with the gold trees. Every score is a percentage."""

    uas: float
    """The share of words with the right head: the unlabelled attachment score."""
    las: float
    """The share of words with the right head and label: the labelled attachment score."""
    words: pl.DataFrame
    """The gold arc table of the words that count, with `pred_head` and `pred_deprel` beside it."""

    def __init__(self, words: pl.DataFrame, preset: str = "ud") -> None:
        self.words = under_preset(words, preset)
        if self.words.is_empty():
            raise ArcbiasError(f"no word is left to score under the preset {preset}")
        self._tally = tally(self.words)
        self.uas, self.las = self._tally.select(**ATTACHMENT).row(0)

    def __repr__(self) -> str:
        return f"Scores(uas={self.uas:.2f}, las={self.las:.2f}, words={len(self.words)})"

    @property
    def metrics(self) -> pl.DataFrame:
        """For each `metric`, the words that are `correct`, `gold` and `predicted`, and from those
        its `precision`, `recall` and `f1`.
        """
        return pl.concat(
            self._tally.select(
                metric=pl.lit(name),
                correct=pl.sum(column),
                **dict.fromkeys(("gold", "predicted"), pl.sum("words")),
                **dict.fromkeys(("precision", "recall", "f1"), ratio(column, "words")),
            )
            for name, column in _METRICS.items()
        )

    def by(self, breakdown: str) -> pl.DataFrame:
        """The scores for each `displacement`, sentence `length`, `depth` or `relation`."""
        if breakdown not in BREAKDOWNS:
            raise unknown("breakdown", breakdown, BREAKDOWNS)
        return BREAKDOWNS[breakdown](self.words)

    def to_dict(self) -> dict[str, Any]:
        """Every measure, under the key that `arcbias score --json` gives it."""
        word = pl.col("id")
        by_side = {
            f"{side}_{measure}": percent(RIGHT_HEAD.filter(lies_there))
            for measure, head in (("precision", pl.col("pred_head")), ("recall", pl.col("head")))
            for side, lies_there in {
                "left": (head != 0) & (head < word),
                "right": head > word,
            }.items()
        }
        overall = self._tally.select(
            pl.sum("words"), sentences=pl.len(), **MEASURES, **ROOT_MEASURES
        )
        return overall.hstack(self.words.select(**by_side)).row(0, named=True)


def attachment_scores(words: Frame, by: Sequence[str] = ()) -> Frame:
    """`uas`, UD's `las` and `las_full_labels`: in one row, or in one for each value of `by`."""
    counts = tally(under_preset(words.with_columns(whole=RIGHT_ARC), "ud"), "word")
    scores = {**ATTACHMENT, FULL_LABELS: ratio("whole", "words")}
    return counts.group_by(by).agg(**scores) if by else counts.select(**scores)


def delta_uas(*peers: str) -> pl.Expr:
    """δUAS: a row's UAS minus the mean of the rows that agree with it in the given columns."""
    return pl.col("uas") - pl.col("uas").mean().over(peers)
