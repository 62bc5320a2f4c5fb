"""A run's page as plain data: from its study or, if that was a user's, as the run stored it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.terminal import paragraph
from arcbias.drawing.page import Block, Page, Section, Table
from arcbias.engine.corpus_tables import SHARED_TABLES
from arcbias.engine.methods import on_the_parsers
from arcbias.engine.sections import BROKEN, NONE_LEFT_OUT, SKIPPED, method_section, skipped_section
from arcbias.engine.stored_run import ARTIFICIAL_WARNING, StoredRun
from arcbias.engine.study import Study
from arcbias.runtime.versions import versions
from arcbias.studies.registry import SHIPPED, WITHOUT_A_JOB, shipped_study

_MOST_ROWS_SHOWN, _MOST_SKIPPED_PRINTED = 200, 5


def page_of(run: StoredRun, study: Study | None = None) -> dict[str, Any]:
    """A user's study is never looked for: it is given, or not run."""
    name = run.job["study"]
    study = study or (shipped_study(name) if name in SHIPPED else None)
    if any(run.focus) and not (study and study.has_views):
        raise ArcbiasError(f"the report of {name} has no figure for one bin or treebank")
    if name in WITHOUT_A_JOB:
        own = import_module(WITHOUT_A_JOB[name])
        methods = list(own.methods(run)) if hasattr(own, "methods") else []
        return _as_data(own.page(run), run, methods)
    if study is None:
        if stored := run.stored_page():
            return stored
        raise ArcbiasError(f"{run.folder} has no page, as its run made none; run {name} again")
    if not isinstance(page := (study.page or _tables_page)(run), Page):
        raise ArcbiasError(
            f"page should return an arcbias.drawing.Page, not a {type(page).__name__}"
        )
    methods = list((study.methods or on_the_parsers)(run))
    return _as_data(_completed(page, run), run, methods)


def current_page(run: StoredRun) -> dict[str, Any]:
    """The same, and at no cost if the run has stored one that this very code made."""
    stored = None if any(run.focus) else run.stored_page()
    return stored if stored and stored.get("versions") == versions() else page_of(run)


def summary_of(run: StoredRun, page: Mapping[str, Any], study: Study | None) -> str:
    """What was run, on which treebanks, and what came of it."""
    if study and study.summary:
        return study.summary(run)
    head = "\n".join(paragraph(page[key]) for key in ("warning", "byline") if page[key])
    return "\n\n".join(filter(None, [head, *page["summary"], ending_of(run)]))


def ending_of(run: StoredRun) -> str:
    counts = [f"{count:,} {outcome}" for outcome, count in run.manifest.get("tasks", {}).items()]
    return f"Tasks: {', '.join(counts)}\n" * bool(counts) + f"Tables: {run.folder}"


def _completed(page: Page, run: StoredRun) -> Page:
    """Every study's page ends with what was skipped, and with its settings."""
    sections = [each for each in page.sections if each.title != SKIPPED]
    skipped = next((each for each in page.sections if each.title == SKIPPED), None)
    skipped = skipped or skipped_section(run)
    return replace(
        page,
        sections=[*sections, skipped, method_section(run)],
        summary=[*in_brief(skipped, run), *(page.summary or [page.headline])],
    )


def in_brief(skipped: Section, run: StoredRun) -> Iterator[Block]:
    """What the terminal says of the section on what was skipped."""
    for block in skipped.blocks:
        if not isinstance(block, Table):
            yield from [] if block is NONE_LEFT_OUT else [block]
        elif block.title == BROKEN:
            broken = counted(len(run.table("broken")), "broken sentence")
            yield f"Skipped {broken}: see the table `broken`"
        else:
            rest = len(block.rows) - _MOST_SKIPPED_PRINTED
            more = f" ({rest:,} more are in the table `skipped`)" if rest > 0 else ""
            yield replace(block, title=block.title + more, rows=block.rows[:_MOST_SKIPPED_PRINTED])


def _as_data(page: Page, run: StoredRun, methods: Sequence[Any]) -> dict[str, Any]:
    warnings = ARTIFICIAL_WARNING if run.is_artificial else None, page.warning
    marked = replace(page, warning=" ".join(filter(None, warnings)) or None)
    return marked.to_json() | {"methods": methods, "versions": versions()}


def _tables_page(run: StoredRun) -> Page:
    names, blocks = [name for name in run.tables if name not in SHARED_TABLES], []
    for name in names:
        rows = run.scan(name).head(_MOST_ROWS_SHOWN + 1).collect()
        caption = f"Its first {_MOST_ROWS_SHOWN} rows." if len(rows) > _MOST_ROWS_SHOWN else ""
        blocks.append(Table(name, caption, rows.head(_MOST_ROWS_SHOWN)))
    headline = f"{run.job['study']} gave {counted(len(names), 'table')}: {', '.join(names)}"
    return Page(headline, run.data, [Section("Tables", blocks)])
