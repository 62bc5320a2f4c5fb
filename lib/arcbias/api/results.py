"""Open what a run has stored."""

from os import PathLike
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, unknown
from arcbias.engine.run import Run
from arcbias.runtime.inputs import scan_file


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
