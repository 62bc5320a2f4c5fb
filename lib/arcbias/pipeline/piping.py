"""Parse a stream of texts and tables. Short texts are parsed together, and given back apart."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.pipeline.reading import Splitting, words_in_table
from arcbias.treebank.arcs import DOCUMENT
from arcbias.treebank.checked import Table, is_table
from arcbias.treebank.documents import named_texts, passages_of_texts

Items = Iterable[str | tuple[Any, str] | Table] | Mapping[Any, str]


def piped(
    items: Items,
    splitting: Splitting,
    parse_text: Callable[[pl.DataFrame], pl.DataFrame],
    parse_table: Callable[[pl.DataFrame], pl.DataFrame],
) -> Iterator[pl.DataFrame]:
    """A table for each item. `parse_text` takes a table with no words too."""
    first_id = 1
    for is_text, group in groupby(_named(items), lambda item: isinstance(item[1], str)):
        if not is_text:
            yield from (parse_table(words_in_table(table)) for _, table in group)
            continue
        earlier = []
        for passages, spelt in splitting.batches(
            passages_of_texts(group, splitting.keeps_lines), first_id
        ):
            words = spelt.words
            if not len(words):
                words = words.with_columns(pl.Series(DOCUMENT, [passages[0].name]).clear())
            parsed, start = parse_text(words), 0
            first_id += spelt.sentences
            sizes = np.bincount(spelt.passages, minlength=len(passages)).tolist()
            for passage, size in zip(passages, sizes, strict=True):
                earlier.append(parsed.slice(start, size))
                start += size
                if passage.is_last:
                    yield pl.concat(earlier) if len(earlier) > 1 else earlier[0]
                    earlier = []


def _named(items: Items) -> Iterator[tuple[Any, Any]]:
    if isinstance(items, str | bytes) or is_table(items) or not isinstance(items, Iterable):
        raise ArcbiasError(
            "pipe takes a list or an iterator of texts or tables, and not one"
            f" {type(items).__name__}. For one, use parse_text or parse"
        )
    for place, item in named_texts(items):
        name, content = item if isinstance(item, tuple) and len(item) == 2 else (place, item)
        if name is None or not (isinstance(content, str) or is_table(content)):
            raise ArcbiasError(
                f"item {place}: expected a text, a pair of a name and a text, or an arc table, and"
                f" not a {type(item).__name__}"
            )
        yield name, content
