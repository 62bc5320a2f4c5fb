"""A finished run, opened for reading."""

from functools import partial
from os import PathLike
from pathlib import Path

import polars as pl

from arcbias.errors import ArcbiasError, unknown
from arcbias.runtime.inputs import scan_file
from arcbias.runtime.manifest import MANIFEST, files_by_table, read_manifest
from arcbias.runtime.migrations import from_format_1
from arcbias.runtime.stored import stored_table, verified


class FinishedRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.job = self.manifest.get("job", {})
        self.is_artificial = self.manifest.get("data") == "artificial"
        self._entries = [
            entry for table in files_by_table(self.manifest["files"]).values() for entry in table
        ]
        self._tables: dict[str, pl.DataFrame] = {}

    @property
    def files(self) -> list[Path]:
        """Its manifest, and the files of its tables."""
        return [
            self.folder / name for name in (MANIFEST, *(each["path"] for each in self._entries))
        ]

    def verify(self) -> None:
        """Refuse now, and not when it is read, if any table has changed."""
        for entry in self._entries:
            verified(self.folder, entry)

    def scan(self, name: str) -> pl.LazyFrame:
        if name not in self.manifest["tables"]:
            raise unknown("table", name, self.manifest["tables"])
        stored = partial(stored_table, self.folder, self.manifest)
        if self.manifest["format_version"] == 1:
            return from_format_1(self.job["study"], name, stored)
        return stored(name)

    def table(self, name: str) -> pl.DataFrame:
        if name not in self._tables:
            self._tables[name] = self.scan(name).collect()
        return self._tables[name]


def scan(run: str | PathLike[str], table: str = "arcs") -> pl.LazyFrame:
    """One of the tables of a run folder, or the file that `arcbias arcs` wrote, to query lazily.

    Where each treebank has a file, a filter on `treebank` opens no others.
    """
    path = Path(run).expanduser()
    if not path.is_file():
        return FinishedRun(path).scan(table)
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
