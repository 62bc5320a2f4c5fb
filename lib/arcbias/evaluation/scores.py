"""The scores of one parse."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.evaluation.alignment import ANNOTATION
from arcbias.evaluation.metrics import Counts, count_metrics, metrics_table
from arcbias.evaluation.profiles import confusions, factor_named, profile, profile_moments
from arcbias.evaluation.tallies import (
    ATTACHMENT,
    MEASURES,
    RIGHT_ARC,
    RIGHT_HEAD,
    ROOT_MEASURES,
    f1,
    percent,
    tally,
    under_preset,
)
from arcbias.treebank.bins import Frame
from arcbias.treebank.checked import with_own_columns

FULL_LABELS = "las_full_labels"
_SHOWN = (
    *("sentence", "sent_id", "id", "head", *ANNOTATION, "pred_head"),
    *(f"pred_{name}" for name in ANNOTATION),
    *("parse_sentence", "parse_id", "parse_head"),
)


class Scores:
    """How well a parse agrees with the gold trees. Every score is a percentage.

    Where the parse has other words than the gold file, a score is the F1 of precision and recall.
    """

    uas: float
    """The share of words with the right head: the unlabelled attachment score."""
    las: float
    """The share of words with the right head and label: the labelled attachment score."""

    def __init__(
        self, aligned: pl.DataFrame, preset: str = "ud", gold: pl.DataFrame | None = None
    ) -> None:
        self._aligned, self._preset, self._gold = aligned, preset, gold
        self.scored = under_preset(aligned, preset)
        self._words = self.scored["id"].count()
        if not self._words:
            raise ArcbiasError(f"no word is left to score under the preset {preset}")
        self.uas, self.las = tally(self.scored, "word").select(**ATTACHMENT).row(0)

    def __repr__(self) -> str:
        return f"Scores(uas={self.uas:.2f}, las={self.las:.2f}, words={self._words})"

    @cached_property
    def counts(self) -> dict[str, Counts]:
        return count_metrics(self._aligned, self._preset)

    @property
    def metrics(self) -> pl.DataFrame:
        """The official metrics, from Tokens to BLEX; and ELAS and EULAS if both have graphs.

        Each `metric` has the numbers of items that are `correct`, `gold` and `predicted`, and from
        those its `precision`, `recall` and `f1`.
        """
        return metrics_table(self.counts)

    @property
    def alignment(self) -> pl.DataFrame:
        """The gold words beside the parse's. A word with no partner has a row to itself.

        The parse's columns start with `pred_`, and `right_las` and its like say what is right under
        each metric. docs/reference/scores.md describes them all. The gold table's sentence numbers
        are kept, and so are any columns of your own.
        """
        verdicts = {f"right_{name.lower()}": each.is_right for name, each in self.counts.items()}
        shown = self._aligned.select(*_SHOWN, **verdicts)
        if self._gold is None:
            return shown
        # The alignment numbers the sentences anew where the gold table uses a number twice.
        inner = shown.filter(id=1)["sentence"]
        shown = shown.with_columns(
            pl.col("sentence").replace_strict(inner, self._gold.filter(id=1)["sentence"])
        )
        is_gold = pl.col("id").is_not_null()
        rows = shown.select(pl.when(is_gold).then(is_gold.cum_sum() - 1)).to_series()
        return with_own_columns(shown, self._gold, rows)

    def by(self, factor: str) -> pl.DataFrame:
        """An error profile: each bin's labelled `precision`, `recall` and `f1`, with intervals.

        `factor` is `sentence_length`, `arc_length`, `displacement`, `depth`, `siblings`,
        `nonprojectivity`, `relation` or `tag`.
        """
        name = factor_named(factor)
        rows = profile(profile_moments([self.scored], [name]), [""])
        return rows.drop("factor", "system").rename({"bin": name})

    @property
    def confusions(self) -> pl.DataFrame:
        """The number of `words` for each `gold` and `predicted` relation, commonest mistakes first.

        `right_head` counts those among them whose head is right.
        """
        return confusions(self.scored)

    def to_dict(self) -> dict[str, Any]:
        """Every measure, under the key that `arcbias score --json` gives it."""
        by_side = {
            f"{side}_{measure}": percent(RIGHT_HEAD.filter(lies_there))
            for measure, file in (("precision", "pred_"), ("recall", ""))
            for side, lies_there in {
                "left": pl.col(f"{file}displacement") < 0,
                "right": pl.col(f"{file}displacement") > 0,
            }.items()
        }
        overall = tally(self.scored).select(
            pl.sum("words"), sentences=(pl.col("words") > 0).sum(), **MEASURES, **ROOT_MEASURES
        )
        metrics = {row.pop("metric"): row for row in self.metrics.to_dicts()}
        return overall.hstack(self.scored.select(**by_side)).row(0, named=True) | {
            "metrics": metrics
        }


def attachment_scores(words: Frame, by: Sequence[str] = ()) -> Frame:
    """`uas`, UD's `las` and `las_full_labels`: in one row, or in one for each value of `by`."""
    counts = tally(under_preset(words.with_columns(whole=RIGHT_ARC), "ud"), "word")
    scores = {**ATTACHMENT, FULL_LABELS: f1("whole")}
    return counts.group_by(by).agg(**scores) if by else counts.select(**scores)


def delta_uas(*peers: str) -> pl.Expr:
    """δUAS: a row's UAS minus the mean of the rows that agree with it in the given columns."""
    return pl.col("uas") - pl.col("uas").mean().over(peers)
