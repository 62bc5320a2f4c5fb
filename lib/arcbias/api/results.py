"""Open what a run has stored."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import unknown
from arcbias.api.sources import Source, is_parquet, opened, scanned
from arcbias.reports.run import Run
from arcbias.runtime.query import answer, of_treebanks, query_text


def open_run(path: str | PathLike[str], *, cache: str | PathLike[str] | None = None) -> Run:
    """Open a run folder. `cache` is where `run.model` looks, if the run had a cache of its own."""
    return Run(Path(path).expanduser(), cache=None if cache is None else Path(cache).expanduser())


def scan(run: str | PathLike[str], table: str = "arcs") -> pl.LazyFrame:
    """One of the tables of a run folder, or the file that `arcbias arcs` wrote, to query lazily.

    Where each treebank has a file, a filter on `treebank` opens no others.
    """
    path = Path(run).expanduser()
    if not path.is_file():
        return Run(path).scan(table)
    if table != "arcs":
        raise unknown("table", table, ["arcs"])
    return scanned(path)


def sql(source: Source, query: str, **keys: Any) -> pl.DataFrame:
    """Query a run's tables, or the table `arcs` of any other source, as `arcbias sql` does.

    `query` is in Polars' SQL, or is a file of it or the name of a shipped recipe. `source` and
    `keys` are as for `search`, so `only` keeps just some treebanks.
    """
    text = query_text(query)
    with answer(text, tables_in(source, **keys)[0]) as result:
        return result.collect()


def tables_in(source: Source, **keys: Any) -> tuple[Mapping[str, pl.LazyFrame], Sequence[Path]]:
    """A source's tables, and the files that hold them. Any Parquet file is taken as it is."""
    if isinstance(source, str | PathLike) and is_parquet(path := Path(source).expanduser()):
        arcs = scanned(path)
        return of_treebanks({"arcs": arcs}, arcs, keys.get("only", ())), [path]
    trees = opened(source, **keys)
    return trees.tables(), trees.files
