"""The columns in which a table of scores says how each algorithm learnt, and what tags it had."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import polars as pl

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)
SCORE_TABLES = ("scores", "bin_scores", "displacement_scores")


def with_learners(scores: Frame, algorithms: Iterable[Mapping[str, Any]]) -> Frame:
    """Add `learner` and `tagging` from the algorithms' keys. Parses from outside have neither."""
    keys = {each["name"]: each for each in algorithms}
    name = (
        pl.col("algorithm") if "algorithm" in scores.collect_schema() else pl.lit(next(iter(keys)))
    )
    return scores.with_columns(
        name.replace_strict(
            {own: keys[own].get(key) for own in keys}, return_dtype=pl.String
        ).alias(key)
        for key in ("learner", "tagging")
    )
