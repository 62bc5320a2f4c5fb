"""Search trees in Grew's request language."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from arcbias.api.sources import Source, Trees, opened
from arcbias.matching.given import By, RequestLike, request_of
from arcbias.matching.hints import hints, note_on_graphs
from arcbias.matching.search import TREEBANK, Hits, Search, with_shares

log = logging.getLogger(__name__)


def search(source: Source, request: RequestLike, by: By = None, **keys: Any) -> pl.DataFrame:
    """Find the matches of a request in Grew's language. The table has a row for each.

    `source` is a file, a folder, a release, a Parquet file, a run or an arc table. `request` is a
    text such as `"pattern { V -[obj]-> O }"`, or the path of a file of it. A row says where the
    match is, and has each node's id and form, as `V_id` and `V_form`. With `by`, such as `"O.upos"`
    or `"whether { O << V }"`, it also has a `key`. In an annotated corpus, a row also has its
    `document`, and `by` may be a column of the documents, such as `"year"`.

    `keys` are `only`, `encoding` and `skip_broken` and, for a release, `workers`, `cluster` and
    `cache`.
    """
    asked = Search(request_of(request, by))
    found = hits_in(opened(source, **keys), asked, asked.listing_columns)
    return pl.concat([each.matches for each in found])


def count(source: Source, request: RequestLike, by: By = None, **keys: Any) -> pl.DataFrame:
    """Count the matches that `search` would list, without holding them.

    The table has the `count` of each `treebank` and `key`, and its `share` of that treebank's
    matches, from 0 to 1. It also has the treebank's `language`, `family`, `words` and `release`.
    Among several treebanks, one with no match has a row whose key is null.
    """
    asked = Search(request_of(request, by))
    return counts_in(opened(source, **keys), asked)


def hits_in(trees: Trees, asked: Search, columns: Sequence[str]) -> Iterator[Hits]:
    yield from asked.hits(trees.pieces(columns))
    _give_hints(asked)


def counts_in(trees: Trees, asked: Search) -> pl.DataFrame:
    counts = asked.counts(trees.pieces(asked.columns))
    _give_hints(asked)
    treebanks = trees.treebanks(counts.lazy().select(TREEBANK)).collect()
    if asked.request.key and len(counts) == 1:
        counts = counts.drop_nulls("key")
    return with_shares(counts, treebanks)


def _give_hints(asked: Search) -> None:
    for note in note_on_graphs(asked.seen):
        log.info("%s", note)
    for hint in hints(asked.request, asked.seen):
        log.warning("%s", hint)
