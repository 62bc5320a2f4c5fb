"""A finished run, opened for reading."""

import json
from collections import Counter
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

import polars as pl

from arcbias._core.cache.home import cache_home
from arcbias._core.errors import ArcbiasError, counted, unknown
from arcbias.runtime.manifest import MANIFEST, PAGE, Listed, files_by_table, read_manifest
from arcbias.runtime.query import answer, query_text
from arcbias.runtime.stored import check_not_replaced, stored_table, verified
from arcbias.treebank.names import one_name

if TYPE_CHECKING:
    import altair as alt

    from arcbias.pipeline.model import Model
    from arcbias.systems.registry import SystemLike

FAILED, EXCLUDED = "failed", "excluded"
"""The values of `status` in the table `skipped`."""
ARTIFICIAL_WARNING = "ARTIFICIAL DATA: made-up treebanks, which say nothing about any language."


class Focus(NamedTuple):
    """What a report should show where it has room for just one. None is its own choice."""

    bin: str | None = None
    treebank: str | None = None

    @property
    def view(self) -> str | None:
        """What the names of its files end with, so that they replace no other view's."""
        return "-".join(quote(part, safe="") for part in (self.treebank, self.bin) if part) or None


class Run:
    """The results of a study, as its run folder holds them.

    The folder stands alone: it opens without the cache, the treebanks or any file of a user's.
    """

    folder: Path
    """Where it lies."""
    job: dict[str, Any]
    """Its job's keys, with every default filled in."""
    manifest: dict[str, Any]
    """All that it records: the job, the versions, and a hash of each input and each table."""

    def __init__(self, folder: Path, focus: Focus | None = None, cache: Path | None = None) -> None:
        self.folder, self.focus, self._cache = folder, focus or Focus(), cache
        self.manifest = read_manifest(folder)
        self.job = self.manifest.get("job", {})
        self.is_artificial = self.manifest.get("data") == "artificial"
        self._read: dict[str, pl.DataFrame] = {}

    def __repr__(self) -> str:
        return f"Run({self.job['study']} in {self.folder}; tables: {', '.join(self.tables)})"

    @property
    def tables(self) -> list[str]:
        """The names of its tables."""
        if self.manifest["format_version"] == 1:
            from arcbias.studies.migrations import tables_added

            return sorted({*self.manifest["tables"], *tables_added(self.job)})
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
        stored = partial(stored_table, self.folder, self.manifest)
        if self.manifest["format_version"] == 1:
            from arcbias.studies.migrations import from_format_1

            return from_format_1(self.job, name, stored)
        return stored(name)

    def sql(self, query: str) -> pl.DataFrame:
        """The answer to a query in Polars' SQL, in a file of it, or in a shipped recipe."""
        with answer(query_text(query), {name: self.scan(name) for name in self.tables}) as result:
            return result.collect()

    @property
    def figures(self) -> list[str]:
        """The names of its report's figures."""
        return list(self._charts())

    def figure(self, name: str) -> "alt.TopLevelMixin":
        """One of its report's figures as an Altair chart, which a notebook shows and can `save`."""
        import altair as alt

        if name not in (charts := self._charts()):
            raise unknown("figure", name, charts)
        return alt.Chart.from_dict(charts[name])

    def report(
        self,
        *,
        bin: str | None = None,  # noqa: A002
        treebank: str | None = None,
        out: str | PathLike[str] | None = None,
        force: bool = False,
    ) -> Path:
        """Make its report and figures again, as `arcbias report` does, and give the page's path."""
        from arcbias.reports.writing import write_report

        check_not_replaced(self.folder, self.manifest)
        target = None if out is None else Path(out).expanduser()
        page = write_report(Run(self.folder, Focus(bin, treebank)), target, force)
        self.manifest["files"] = read_manifest(self.folder)["files"]
        return page

    def export(
        self, out: str | PathLike[str], *, parses: bool = False, force: bool = False
    ) -> Path:
        """Write what a paper needs to a folder, as `arcbias export` does, and give its path.

        That is LaTeX tables, figures, a paragraph on the method, and a job that repeats the run.
        None of it quotes a treebank. With `parses`, the folder also gets the parses and the gold
        trees as CoNLL-U.
        """
        from arcbias.reports.export.folder import export

        return export(self, Path(out).expanduser(), parses, force)

    def model(
        self, treebank: str, algorithm: str, *, system: "SystemLike | None" = None
    ) -> "Model":
        """The model that it trained on a treebank. One that is no longer kept is trained again.

        `system` is for an algorithm whose transition system is neither shipped nor installed.
        """
        from arcbias.engine.models import model_again, model_file
        from arcbias.pipeline.loading import ModelFile

        if not (listed := self.manifest.get("models")):
            raise ArcbiasError(f"the run in {self.folder} lists no model of a training split")
        treebank = one_name(list(listed), treebank)
        if algorithm not in listed[treebank]:
            raise unknown("algorithm", algorithm, listed[treebank])
        if kept := self._own_file(model_file(treebank, algorithm)):
            model = ModelFile.of(kept.read_bytes()).model(system)
        else:
            words, cache = self.scan("arcs").filter(treebank=treebank), self._cache or cache_home()
            model = model_again(listed[treebank][algorithm], words, self.job["seed"], cache, system)
        return replace(model, sources=[file.absolute() for file in self.files])

    @property
    def failed(self) -> list[str]:
        """The treebanks on which something failed. The table `skipped` has the causes."""
        return sorted(set(self.table("skipped").filter(status=FAILED)["treebank"]))

    @property
    def files(self) -> list[Path]:
        return [
            self.folder / name for name in (MANIFEST, *(each["path"] for each in self._entries))
        ]

    def verify(self) -> None:
        for entry in self._entries:
            verified(self.folder, self.manifest, entry)

    def stored_page(self) -> dict[str, Any] | None:
        file = self._own_file(PAGE)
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

    def ending(self) -> str:
        """The lines that close a summary."""
        counts = (f"{count:,} {outcome}" for outcome, count in self.manifest["tasks"].items())
        lines = f"Tasks: {', '.join(counts)}", f"Tables: {self.folder}"
        return "\n".join([*self.on_unbuilt_trees(), *lines])

    @property
    def _entries(self) -> list[Listed]:
        return [
            entry for table in files_by_table(self.manifest["files"]).values() for entry in table
        ]

    def _own_file(self, name: str) -> Path | None:
        entries = [entry for entry in self.manifest["files"] if entry["path"] == name]
        return verified(self.folder, self.manifest, entries[-1]) if entries else None

    def _charts(self) -> dict[str, dict[str, Any]]:
        from arcbias.drawing.page import charts_in
        from arcbias.reports.writing import page_of

        return charts_in(self.stored_page() or page_of(self))
