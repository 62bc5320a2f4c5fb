"""Keep an experiment's intervals to the values that their effects can have."""

import polars as pl

_IS_SHARE = pl.col("measure") == "percent"
_IS_SIZE = (pl.col("measure") == "specialists") | pl.col("effect").str.ends_with(
    ": SD between models"
)


def bounded(findings: pl.DataFrame) -> pl.DataFrame:
    """Student's interval knows no bounds. Cut at them, it covers the true value as often."""
    return findings.with_columns(
        pl.when(_IS_SHARE).then(end.clip(0, 100)).when(_IS_SIZE).then(end.clip(0)).otherwise(end)
        for end in (pl.col("low"), pl.col("high"))
    )
