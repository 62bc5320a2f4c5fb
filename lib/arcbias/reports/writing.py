"""A run's summary and report: from its study or, if that was a user's, from the page it stored."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.outputs import HTML, Destination
from arcbias._core.printable import printable
from arcbias._core.terminal import paragraph, text_table
from arcbias.drawing.converter import CannotDrawError
from arcbias.drawing.html import render
from arcbias.drawing.page import Page, Section, Table
from arcbias.engine.corpus_tables import SHARED_TABLES
from arcbias.engine.execution import explaining_full_disk
from arcbias.engine.run import ARTIFICIAL_WARNING, Run
from arcbias.engine.sections import method_section, skipped_section
from arcbias.engine.study import Study
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.manifest import PAGE, REPORT, has_report
from arcbias.studies.registry import COMPARISON, SHIPPED, shipped_study

_MOST_ROWS_SHOWN = 200


def summarise(run: Run, study: Study | None = None) -> str:
    """What was run, on which treebanks, and what came of it."""
    if (study := study or _shipped(run)) and study.summary:
        return printable(study.summary(run), but="\n")
    page, skipped = run.stored_page() or page_of(run, study), run.table("skipped")
    parts = [paragraph(page.get(key) or "") for key in ("warning", "byline", "headline")]
    if len(skipped):
        parts.append(f"Left out\n{text_table(skipped['treebank', 'status', 'reason'])}")
    return printable("\n\n".join(filter(None, [*parts, run.ending()])), but="\n")


def conclude(run: Run, study: Study | None, say: Callable[[str], None] | None) -> None:
    """Give a finished run its report. The summary comes first, since drawing can fail."""
    if say:
        say(summarise(run, study))
    # New tables remove the old report, so one that is there belongs to them.
    if not has_report(run.folder):
        with explaining_full_disk(run.folder):
            write_report(run, study=study)
    if say:
        say(printable(f"Report: {run.folder / REPORT}"))


def write_report(
    run: Run, out: Path | None = None, force: bool = False, study: Study | None = None
) -> Path:
    """Put the page and its figures in the run folder, or the page alone at `out`."""
    run.verify()
    elsewhere = Destination(out, run.files, force).holding(HTML)
    page = page_of(run, study)
    stored = {} if run.focus.view else {PAGE: json.dumps(page, separators=(",", ":")).encode()}
    try:
        files = render(page, run.focus.view)
    except CannotDrawError as error:
        if stored and not out and not has_report(run.folder):
            # From that, the report can be made without a user's study.
            _attach(run, stored)
        raise CannotDrawError(
            f"{error}. The tables are whole, and `arcbias report {run.folder}` makes the report"
            " wherever figures can be drawn"
        ) from None
    name = next(iter(files))
    if out and out.resolve() != (run.folder / name).resolve():
        with elsewhere.writing() as draft:
            draft.write_bytes(files[name])
        return out
    _attach(run, files | stored)
    return run.folder / name


def _attach(run: Run, files: Mapping[str, bytes]) -> None:
    target = RunFolder(run.folder)
    with target.writing():
        target.attach(files, run.manifest, run.focus.view)


def page_of(run: Run, study: Study | None = None) -> dict[str, Any]:
    """A run's page as plain data. A user's study is never looked for: it is given, or not run."""
    study, name = study or _shipped(run), run.job["study"]
    if any(run.focus) and not (study and study.has_views):
        raise ArcbiasError(f"the report of {name} has no figure for one bin or treebank")
    if study is None:
        if stored := run.stored_page():
            return stored
        raise ArcbiasError(f"{run.folder} has no page, as its run did not end; run {name} again")
    if not isinstance(page := (study.page or _tables_page)(run), Page):
        raise ArcbiasError(
            f"page should return an arcbias.drawing.Page, not a {type(page).__name__}"
        )
    if name not in (*SHIPPED, COMPARISON):
        sections = [*page.sections, skipped_section(run), method_section(run)]
        warning = ARTIFICIAL_WARNING if run.is_artificial else page.warning
        page = replace(page, sections=sections, warning=warning)
    return page.to_json()


def _shipped(run: Run) -> Study | None:
    if run.job["study"] == COMPARISON:
        from arcbias.reports.comparison.page import STUDY

        return STUDY
    return shipped_study(run.job["study"]) if run.job["study"] in SHIPPED else None


def _tables_page(run: Run) -> Page:
    names, blocks = [name for name in run.tables if name not in SHARED_TABLES], []
    for name in names:
        rows = run.scan(name).head(_MOST_ROWS_SHOWN + 1).collect()
        caption = f"Its first {_MOST_ROWS_SHOWN} rows." if len(rows) > _MOST_ROWS_SHOWN else ""
        blocks.append(Table(name, caption, rows.head(_MOST_ROWS_SHOWN)))
    headline = f"{run.job['study']} gave {counted(len(names), 'table')}: {', '.join(names)}"
    return Page(headline, run.data, [Section("Tables", blocks)])
