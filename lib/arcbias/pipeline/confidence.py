"""Turn a parser's own measure of sureness into the chance that an arc is right.

A logistic regression learns that from held-out trees. Besides the arc's own sureness, it reads that
of the arcs around it, the arc's relation and its length.
"""

from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat

from arcbias._core.settings import Settings
from arcbias.parsers.margins import CONFIDENCE
from arcbias.treebank.arcs import head_rows, sentence_numbers
from arcbias.treebank.columns import coded

FEWEST_WORDS = 100
ATTRIBUTE = "Confidence"
_FEATURES, _QUANTILES, _ROUNDS, _MOST_SURE = 11, 33, 12, 1e9
_PENALTY, _PENALTY_FOR_A_RELATION = 0.3, 3.0
_OLD_ATTRIBUTE = rf"(?:^|\|){ATTRIBUTE}=[^|]*"


class Calibration(Settings):
    quantiles: list[FiniteFloat] = Field(min_length=_QUANTILES, max_length=_QUANTILES)
    """Of the parser's numbers. An arc's place among them does not depend on their scale."""
    weights: list[FiniteFloat] = Field(min_length=_FEATURES, max_length=_FEATURES)
    relations: dict[str, FiniteFloat]
    words: int
    """How many it learnt from."""

    @classmethod
    def of(cls, parsed: pl.DataFrame, gold: pl.DataFrame) -> Self:
        is_right = (
            (parsed["head"] == gold["head"]) & (parsed["deprel"] == gold["deprel"])
        ).to_numpy()
        quantiles = np.quantile(_sureness(parsed), np.linspace(0, 1, _QUANTILES))
        labels = coded(parsed["deprel"])
        rows = np.hstack(
            (_features(parsed, quantiles), labels.codes[:, None] == np.arange(len(labels.values)))
        )
        penalties = np.where(
            np.arange(rows.shape[1]) < _FEATURES, _PENALTY, _PENALTY_FOR_A_RELATION
        )
        weights = np.zeros(rows.shape[1])
        for _ in range(_ROUNDS):
            # Newton's method.
            chances = _logistic(rows @ weights)
            slope = rows.T @ (is_right - chances) - penalties * weights
            curvature = (rows.T * (chances * (1 - chances))) @ rows + np.diag(penalties)
            weights += np.linalg.solve(curvature, slope)
        rounded = weights.round(4).tolist()
        relations = dict(zip(labels.values, rounded[_FEATURES:], strict=True))
        return cls(
            quantiles=quantiles.tolist(),
            weights=rounded[:_FEATURES],
            relations=relations,
            words=len(gold),
        )

    def chances(self, parsed: pl.DataFrame) -> pl.Series:
        labels = coded(parsed["deprel"])
        of_labels = labels.spread([self.relations.get(each, 0) for each in labels.values], float)
        sums = (_features(parsed, np.array(self.quantiles)) * self.weights).sum(1) + of_labels
        return pl.Series(CONFIDENCE, _logistic(sums).round(3))


def without_confidence(words: pl.DataFrame) -> pl.DataFrame:
    """That of an earlier parse says nothing of the next."""
    if not words["misc"].str.contains(f"{ATTRIBUTE}=", literal=True).any():
        return words
    bare = pl.col("misc").str.replace_all(_OLD_ATTRIBUTE, "").str.strip_prefix("|").replace("", "_")
    return words.with_columns(bare).drop(CONFIDENCE, strict=False)


def with_confidence(words: pl.DataFrame, chances: pl.Series) -> pl.DataFrame:
    """As a column and in MISC."""
    entries = pl.col("misc").replace("_", None), f"{ATTRIBUTE}=" + pl.lit(chances.cast(pl.String))
    own = pl.concat_str(entries, separator="|", ignore_nulls=True).replace("", "_")
    return words.with_columns(chances, misc=own)


def _sureness(parsed: pl.DataFrame) -> NDArray[np.float64]:
    own = parsed[CONFIDENCE].cast(pl.Float64).to_numpy()
    # An arc that a rule has made has none.
    return np.asarray(np.nan_to_num(own, nan=-_MOST_SURE).clip(-_MOST_SURE, _MOST_SURE))


def _features(parsed: pl.DataFrame, quantiles: NDArray[np.float64]) -> NDArray[np.float64]:
    own = np.interp(_sureness(parsed), quantiles, np.linspace(0, 1, _QUANTILES))
    ids, heads, sentence = (
        parsed["id"].to_numpy(),
        parsed["head"].to_numpy(),
        sentence_numbers(parsed),
    )
    lengths = np.bincount(sentence)[sentence]
    before, after = (
        np.where(ids > 1, np.roll(own, 1), own),
        np.where(ids < lengths, np.roll(own, -1), own),
    )
    distance = np.log(np.where(heads > 0, np.abs(heads - ids), 1))
    mean = np.bincount(sentence, own)[sentence] / lengths
    others = own[head_rows(parsed)], before, after, mean, distance, np.log(lengths)
    return np.column_stack((np.ones(len(own)), own, own**2, np.sqrt(own), own * distance, *others))


def _logistic(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(sums / 2)) / 2)
