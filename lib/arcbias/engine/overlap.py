"""Treebanks whose scores would mislead: copies of others, and those tested on training data."""

from collections.abc import Mapping

import polars as pl

from arcbias._core.errors import counted
from arcbias.engine.sentences import Sentences, SplitFile

_MOST_SEEN_IN_TRAINING = 0.5
_SHARED_BY_A_COPY = 0.9


def seen_in_training(training: SplitFile, test: SplitFile) -> str | None:
    """Why the test split cannot measure a parser trained on the other, if it cannot."""
    return _seen_among(training.wordings, test)


def was_trained_on(test: Sentences, *seen: Sentences) -> bool:
    """Whether most of a test split's sentences are in some other splits too, with any trees."""
    wordings = [each.file.wordings for each in seen]
    return bool(wordings and _seen_among(pl.concat(wordings), test.file))


class Overlap:
    """Remembers the treebanks that take part, so that of several copies the first stays."""

    def __init__(self) -> None:
        self._kept: dict[str, dict[str, SplitFile]] = {}

    def reason(self, name: str, splits: Mapping[str, SplitFile]) -> str | None:
        """Why a treebank is left out, if it is. `splits` has `train`, `test` or both."""
        if len(splits) > 1 and (reason := seen_in_training(splits["train"], splits["test"])):
            return reason
        splits = {**self._kept.get(name, {}), **splits}
        for other, theirs in self._kept.items():
            if other == name:
                break
            if all(use in theirs and _is_copy(own, theirs[use]) for use, own in splits.items()):
                return f"it repeats {other}"
        self._kept[name] = splits
        return None


def _seen_among(wordings: pl.Series, test: SplitFile) -> str | None:
    seen, count = _among(test.wordings, wordings), len(test.wordings)
    if seen <= _MOST_SEEN_IN_TRAINING * count:
        return None
    return (
        f"{seen:,} of the {counted(count, 'test sentence')} of four words or more are in the"
        " training data too"
    )


def _is_copy(first: SplitFile, second: SplitFile) -> bool:
    needed = _SHARED_BY_A_COPY * max(len(first.trees), len(second.trees), 1)
    return min(len(first.trees), len(second.trees)) >= needed and all(
        _among(one.trees, other.trees) >= needed
        for one, other in ((first, second), (second, first))
    )


def _among(trees: pl.Series, others: pl.Series) -> int:
    return int(trees.is_in(others.implode()).sum())
