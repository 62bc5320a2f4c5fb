"""A finished run's tables and manifest, as a study's page reads them."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import polars as pl

from arcbias._core.errors import ArcbiasError, counted, unknown
from arcbias.runtime.manifest import MANIFEST, PAGE, Listed, files_by_table, read_manifest
from arcbias.runtime.query import answer, query_text
from arcbias.runtime.stored import check_not_replaced, stored_table, verified

FAILED, EXCLUDED = "failed", "excluded"
"""The values of `status` in the table `skipped`."""
ARTIFICIAL_WARNING = "ARTIFICIAL DATA: made-up treebanks, which say nothing about any language."


_MOST_WORDS_HELD = 10_000_000


class Focus(NamedTuple):
    """What a report should show where it has room for just one. None is its own choice."""

    bin: str | None = None
    treebank: str | None = None

    @property
    def view(self) -> str | None:
        """What the names of its files end with, so that they replace no other view's."""
        return "-".join(quote(part, safe="") for part in (self.treebank, self.bin) if part) or None


class StoredRun:
    """What a run folder holds. Users get its subclass `Run`, which also makes the report."""

    folder: Path
    """Where it lies."""
    job: dict[str, Any]
    """Its job's keys, with every default filled in."""
    manifest: dict[str, Any]
    """All that it records: the job, the versions, and a hash of each input and each table."""

    def __init__(self, folder: Path, focus: Focus | None = None) -> None:
        self.folder, self.focus = folder, focus or Focus()
        self.manifest = read_manifest(folder)
        self.job = self.manifest.get("job", {})
        self.is_artificial = self.manifest.get("data") == "artificial"
        self._read: dict[str, pl.DataFrame] = {}

    def __repr__(self) -> str:
        return f"StoredRun({self.job['study']} in {self.folder}; tables: {', '.join(self.tables)})"

    @property
    def tables(self) -> list[str]:
        """The names of its tables."""
        return sorted(self.manifest["tables"])

    def table(self, name: str) -> pl.DataFrame:
        """One of its tables."""
        if name not in self._read:
            self._read[name] = self.scan(name).collect()
        return self._read[name].clone()

    def scan(self, name: str) -> pl.LazyFrame:
        """One of its tables as a lazy query. Use it for large ones, such as `arcs`."""
        if name not in self.tables:
            raise unknown("table", name, self.tables)
        check_not_replaced(self.folder, self.manifest)
        return self._stored(name)

    def _stored(self, name: str) -> pl.LazyFrame:
        return stored_table(self.folder, self.manifest, name)

    @property
    def trained_on(self) -> dict[str, str | None]:
        """The split that each treebank's parsers learnt from."""
        return dict(self.manifest.get("trained_on", {}))

    def sql(self, query: str) -> pl.DataFrame:
        """The answer to a query in Polars' SQL, in a file of it, or in a shipped recipe."""
        with answer(query_text(query), {name: self.scan(name) for name in self.tables}) as result:
            return result.collect()

    @property
    def failed(self) -> list[str]:
        """The treebanks on which something failed. The table `skipped` has the causes."""
        return sorted(set(self.table("skipped").filter(status=FAILED)["treebank"]))

    @property
    def used(self) -> list[str]:
        """The treebanks that took part."""
        absent = self.manifest.get("left_out", self.failed)
        return [name for name in self.manifest["inputs"] if name not in absent]

    @property
    def files(self) -> list[Path]:
        return [
            self.folder / name for name in (MANIFEST, *(each["path"] for each in self._entries))
        ]

    def check_fits_in_memory(self, treebank: str | None = None) -> None:
        """Refuse if all its words, or one treebank's, are too many to be held at once."""
        splits = self.table("splits")
        words = (splits.filter(treebank=treebank) if treebank else splits)["words"].sum()
        if words > _MOST_WORDS_HELD:
            raise ArcbiasError(
                f"{self.folder} has {words:,} words, and a study or a page takes a run of up to"
                f" {_MOST_WORDS_HELD:,}. sql takes any size, and so does search with no page"
            )

    def verify(self) -> None:
        for entry in self._entries:
            verified(self.folder, self.manifest, entry)

    def stored_page(self) -> dict[str, Any] | None:
        file = self.own_file(PAGE)
        return None if file is None else dict(json.loads(file.read_bytes()))

    @property
    def data(self) -> str:
        """What it ran on, as in `44 treebanks (release 2.1)`."""
        releases = self.manifest["releases"]
        origin = f" (release {', '.join(releases)})" if releases else ""
        kind = "artificial treebank" if self.is_artificial else "treebank"
        return counted(len(self.manifest["inputs"]), kind) + ("" if self.is_artificial else origin)

    @property
    def delexicalised(self) -> list[str]:
        """The treebanks most of whose word forms are withheld."""
        splits = self.table("splits").filter("delexicalised")
        return splits["treebank"].unique(maintain_order=True).to_list()

    def on_delexicalised(self) -> list[str]:
        """What a summary or a page has to say of those, if there are any."""
        if not (names := self.delexicalised):
            return []
        return [
            f"Delexicalised: {', '.join(names)}. Most word forms there are withheld and stand as _,"
            " so a parser goes by the tags alone, and scores lower than it would on the text."
        ]

    def on_unbuilt_trees(self) -> list[str]:
        """The same of the training trees that a user's own system could not build."""
        totals: Counter[str] = Counter()
        for counts in self.manifest.get("unbuilt_trees", {}).values():
            totals.update(counts)
        return [
            f"{name} cannot build {counted(count, 'training tree')}, and did not learn from those"
            " as they are. The manifest has each treebank's count."
            for name, count in totals.items()
        ]

    @property
    def _entries(self) -> list[Listed]:
        return [
            entry for table in files_by_table(self.manifest["files"]).values() for entry in table
        ]

    def own_file(self, name: str) -> Path | None:
        entries = [entry for entry in self.manifest["files"] if entry["path"] == name]
        return verified(self.folder, self.manifest, entries[-1]) if entries else None
