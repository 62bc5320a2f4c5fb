"""The trees by which a learner chooses its best epoch."""

from collections.abc import Callable
from typing import NamedTuple, Self

import polars as pl

from arcbias._core.errors import counted
from arcbias.evaluation.scores import attachment_scores
from arcbias.parsers.roots import Roots, with_single_roots

_LOOKS = 6
"""In one training. Each can cost as much as an epoch."""


class DevSet(NamedTuple):
    words: pl.DataFrame
    roots: Roots
    """Those of the training trees."""

    @classmethod
    def of(cls, dev: pl.DataFrame | None, train: pl.DataFrame) -> Self | None:
        return None if dev is None else cls(dev, Roots.of(train))

    def las(self, predict: Callable[[pl.DataFrame], pl.DataFrame]) -> float:
        parsed = self.words.with_columns(predict(self.words.drop("head", "deprel")).get_columns())
        parsed = with_single_roots(parsed, self.roots) if self.roots.are_single else parsed
        return scores_of(parsed, self.words)["las"]


def scores_of(parsed: pl.DataFrame, gold: pl.DataFrame) -> dict[str, float]:
    """The `uas` and the `las` of a parse that has the gold words."""
    words = gold.with_columns(pred_head=parsed["head"], pred_deprel=parsed["deprel"])
    return attachment_scores(words).select("uas", "las").row(0, named=True)


def is_candidate(epoch: int, epochs: int, dev: DevSet | None) -> bool:
    """Whether the model after this epoch may be the one that is kept. Epochs count from 1."""
    return (epochs - epoch) % (max(1, epochs // _LOOKS) if dev else epochs) == 0


def outcome(epochs: int, best: int, dev: DevSet | None) -> str:
    """What a training's progress ends with."""
    return counted(epochs, "epoch") + (f", of which {best} was best on the dev set" if dev else "")
