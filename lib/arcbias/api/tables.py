"""Write and measure trees of any source, a piece at a time."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import CONLL, Destination
from arcbias.treebank.arcs import ARC_SCHEMA, with_tree_columns
from arcbias.treebank.checked import Table, arc_table_of, as_polars, checked, is_table
from arcbias.treebank.documents import in_batches
from arcbias.treebank.measures import with_measures, without_unmeasured
from arcbias.treebank.origins import files_behind
from arcbias.treebank.reader import read_batches
from arcbias.treebank.writer import as_text

if TYPE_CHECKING:
    from arcbias.api.sources import Source

_WORDS_CHECKED_AT_ONCE = 100_000


def write(
    words: "Source | Iterable[Table]", path: str | PathLike[str], *, force: bool = False
) -> None:
    """Write an arc table as CoNLL-U, which is gzipped if the name ends in `.gz`.

    A table from `arcbias.read` gives the clean file back, with its comments, multiword tokens,
    empty nodes and any columns of CoNLL-U Plus. If rows were dropped or heads changed so that a
    sentence is no longer a tree, ArcbiasError says where. A file that arcbias did not write is
    replaced only with `force=True`.

    `words` may also be a run or a Parquet file, or tables one after the other, as `read_batches`
    and `Model.pipe` give them. Those need not fit in memory.
    """
    write_conllu(words, Destination(Path(path).expanduser(), force=force))


def write_conllu(words: Any, target: Destination, **keys: Any) -> None:
    """`keys` say how a source is opened."""
    words = [words] if is_table(words) else words
    if isinstance(words, Iterable) and not isinstance(words, str):
        sources: list[Path] = []
        tables, target = _checked(words, sources), target._replace(sources=sources)
    else:
        from arcbias.api.sources import opened

        trees = opened(words, **keys)
        tables, target = trees.pieces(ARC_SCHEMA.names()), target._replace(inputs=trees.files)
    target.holding(CONLL).write_text(as_text(tables))


def _checked(tables: Iterable[Table], sources: list[Path]) -> Iterator[pl.DataFrame]:
    """`sources` gets the files that they were read from."""
    sized = ((each, len(each)) for each in map(as_polars, tables))
    is_empty = True
    for batch in in_batches(sized, _WORDS_CHECKED_AT_ONCE):
        if len(words := pl.concat(batch, how="diagonal_relaxed")) or is_empty:
            is_empty, words = False, checked(words)
            sources += {*files_behind(words)} - {*sources}
            yield words
    if is_empty:
        raise ArcbiasError("there are no tables to write")


def sentences(words: "Source") -> pl.DataFrame:
    """Measure each sentence of a file, a folder, a run or an arc table, and give a row for each.

    The measures are its total distance with three baselines, its height, its crossings, gap degree
    and well-nestedness, and its flux. docs/reference/tables.md defines them. Arcs between words
    count, and arcs from the root do not. Punctuation counts too, unless you `drop` it first.

    A column of your own is kept if it has one value in each sentence, as a genre has. So are the
    columns of an annotated corpus's documents.
    """
    parts = [with_measures(each) for each in _pieces(words)]
    names = [name for name in parts[0].columns if all(name in each for each in parts)]
    return pl.concat(each.select(names) for each in parts)


def _pieces(source: Any) -> Iterable[pl.DataFrame]:
    if not isinstance(source, str | PathLike) and not hasattr(source, "manifest"):
        return [arc_table_of(without_unmeasured(as_polars(source)))]
    from arcbias.api.sources import is_parquet, opened
    from arcbias.runtime.manifest import is_run

    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if path and not is_run(path) and not is_parquet(path):
        return read_batches(path)
    return map(with_tree_columns, opened(source).pieces())
