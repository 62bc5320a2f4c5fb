"""How much of the difference between parses is chance? Paired bootstraps over sentences."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias.evaluation.intervals import least_p
from arcbias.evaluation.tallies import tally
from arcbias.statistics.resampling import Matrix, two_sided_p

_CELLS_IN_A_BATCH = 500_000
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
    """The difference in `uas` and in `las` between two parses."""
    # SciPy's statistics take a second to import, which a worker need not wait for.
    from scipy.stats import bootstrap

    both = tally(first).join(tally(second), "sentence", "full", maintain_order="left_right")
    size = pl.col("words") + pl.col("predicted")
    other_size = pl.col("words_right") + pl.col("predicted_right")
    generator, differences = np.random.default_rng(seed), {}
    for name, right in {"uas": "heads", "las": "arcs"}.items():
        columns = both.fill_null(0).select(right, size, f"{right}_right", other_size).to_numpy().T
        if (floor := float(least_p(np.array(len(both))))) > 0.05:
            # So few sentences can rule nothing out, however alike their resamples are.
            differences[name] = Difference(float(_lead(*columns)), -100.0, 100.0, 1.0)
            continue
        batch = max(1, _CELLS_IN_A_BATCH // len(both))
        result = bootstrap(
            columns,
            _lead,
            n_resamples=samples,
            batch=batch,
            paired=True,
            method="percentile",
            rng=generator,
        )
        low, high = map(float, result.confidence_interval)
        p = max(two_sided_p(result.bootstrap_distribution), floor)
        differences[name] = Difference(float(_lead(*columns)), low, high, p)
    return differences


def _lead(*columns: NDArray[np.int64], axis: int = -1) -> Matrix:
    right, size, other_right, other_size = (column.sum(axis) for column in columns)
    return np.asarray(200 * (right / size.clip(1) - other_right / other_size.clip(1)))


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
