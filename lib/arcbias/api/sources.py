"""Whatever holds trees: a file, a folder, a release, a Parquet file, a run or a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.cache.home import cache_home, created, using
from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import scan_file
from arcbias._core.text import DEFAULT_ENCODING, check_encoding
from arcbias.corpora.joining import with_documents
from arcbias.engine.given import as_path
from arcbias.releases.addresses import Download
from arcbias.releases.store import TreebankSet, open_source
from arcbias.reports.run import Run
from arcbias.runtime.manifest import is_run
from arcbias.runtime.query import of_treebanks
from arcbias.treebank.checked import (
    TreebankLike,
    arc_table_of,
    as_polars,
    checked,
    with_sound_trees,
)
from arcbias.treebank.export import is_export
from arcbias.treebank.families import lineage_of, treebanks_table
from arcbias.treebank.layout import TreebankFiles
from arcbias.treebank.origins import files_behind
from arcbias.treebank.pieces import PIECE, whole_sentences
from arcbias.treebank.reader import treebank_pieces, warn_of_skipped

Source = TreebankLike | Run
Tables = Mapping[str, pl.LazyFrame]

_SPELLING = {"comments", "multiword_token"}
"""The columns that an edit of a form outdates."""


class Trees(ABC):
    """A source that has been opened."""

    files: Sequence[Path]

    @abstractmethod
    def pieces(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        """Sound trees, in tables of whole sentences. Each has at least those of the columns."""

    @abstractmethod
    def arcs(self) -> pl.LazyFrame:
        """Its whole arc table."""

    def tables(self) -> Tables:
        return {"arcs": (arcs := self.arcs()), "treebanks": self.treebanks(arcs)}

    def treebanks(self, listing: pl.LazyFrame) -> pl.LazyFrame:
        """With the language and the family of each that is in a table."""
        names = _named(listing).select("release", "treebank").drop_nulls("treebank")
        rows = names.unique(maintain_order=True).collect().rows()
        return treebanks_table(
            (release, name, lineage_of(name), None) for release, name in rows
        ).lazy()


@dataclass
class _Table(Trees):
    words: pl.DataFrame
    files: Sequence[Path] = ()

    def pieces(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        is_spelt = columns is None or not _SPELLING.isdisjoint(columns)
        words = (arc_table_of if is_spelt else with_sound_trees)(self.words)
        return whole_sentences([words])

    def arcs(self) -> pl.LazyFrame:
        return _named(checked(self.words).lazy())


@dataclass
class _Stored(Trees):
    """Parquet that arcbias wrote."""

    stored: Tables
    files: Sequence[Path]

    def pieces(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        if "arcs" not in self.stored or self.arcs().head(1).collect().is_empty():
            raise ArcbiasError("this run holds no trees")
        arcs = self.arcs()
        arcs = arcs.select(pl.selectors.by_name({*columns}, require_all=False)) if columns else arcs
        # Another program may have edited the file, and kept its mark.
        pieces = map(with_sound_trees, whole_sentences(arcs.collect_batches(chunk_size=PIECE)))
        return with_documents(pieces, self.stored, columns)

    def arcs(self) -> pl.LazyFrame:
        return self.stored["arcs"]

    def tables(self) -> Tables:
        return self.stored if "treebanks" in self.stored else super().tables()

    def treebanks(self, listing: pl.LazyFrame) -> pl.LazyFrame:
        """A run's job may have given a language another family."""
        return (
            self.stored["treebanks"] if "treebanks" in self.stored else super().treebanks(listing)
        )


