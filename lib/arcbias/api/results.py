"""Open what a run has stored."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, unknown
from arcbias.reports.run import Run
from arcbias.runtime.inputs import scan_file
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
    try:
        (arcs := scan_file(path)).collect_schema()
    except pl.exceptions.PolarsError:
        raise ArcbiasError(
            f"{path} is neither a run folder nor a Parquet file; `arcbias arcs` makes one from a"
            " treebank"
        ) from None
    return arcs


def sql(source: str | PathLike[str], query: str, *, only: Sequence[str] = ()) -> pl.DataFrame:
    """Query a run folder or a file from `arcbias arcs`, as `arcbias sql` does.

    `query` is in Polars' SQL, or is a file of it or the name of a shipped recipe. `only` keeps just
    some treebanks.
    """
    with answer(query_text(query), tables_in(Path(source).expanduser(), only)[0]) as result:
        return result.collect()


def tables_in(source: Path, only: Sequence[str]) -> tuple[Mapping[str, pl.LazyFrame], list[Path]]:
    """The tables of a run or of one file, and the files that hold them."""
    if source.is_file():
        return of_treebanks({"arcs": (arcs := scan(source))}, arcs, only), [source]
    run = Run(source)
    tables = {name: run.scan(name) for name in run.tables}
    names = list(run.manifest.get("inputs", ()))
    listing = pl.LazyFrame({"treebank": names}) if names else tables["treebanks"]
    return of_treebanks(tables, listing, only), run.files
