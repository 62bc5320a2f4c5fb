"""How much of a δUAS is chance? A paired bootstrap over sentences."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from arcbias.statistics.resampling import Matrix

_BATCH = 250
_SAMPLES_FOR_AN_ERROR = 1000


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
