"""How much of the difference between parses is chance? Paired bootstraps over sentences."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias.evaluation.tallies import RIGHT_ARC, RIGHT_HEAD
from arcbias.statistics.resampling import Matrix, two_sided_p

_MEASURES = {"uas": RIGHT_HEAD, "las": RIGHT_ARC}
_BATCH = 250
_SAMPLES_FOR_AN_ERROR = 1000


class Difference(NamedTuple):
    """The first score minus the second, its 95% percentile interval, and a two-sided p."""

    difference: float
    low: float
    high: float
    p: float


def paired_bootstrap(
    first: pl.DataFrame, second: pl.DataFrame, samples: int, seed: int
) -> dict[str, Difference]:
    """The difference in `uas` and in `las` between two parses of the same words."""
    generator = np.random.default_rng(seed)
    differences = {}
    for name, is_right in _MEASURES.items():
        lead = (
            first.select(is_right.cast(pl.Int64)).to_series()
            - second.select(is_right.cast(pl.Int64)).to_series()
        )
        sentences = (
            first.select("sentence", lead=lead)
            .group_by("sentence")
            .agg(pl.col("lead").sum(), words=pl.len())
        )
        leads, words = sentences.select("lead").to_numpy(), sentences["words"].to_numpy()
        resampled = _resampled(leads, words, samples, generator)[:, 0]
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
        difference = float(100 * leads.sum() / words.sum())
        differences[name] = Difference(difference, low, high, two_sided_p(resampled))
    return differences


def delta_uas_errors(
    right_heads: Mapping[str, NDArray[np.int64]],
    words: NDArray[np.int64],
    generator: np.random.Generator,
) -> dict[str, float]:
    """The standard error of each δUAS of a group, from its parses' right heads per sentence."""
    if len(words) < 2:
        return {}
    right = np.column_stack(list(right_heads.values()))
    leads = _resampled(right - right[:, :1], words, _SAMPLES_FOR_AN_ERROR, generator)
    errors = (leads - leads.mean(axis=1, keepdims=True)).std(axis=0, ddof=1)
    return dict(zip(right_heads, errors.tolist(), strict=True))


def _resampled(
    leads: NDArray[np.int64], words: NDArray[np.int64], samples: int, generator: np.random.Generator
) -> Matrix:
    """Each column of `leads` per hundred words, in each draw of sentences with replacement."""
    # Sentences with the same leads and length are interchangeable, so only their numbers are drawn.
    kinds, count = np.unique(np.column_stack((leads, words)), axis=0, return_counts=True)
    totals = np.concatenate(
        [
            generator.multinomial(len(words), count / len(words), min(_BATCH, samples - done))
            @ kinds
            for done in range(0, samples, _BATCH)
        ]
    )
    return np.asarray(100 * totals[:, :-1] / totals[:, -1:])
