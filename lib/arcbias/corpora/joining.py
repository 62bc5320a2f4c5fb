"""Give the words of an annotated corpus the columns of their documents."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from arcbias.treebank.arcs import DOCUMENT

PLACE = pl.Schema({DOCUMENT: pl.String, "file": pl.String, "line": pl.Int64})
SIZES = ("sentences", "words")
"""With PLACE, the columns that every table of documents has."""


def with_documents(
    pieces: Iterable[pl.DataFrame],
    tables: Mapping[str, pl.LazyFrame],
    wanted: Collection[str] | None = None,
) -> Iterator[pl.DataFrame]:
    """All of a run's arcs, in order, with the `wanted` columns of any documents that it has.

    Those are found whatever their case. One whose name the arcs have too gets `document_` in front.
    """
    taken = tables["arcs"].collect_schema()
    own = (
        tables["documents"].collect_schema() if DOCUMENT in taken and "documents" in tables else {}
    )
    names = {f"{DOCUMENT}_{name}" if name in taken else name: name for name in own}
    if wanted is None:
        chosen = {new: old for new, old in names.items() if old not in (*PLACE, *SIZES)}
    else:
        names = {new.casefold(): old for new, old in names.items()} | names
        found = {each: names.get(each) or names.get(each.casefold()) for each in wanted}
        chosen = {new: old for new, old in found.items() if old and new not in taken}
    if not chosen:
        yield from pieces
        return
    cells = (
        tables["documents"].select(pl.col(old).alias(new) for new, old in chosen.items()).collect()
    )
    ends, done = tables["documents"].select("words").collect()["words"].cum_sum().to_numpy(), 0
    for words in pieces:
        rows = ends.searchsorted(np.arange(done, done := done + len(words)), "right")
        yield words.hstack(cells[rows])
