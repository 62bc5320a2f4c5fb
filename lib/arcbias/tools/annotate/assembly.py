"""From a plan whose passages are all parsed, the tables of the run."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import file_digest, write_parquet
from arcbias.corpora.documents import SIZES
from arcbias.corpora.reading import Fault, Kind
from arcbias.engine.corpus_tables import BROKEN, SPLITS, skipped_table, treebanks_table
from arcbias.engine.stored_run import FAILED
from arcbias.runtime.folder import store_tables
from arcbias.runtime.inputs import column_digest, scan_file
from arcbias.runtime.manifest import table_file, table_metadata
from arcbias.tools.annotate.job import NAME, bad_records
from arcbias.tools.annotate.parts import write_part
from arcbias.tools.annotate.plan import Plan
from arcbias.tools.annotate.store import INDEX, SCHEMA, Store
from arcbias.treebank.arcs import DOCUMENT
from arcbias.treebank.families import lineage_of
from arcbias.treebank.layout import UNSPLIT

_MOST_SENTENCES = (1 << 31) - 1


@dataclass
class Assembly:
    plan: Plan
    store: Store
    treebank: str
    staging: Path
    provenance: Mapping[str, Any]
    sentences: int = 0
    words: int = 0
    cuts: int = 0
    keys: dict[str, str] = field(default_factory=dict)
    """For each part's file, a hash of all that is in it."""
    _listings: dict[Path, str | None] = field(default_factory=dict)
    """Each with its part's file. One that has no words has none."""

    def parts(
        self, earlier: Mapping[str, str]
    ) -> tuple[dict[str, str], dict[str, Callable[[], str]]]:
        """The SHA-256 of those that the last run has too, and the calls that write the others.

        `earlier` has that run's SHA-256 for each of its `keys`.
        """
        index, kept, calls = self.store.whole(), {}, dict[str, Callable[[], str]]()
        for listing in self.plan.parts:
            places = scan_file(listing).collect()
            if not index.has(places["key"]).all():
                raise ArcbiasError(f"files have vanished from {self.store.folder}; run it again")
            passages = places.hstack(index.rows_of(places["key"]).drop("key"))
            write_parquet(passages, listing)
            self._listings[listing], first = None, self.sentences
            self._count(passages)
            if self.sentences == first:
                continue
            name = self._listings[listing] = table_file("arcs", self.treebank, len(self.keys))
            facts = [self.treebank, first, *map(column_digest, [*places, passages["words"]])]
            key = self.keys[name] = hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
            if self._is_linked(earlier.get(key, ""), self.staging / name):
                kept[name] = earlier[key]
                continue
            sources = {each: self.store.path(each) for each in passages["source"].unique()}
            where = self.treebank, self.staging / name, table_metadata(self.provenance)
            calls[name] = partial(write_part, listing, sources, first, *where)
        if not self.words:
            self.store.clear()
            faults = (each.error for each in self.plan.faults)
            raise ArcbiasError(
                f"there is nothing to annotate: {next(faults, 'the texts are empty')}"
            )
        return kept, calls

    @property
    def digest(self) -> str:
        """It changes with any text, its place or its parse."""
        return hashlib.sha256("".join(self.keys.values()).encode()).hexdigest()

    def tables(self, parts: Mapping[str, str]) -> dict[str, str]:
        """Write all but the `parts`, whose SHA-256 are given. Gives those of the files."""
        row = pl.col("words").cum_sum() - pl.col("words")
        index = pl.concat(
            scan_file(listing).with_columns(
                source=pl.lit(parts[name]), row=row, shift=pl.col("line") - 1
            )
            for listing, name in self._listings.items()
            if name
        )
        write_parquet(index.select(*SCHEMA).cast(pl.Schema(SCHEMA)), self.staging / INDEX)
        files = store_tables(self._tables(), self.staging, self.provenance)
        return files | {INDEX: file_digest(self.staging / INDEX)}

    def _tables(self) -> dict[str, pl.DataFrame | pl.LazyFrame]:
        name, faults = self.treebank, self.plan.faults
        sizes = (
            scan_file(list(self._listings))
            .group_by(DOCUMENT)
            .agg(pl.col(SIZES).cast(pl.Int64).sum())
        )
        documents = self.plan.documents.whole().join(sizes, DOCUMENT, "left", maintain_order="left")
        split = None, name, UNSPLIT, self.sentences, self.words, len(faults), False
        reason = f"{bad_records(len(faults))} left out; see the table broken"
        return {
            "documents": documents,
            "treebanks": treebanks_table([(None, name, lineage_of(name), None)]),
            "splits": pl.DataFrame([split], SPLITS, orient="row"),
            "broken": pl.DataFrame(
                [(name, UNSPLIT, *each) for each in faults], BROKEN, orient="row"
            ),
            "skipped": skipped_table([(name, NAME, FAILED, reason)] * bool(faults)),
        }

    def _count(self, passages: pl.DataFrame) -> None:
        sentences, words, cuts = passages["sentences", "words", "cuts"].sum().row(0)
        self.sentences += sentences
        self.words += words
        self.cuts += cuts
        if self.sentences > _MOST_SENTENCES:
            raise ArcbiasError(f"a run holds at most {_MOST_SENTENCES:,} sentences; make several")
        faults = passages.drop_nulls("faults").explode("faults")["file", "kind", "line", "faults"]
        for file, kind, first, fault in faults.rows():
            line = first if kind == Kind.RECORD else first + fault["line"] - 1
            self.plan.note(Fault(file, line, fault["cause"]))

    def _is_linked(self, digest: str, file: Path) -> bool:
        """Where a file system has no hard links, the part is written again."""
        with suppress(KeyError, OSError):
            file.parent.mkdir(parents=True)
            os.link(self.store.parts[digest], file)
        return file.exists()
