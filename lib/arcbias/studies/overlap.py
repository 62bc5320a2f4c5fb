"""Treebanks whose scores would mislead: copies of others, and those tested on training data."""

from collections.abc import Mapping, Sequence

import polars as pl

from arcbias.errors import counted
from arcbias.studies.corpus import Split

_MOST_SEEN_IN_TRAINING = 0.5
_SHARED_BY_A_COPY = 0.9


def seen_in_training(training: Split, test: Split) -> str | None:
    """Why the test split cannot measure a parser trained on the other, if it cannot."""
    seen = _among(test.trees, training.trees)
    if seen <= _MOST_SEEN_IN_TRAINING * len(test.trees):
        return None
    return (
        f"{seen:,} of the {counted(len(test.trees), 'test sentence')} of four words or more are in"
        " the training data too"
    )


def overlapping(treebanks: Mapping[str, Sequence[Split]]) -> dict[str, str]:
    """Why each is left out that is. A treebank has one split, or its training and test splits.

    Of several copies, the first stays.
    """
    reasons: dict[str, str] = {}
    kept: dict[str, Sequence[Split]] = {}
    for name, splits in treebanks.items():
        copied = (other for other, theirs in kept.items() if all(map(_is_copy, splits, theirs)))
        if len(splits) > 1 and (reason := seen_in_training(*splits)):
            reasons[name] = reason
        elif original := next(copied, None):
            reasons[name] = f"it repeats {original}"
        else:
            kept[name] = splits
    return reasons


def _is_copy(first: Split, second: Split) -> bool:
    needed = _SHARED_BY_A_COPY * max(len(first.trees), len(second.trees), 1)
    return min(len(first.trees), len(second.trees)) >= needed and all(
        _among(one.trees, other.trees) >= needed
        for one, other in ((first, second), (second, first))
    )


def _among(trees: pl.Series, others: pl.Series) -> int:
    return int(trees.is_in(others.implode()).sum())
