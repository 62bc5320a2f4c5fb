"""Score a parse."""

from os import PathLike
from pathlib import Path

import polars as pl

from arcbias.evaluation.alignment import align
from arcbias.evaluation.scores import Scores
from arcbias.treebank.checked import TreebankLike, arc_table_of


def score(gold: TreebankLike, parsed: TreebankLike, *, preset: str = "ud") -> Scores:
    """Score a parse against the gold trees of the same text. Its tokens and sentences may differ.

    A preset says how UAS and LAS are counted. Under `"ud"`, the official way, punctuation counts
    and labels are cut at the colon. `"malteval"` takes whole labels, and `"conll-x"` also leaves
    punctuation out.
    """
    words = arc_table_of(gold)
    return Scores(aligned(gold, words, parsed), preset, words)


def aligned(gold: TreebankLike, words: pl.DataFrame, parsed: TreebankLike) -> pl.DataFrame:
    """`words` is the arc table of `gold`. An error names a file's line, or a table's row."""
    first, second = (
        Path(source) if isinstance(source, str | PathLike) else name
        for source, name in ((gold, "the gold table"), (parsed, "the parse"))
    )
    return align(words, arc_table_of(parsed), (first, second))
