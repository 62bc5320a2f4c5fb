"""Treebanks whose scores would mislead: copies of others, and those tested on training data."""

from collections.abc import Sequence

import polars as pl

from arcbias._core.errors import counted
from arcbias.engine.sentences import Sentences, SplitFile

_MOST_SEEN_IN_TRAINING = 0.5
_SHARED_BY_A_COPY = 0.9


def seen_in_training(training: SplitFile, test: SplitFile) -> str | None:
    """Why the test split cannot measure a parser trained on the other, if it cannot."""
    seen = _among(test.trees, training.trees)
    if seen <= _MOST_SEEN_IN_TRAINING * len(test.trees):
        return None
    return (
        f"{seen:,} of the {counted(len(test.trees), 'test sentence')} of four words or more are in"
        " the training data too"
    )


def was_trained_on(test: Sentences, train: Sentences) -> bool:
    """Whether most of a test split's sentences are in another split too, with the same trees."""
    return seen_in_training(train.file, test.file) is not None


class Overlap:
    """Remembers the treebanks that take part, so that of several copies the first stays."""

    def __init__(self) -> None:
        self._kept: dict[str, Sequence[SplitFile]] = {}

    def reason(self, name: str, splits: Sequence[SplitFile]) -> str | None:
        """Why a treebank is left out, if it is. It has one split, or one to train and test on."""
        if len(splits) > 1 and (reason := seen_in_training(*splits)):
            return reason
        for other, theirs in self._kept.items():
            if other != name and all(map(_is_copy, splits, theirs)):
                return f"it repeats {other}"
        self._kept[name] = splits
        return None


def _is_copy(first: SplitFile, second: SplitFile) -> bool:
    needed = _SHARED_BY_A_COPY * max(len(first.trees), len(second.trees), 1)
    return min(len(first.trees), len(second.trees)) >= needed and all(
        _among(one.trees, other.trees) >= needed
        for one, other in ((first, second), (second, first))
    )


def _among(trees: pl.Series, others: pl.Series) -> int:
    return int(trees.is_in(others.implode()).sum())
