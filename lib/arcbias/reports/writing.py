"""Give a run its report, and print its summary."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arcbias._core.outputs import HTML, REPORT, Destination
from arcbias._core.printable import printable
from arcbias._core.storage import explaining_full_disk
from arcbias.drawing.converter import CannotDrawError
from arcbias.drawing.html import render
from arcbias.drawing.page import as_text
from arcbias.engine.sections import skipped_section
from arcbias.engine.stored_run import StoredRun
from arcbias.engine.study import Study
from arcbias.reports.pages import ending_of, in_brief, page_of, summary_of
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.manifest import PAGE, has_report


def conclude(run: StoredRun, study: Study | None, report: bool, verbose: bool) -> None:
    """The summary comes first, since drawing can fail."""

    def say(text: str) -> None:
        if verbose:
            print(printable(text, but="\n"), flush=True)

    if not report:
        skipped = in_brief(skipped_section(run), run) if study else ()
        say("\n\n".join([*as_text(skipped), ending_of(run)]))
        return
    # New tables remove the old report, so one that is there belongs to them.
    stored = run.stored_page() if has_report(run.folder) else None
    page = stored or page_of(run, study)
    if verbose:
        say(summary_of(run, page, study))
    if not stored:
        with explaining_full_disk(run.folder):
            _write(run, page, Destination(None))
    say(f"Report: {run.folder / REPORT}")


def write_report(run: StoredRun, study: Study | None, out: Path | None, force: bool) -> Path:
    """Put the page and its figures in the run folder, or the page alone at `out`."""
    run.verify()
    elsewhere = Destination(out, run.files, force).holding(HTML)
    return _write(run, page_of(run, study), elsewhere)


def _write(run: StoredRun, page: dict[str, Any], elsewhere: Destination) -> Path:
    out = elsewhere.path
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


def _attach(run: StoredRun, files: Mapping[str, bytes]) -> None:
    target = RunFolder(run.folder)
    with target.writing():
        target.attach(files, run.manifest, run.focus.view)