@dataclass
class _Files(Trees):
    """One treebank, which is read as it is searched."""

    treebank: TreebankFiles
    encoding: str
    skip_broken: bool
    files: Sequence[Path]

    def pieces(self, columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        skipped = 0
        for words, broken in treebank_pieces([self.treebank], self.encoding, self.skip_broken):
            skipped += len(broken)
            yield words
        warn_of_skipped(self.treebank.name, skipped)

    def arcs(self) -> pl.LazyFrame:
        return pl.concat(self.pieces()).lazy()


def opened(
    source: Source,
    *,
    only: Sequence[str] = (),
    encoding: str = DEFAULT_ENCODING,
    skip_broken: bool = False,
    workers: int | None = None,
    cluster: str | PathLike[str] | None = None,
    cache: str | PathLike[str] | None = None,
) -> Trees:
    """The treebanks of a release are read by workers, and the cache keeps their arc tables."""
    only = [only] if isinstance(only, str) else only
    if isinstance(source, Run):
        tables = {name: source.scan(name) for name in source.tables}
        names = list(source.manifest.get("inputs", ()))
        listing = pl.LazyFrame({"treebank": names}) if names else tables["treebanks"]
        return _Stored(of_treebanks(tables, listing, only), source.files)
    if not isinstance(source, str | PathLike):
        return _Table(_chosen(as_polars(source).lazy(), only).collect())
    path = as_path(source).expanduser()
    if is_run(path):
        return opened(Run(path), only=only)
    if is_parquet(path):
        arcs = _chosen(scanned(path), only)
        return (
            _Stored({"arcs": arcs}, [path]) if is_export(path) else _Table(arcs.collect(), [path])
        )
    folder = Path(cache).expanduser() if cache else cache_home()
    found = open_source(fspath(path), only, Download(), folder)
    files = [path, *files_behind(path)]
    if len(found.treebanks) == 1:
        return _Files(found.treebanks[0], check_encoding(encoding), skip_broken, files)
    keys = {"study": "read", "encoding": encoding, "skip_broken": skip_broken}
    return _Stored(_read_by_workers(found, keys, workers, cluster, folder), files)


def is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == ".parquet" or file.read(4) == b"PAR1"


def scanned(path: Path) -> pl.LazyFrame:
    try:
        (arcs := scan_file(path)).collect_schema()
    except pl.exceptions.PolarsError:
        raise ArcbiasError(
            f"{path} is neither a run folder nor a Parquet file; `arcbias arcs` makes one from a"
            " treebank"
        ) from None
    return arcs


def _read_by_workers(
    found: TreebankSet,
    keys: Mapping[str, Any],
    workers: int | None,
    cluster: str | PathLike[str] | None,
    cache: Path,
) -> Tables:
    from arcbias.engine.corpus import read_corpora
    from arcbias.engine.corpus_tables import corpus_tables
    from arcbias.engine.job import Job
    from arcbias.runtime.clusters.checks import Needs
    from arcbias.runtime.clusters.settings import cluster_named
    from arcbias.runtime.runner import Runner
    from arcbias.runtime.tasks import Cache
    from arcbias.runtime.workers import patience_for, started

    files = [file for each in found.treebanks for file in each.files]
    where = cluster_named(None if cluster is None else str(cluster), workers)
    cache = created(cache).absolute()
    unstarted = started(where, [cache], Needs(tuple(files[:1])))
    with using(cache), Runner(Cache(cache), unstarted, patience=patience_for(where)) as runner:
        corpora = read_corpora(found.treebanks, Job.checked(dict(keys)), runner)
    if failed := [each.name for each in corpora if each.failure]:
        raise ArcbiasError(
            f"{', '.join(failed)} could not be read. Mend that, pass --skip-broken, or name the"
            " others with --only"
        )
    tables = {name: table.lazy() for name, table in corpus_tables(corpora).items()}
    return {"arcs": pl.concat(each.arcs() for each in corpora), **tables}


def _chosen(arcs: pl.LazyFrame, only: Sequence[str]) -> pl.LazyFrame:
    return of_treebanks({"arcs": arcs}, arcs, only)["arcs"]


def _named(arcs: pl.LazyFrame) -> pl.LazyFrame:
    """With null for the names that a table of one file lacks."""
    lacking = {"release", "treebank", "split"} - {*arcs.collect_schema()}
    return arcs.with_columns(pl.lit(None, pl.String).alias(name) for name in sorted(lacking))
