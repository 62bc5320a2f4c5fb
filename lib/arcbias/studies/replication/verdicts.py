"""The test itself: a verdict for each reading and group."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl

from arcbias.bias.reading import PaperReading, Reading
from arcbias.statistics.resampling import holm
from arcbias.statistics.slopes import (
    SIGNIFICANCE,
    SLOPE_SCHEMA,
    Slope,
    cluster_means,
    clustered,
    least_p,
    power_of,
    slope_of,
)

ORIGINAL_SLOPES = {"projective": -3.22, "non-projective": -6.20}
"""Under the paper reading, on the treebanks that chose it: `arcbias run original-size`."""
READINGS = (PaperReading(), Reading())
FOUND, SMALLER, TOO_LITTLE_DATA, NOT_FOUND = (
    "found",
    "smaller than the original",
    "too little data",
    "not found",
)
_SCHEMA = {
    **dict.fromkeys(("reading", "group", "verdict"), pl.String),
    **SLOPE_SCHEMA,
    **dict.fromkeys(("p_holm", "original", "power"), pl.Float64),
    "excludes_original": pl.Boolean,
}

PointsUnder = Callable[[Reading], pl.DataFrame]
"""Gives the `cluster`, `emd` and `uas` of each `treebank` and `algorithm`, in the tested bin."""


def verdicts(points: PointsUnder, groups: Mapping[str, Sequence[str]], seed: int) -> pl.DataFrame:
    rows = []
    for reading in READINGS:
        data = {group: clustered(points(reading), names) for group, names in groups.items()}
        slopes = [slope_of(each, seed) for each in data.values()]
        originals = ORIGINAL_SLOPES if reading.name == "paper" else {}
        power = power_of(data, originals, seed) if originals else {}
        corrected = holm(np.array([each.p for each in slopes], float)).tolist()
        for group, slope, p in zip(groups, slopes, corrected, strict=True):
            excludes = _excludes(slope, original := originals.get(group))
            verdict = FOUND if p <= SIGNIFICANCE else _unless_found(slope, original)
            rows.append(
                (reading.name, group, verdict, *slope, p, original, power.get(group), excludes)
            )
    return unless_too_few(pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None))


def unless_too_few(verdicts: pl.DataFrame) -> pl.DataFrame:
    """Where no effect could have shown, that none was found says nothing."""
    groups = verdicts["group"].n_unique()
    is_futile = pl.Series([least_p(each, groups) > SIGNIFICANCE for each in verdicts["clusters"]])
    is_misleading = pl.lit(is_futile) & (pl.col("verdict") == NOT_FOUND)
    return verdicts.with_columns(
        verdict=pl.when(is_misleading).then(pl.lit(TOO_LITTLE_DATA)).otherwise("verdict")
    )


def cluster_points(points: PointsUnder, groups: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """What the slopes are fitted to: `emd_within` and `uas_within`."""
    values = pl.col("emd", "uas")
    residuals = (
        values - values.mean().over("cluster") - values.mean().over("algorithm") + values.mean()
    )
    return pl.concat(
        cluster_means(points(reading), names).select(
            pl.lit(reading.name).alias("reading"),
            pl.lit(group).alias("group"),
            pl.all(),
            residuals.name.suffix("_within"),
        )
        for reading in READINGS
        for group, names in groups.items()
    )


def _excludes(slope: Slope, original: float | None) -> bool | None:
    if original is None:
        return None
    return (
        slope.low is not None and slope.high is not None and not slope.low <= original <= slope.high
    )


def _unless_found(slope: Slope, original: float | None) -> str:
    if original is None:
        return NOT_FOUND
    return SMALLER if slope.low is not None and slope.low > original else TOO_LITTLE_DATA
