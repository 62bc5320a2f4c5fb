"""A finished run as users have it: its tables of any format, its report and its models."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from arcbias._core.cache.home import cache_home
from arcbias._core.errors import unknown
from arcbias.engine.stored_run import Focus, StoredRun
from arcbias.runtime.manifest import read_manifest
from arcbias.runtime.stored import check_not_replaced

if TYPE_CHECKING:
    import altair as alt

    from arcbias.encodings.registry import SpellingLike
    from arcbias.engine.study import Study
    from arcbias.parsers.registry import ParserLike
    from arcbias.pipeline.model import Model


class Run(StoredRun):
    """The results of a study, as its run folder holds them.

    The folder stands alone: it opens without the cache, the treebanks or any file of a user's.
    """

    def __init__(
        self,
        folder: Path,
        focus: Focus | None = None,
        cache: Path | None = None,
        study: "Study | None" = None,
    ) -> None:
        super().__init__(folder, focus)
        self._cache, self._study = cache, study
        self._is_format_1 = self.manifest["format_version"] == 1

    @property
    def tables(self) -> list[str]:
        """The names of its tables."""
        if not self._is_format_1:
            return super().tables
        from arcbias.reports.format_1 import tables_added

        return sorted({*super().tables, *tables_added(self.job)})

    @property
    def trained_on(self) -> dict[str, str | None]:
        if self._is_format_1 and "scores" in self.tables and "trained_on" in self.table("scores"):
            return dict(self.table("scores")["treebank", "trained_on"].rows())
        return super().trained_on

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
        page = write_report(Run(self.folder, Focus(bin, treebank)), self._study, target, force)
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
        self,
        treebank: str,
        algorithm: str,
        *,
        system: "SpellingLike | None" = None,
        parser: "ParserLike | None" = None,
    ) -> "Model":
        """The model that it trained on a treebank. One that is no longer kept is trained again.

        `system` and `parser` are for an algorithm whose own is neither shipped nor installed.
        """
        from arcbias.engine.models import model_of_run

        return model_of_run(self, treebank, algorithm, self._cache or cache_home(), system, parser)

    def _stored(self, name: str) -> pl.LazyFrame:
        if not self._is_format_1:
            return super()._stored(name)
        from arcbias.reports.format_1 import from_format_1

        return from_format_1(self.job, name, super()._stored)

    def _charts(self) -> dict[str, dict[str, Any]]:
        from arcbias.drawing.page import charts_in
        from arcbias.reports.pages import page_of

        return charts_in(self.stored_page() or page_of(self, self._study))
