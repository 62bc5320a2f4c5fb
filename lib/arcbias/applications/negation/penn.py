"""Make text in the Penn Treebank's style look like UD's to a parser."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from arcbias._core.settings import read_toml

_AS_IN_UD = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")"}


def forms_as_in_ud(words: pl.DataFrame) -> pl.DataFrame:
    return words.with_columns(pl.col("form").replace(_AS_IN_UD))


def lower_case(words: pl.DataFrame) -> pl.DataFrame:
    return words.with_columns(pl.col("form").str.to_lowercase())


def with_both_tags(words: pl.DataFrame, given: Sequence[str]) -> pl.DataFrame:
    """With UD's forms, and with `upos` or `xpos` made from the other if it is not `given`."""
    penn = read_toml(Path(__file__).with_name("penn.toml"))
    word = pl.format("{}/{}", pl.col("form").str.to_lowercase(), pl.col("xpos").str.head(2))
    upos = pl.coalesce(
        word.replace_strict(_inverted(penn["words"]), default=None),
        pl.col("xpos").replace_strict(_inverted(penn["tags"]), default="X"),
    )
    return forms_as_in_ud(words).with_columns(
        upos="upos" if "upos" in given else upos, xpos="xpos" if "xpos" in given else "upos"
    )


def _inverted(table: Mapping[str, str]) -> dict[str, str]:
    return {each: upos for upos, listed in table.items() for each in listed.split()}
