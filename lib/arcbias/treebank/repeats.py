"""Find what a treebank has twice: a `sent_id`, or a sentence that is in two of its splits."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from arcbias._core.errors import TreebankError
from arcbias.treebank.arcs import sentence_ids
from arcbias.treebank.lines import LineTable

_SHORTEST_SHARED = 4
"""Shorter sentences, such as greetings, recur in any text."""


def sentences_in(table: LineTable, path: Path) -> pl.DataFrame:
    """Each one's `path`, `line` and `sent_id`, and its `wording` if that is worth comparing."""
    forms = pl.col("form")
    is_telling = (pl.len() >= _SHORTEST_SHARED) & ((forms == "_").mean() <= 0.5)
    rows = table.words.group_by("sentence", maintain_order=True).agg(
        pl.col("line").first(), wording=pl.when(is_telling).then(forms.str.join("\t").hash())
    )
    names = sentence_ids(table.lines, rows["sentence"])
    return rows.drop("sentence").with_columns(path=pl.lit(str(path)), sent_id=names)


def repeated_ids(sentences: pl.DataFrame) -> Iterator[TreebankError]:
    for path, line, name, first in _after_the_first(sentences, "sent_id").iter_rows():
        yield TreebankError(Path(path), line, f"the sent_id {name} is used at {first} too")


def shared_sentences(sentences: pl.DataFrame) -> Iterator[TreebankError]:
    """`sentences` has a column `split`."""
    once = sentences.unique(["split", "wording"], keep="first", maintain_order=True)
    for path, line, _, first in _after_the_first(once, "wording").iter_rows():
        yield TreebankError(Path(path), line, f"another split has this sentence too, at {first}")


def _after_the_first(sentences: pl.DataFrame, key: str) -> pl.DataFrame:
    first = pl.format("{}:{}", "path", "line").first().over(key)
    rows = sentences.drop_nulls(key).select("path", "line", key, first=first)
    return rows.filter(~pl.col(key).is_first_distinct())
