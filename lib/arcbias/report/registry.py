"""Each study's summary and page."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from arcbias.errors import unknown
from arcbias.outputs import HTML, Destination
from arcbias.report import arcs, comparison, optimizer
from arcbias.report.experiments import (
    homogeneity,
    learning_curves,
    n_version,
    root_position,
    sentence_length,
    word_order,
)
from arcbias.report.html import render
from arcbias.report.page import Page
from arcbias.report.paper import sections, summary
from arcbias.report.run import Focus, Run
from arcbias.runtime.folder import RunFolder


class _Reporter(NamedTuple):
    summary: Callable[[Run], str]
    page: Callable[[Run, Focus], Page]


_STORIES = {
    "root-position": root_position.STORY,
    "homogeneity": homogeneity.STORY,
    "sentence-length": sentence_length.STORY,
    "learning-curves": learning_curves.STORY,
    "n-version": n_version.STORY,
    "word-order": word_order.STORY,
}
_REPORTERS = {
    "paper": _Reporter(summary.summarise, sections.page),
    "arcs": _Reporter(arcs.summarise, arcs.page),
    "optimize": _Reporter(optimizer.summarise, optimizer.page),
    **{name: _Reporter(each.summarise, each.page) for name, each in _STORIES.items()},
    comparison.COMPARISON: _Reporter(comparison.summarise, comparison.page),
}


def summarise(folder: Path) -> str:
    """What was run, on which treebanks, and what came of it."""
    run = Run(folder)
    return _reporter(run).summary(run)


def write_report(
    folder: Path, focus: Focus | None = None, out: Path | None = None, force: bool = False
) -> Path:
    """Put the page and its figures in the run folder, or the page alone at `out`."""
    run, focus = Run(folder), focus or Focus()
    run.verify()
    elsewhere = Destination(out, run.files, force).holding(HTML)
    files = render(_reporter(run).page(run, focus), focus.view)
    page = next(iter(files))
    if out and out.resolve() != (folder / page).resolve():
        with elsewhere.writing() as draft:
            draft.write_bytes(files[page])
        return out
    target = RunFolder(folder)
    with target.writing():
        target.attach(files, run.manifest, focus.view)
    return folder / page


def _reporter(run: Run) -> _Reporter:
    if (study := run.job["study"]) not in _REPORTERS:
        raise unknown("study", study, _REPORTERS)
    return _REPORTERS[study]
