"""A finished run, opened for reading. No table is read before its hash has been checked."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import PathLike
from pathlib import Path

import polars as pl

from arcbias.errors import ArcbiasError, unknown
from arcbias.runtime.inputs import scan_file
from arcbias.runtime.manifest import (
    PIECE,
    Manifest,
    files_by_table,
    is_unchanged,
    read_manifest,
    table_file,
)
from arcbias.runtime.migrations import from_format_1


class FinishedRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.job = self.manifest["job"]
        self.is_artificial = self.manifest["data"] == "artificial"
        names = sorted(self.manifest["tables"])
        self._stored = {name: _stored(folder, self.manifest, name) for name in names}
        self._tables: dict[str, pl.DataFrame] = {}

    @property
    def files(self) -> list[Path]:
        """Those of its tables."""
        tables = files_by_table(self.manifest["files"]).values()
        return [self.folder / entry["path"] for entries in tables for entry in entries]

    def scan(self, name: str) -> pl.LazyFrame:
        if name not in self._stored:
            raise unknown("table", name, self._stored)
        if self.manifest["format_version"] == 1:
            return from_format_1(self.job["study"], name, self._stored.__getitem__)
        return self._stored[name]

    def table(self, name: str) -> pl.DataFrame:
        if name not in self._tables:
            self._tables[name] = self.scan(name).collect()
        return self._tables[name]


def scan(run: str | PathLike[str], table: str = "arcs") -> pl.LazyFrame:
    """One of the tables of a run folder, or the file that `arcbias arcs` wrote, to query lazily.

    Where each treebank has a file, a filter on `treebank` parses no others.
    """
    path = Path(run).expanduser()
    if path.is_file():
        if table != "arcs":
            raise unknown("table", table, ["arcs"])
        return _lone_table(path)
    manifest = read_manifest(path)
    if table not in manifest["tables"]:
        raise unknown("table", table, manifest["tables"])
    if manifest["format_version"] == 1:
        return from_format_1(manifest["job"]["study"], table, partial(_stored, path, manifest))
    return _stored(path, manifest, table)


def _lone_table(file: Path) -> pl.LazyFrame:
    try:
        (table := scan_file(file)).collect_schema()
    except pl.exceptions.PolarsError:
        raise ArcbiasError(
            f"{file} is neither a run folder nor a whole Parquet file; `arcbias arcs` makes one"
            " from a treebank"
        ) from None
    return table


def _stored(folder: Path, manifest: Manifest, table: str) -> pl.LazyFrame:
    entries = files_by_table(manifest["files"])[table]
    files = [folder / entry["path"] for entry in entries]
    with ThreadPoolExecutor() as threads:
        unchanged = list(threads.map(partial(is_unchanged, folder), entries))
    for file, is_sound in zip(files, unchanged, strict=True):
        if not file.is_file():
            raise ArcbiasError(f"{file} is missing; run the job again to restore it")
        if not is_sound:
            raise ArcbiasError(
                f"{file} has been damaged or edited since the run wrote it; move it away, and run"
                " the job again to restore it"
            )
    # Polars would take an = further up the path for a column too, and a * for a pattern.
    is_plain = "=" not in str(folder.absolute()) and "*" not in str(files)
    if files == [folder / table_file(table)] or not is_plain:
        return scan_file(files)
    schema = {name: getattr(pl, dtype) for name, dtype in manifest["tables"][table].items()}
    pieces = pl.scan_parquet(
        files, glob=False, schema=schema, hive_partitioning=True, hive_schema={PIECE: pl.String}
    )
    return pieces.drop("treebank").rename({PIECE: "treebank"}).select(*schema)
