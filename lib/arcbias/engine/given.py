"""A job names its inputs by paths, so a table, a run or a pipe among its keys is stored first."""

import re
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.text import is_stream
from arcbias.corpora.joining import with_documents
from arcbias.engine.stored_run import StoredRun
from arcbias.releases.given import stored_split, stored_stream, stored_treebanks
from arcbias.runtime.manifest import is_run
from arcbias.treebank.checked import arc_table_of, is_table


@dataclass
class PathOf:
    """Gives any input as a path that workers can read. Other values stay as they are."""

    cache: Path
    _streams: set[Path] = field(default_factory=set)

    def __call__(self, given: Any, split: str | None = None) -> Any:
        """A table with the name of a `split` is taken whole."""
        if not split and (run := _run_at(given)):
            return str(stored_treebanks(_trees_of(run), self.cache, run.files))
        if is_table(given):
            words = arc_table_of(given)
            if not split:
                return str(stored_treebanks(words, self.cache))
            return str(stored_split(words, _one_treebank(words) or split, self.cache))
        if not is_pipe(given):
            return fspath(given) if isinstance(given, PathLike) else given
        if (path := as_path(given)) in self._streams:
            raise ArcbiasError(f"{path} is given twice, and a pipe can be read only once")
        self._streams.add(path)
        return str(stored_stream(path, self.cache))


def _run_at(given: Any) -> StoredRun | None:
    if isinstance(given, str | PathLike) and is_run(path := Path(given).expanduser()):
        return StoredRun(path)
    return given if isinstance(given, StoredRun) else None


def _trees_of(run: StoredRun) -> pl.DataFrame:
    tables = {name: run.scan(name) for name in run.tables}
    if "arcs" not in tables:
        raise ArcbiasError(f"the run in {run.folder} holds no trees")
    run.check_fits_in_memory()
    return arc_table_of(next(with_documents([tables["arcs"].collect()], tables)))


def is_pipe(given: Any) -> bool:
    return isinstance(given, str | PathLike) and is_stream(as_path(given))


def as_path(given: str | PathLike[str]) -> Path:
    return Path("/dev/stdin" if fspath(given) == "-" else given)


def _one_treebank(words: pl.DataFrame) -> str | None:
    """Its name, if the table has one that a file can have."""
    names = words["treebank"].cast(pl.String).unique() if "treebank" in words else [None]
    if len(names) > 1:
        raise ArcbiasError(
            f"it takes the table of one treebank, and this has {len(names)}. To weigh them alike,"
            " write each to a file with arcbias.write, and give the folders"
        )
    return names[0] if re.fullmatch(r"\w[\w -]*", names[0] or "") else None
