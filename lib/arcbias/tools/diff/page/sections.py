"""The page of `arcbias diff`, and its summary for the terminal."""

from collections.abc import Iterator

import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.page import Block, Page, Section, Table
from arcbias.engine.stored_run import StoredRun
from arcbias.tools.diff.page.counts import diff_sections, in_words
from arcbias.tools.diff.tables import RENAMED, UNCHANGED
from arcbias.tools.diff.words import ADDED, CHANGED, REMOVED

_MOST_LISTED, _MOST_ROWS = 10, 15


def page(run: StoredRun) -> Page:
    counts, trees = diff_sections(run)
    first = Section("Changes", [*_treebanks(run), *counts] or ["The two editions are the same."])
    summary = [f"{in_words(run)}.", *_treebanks(run), *counts, *_first_changes(run)]
    return Page(in_words(run), _byline(run), [first, *trees], _warning(run), summary)


def _first_changes(run: StoredRun) -> Iterator[Block]:
    changes = run.table("changes")
    rows = changes.head(_MOST_LISTED).select(
        pl.format("{}:{}", "file", "line").alias("where"), "sent_id", "status", "fields"
    )
    yield Table("The first changes" if len(rows) < len(changes) else "The changes", "", rows)
    if len(rows) < len(changes):
        yield f'To list all {len(changes):,}: arcbias sql RUN "SELECT * FROM changes"'


def _byline(run: StoredRun) -> str:
    totals = run.table("totals")
    old = _edition(run.job["old"], run.manifest["old"]["releases"], totals["old_sentences"])
    new = _edition(run.job["treebanks"], run.manifest["releases"], totals["sentences"])
    return f"From {old} to {new}"


def _edition(place: str, releases: list[str], sentences: pl.Series) -> str:
    details = [each for each in releases if each not in place]
    return f"{place} ({', '.join([*details, counted(int(sentences.sum()), 'sentence')])})"


def _warning(run: StoredRun) -> str | None:
    notes = []
    if run.failed:
        notes.append(f"Failed, and left out of all counts: {counted(len(run.failed), 'treebank')}.")
    if broken := run.manifest["skipped_sentences"] + run.manifest["old"]["skipped_sentences"]:
        notes.append(
            f"Skipped: {counted(broken, 'broken sentence')}. One that is sound in the other edition"
            " counts as added or removed."
        )
    return " ".join(notes) or None


def _treebanks(run: StoredRun) -> list[Block]:
    totals = run.table("totals")
    if len(totals) == 1:
        return []
    name = pl.coalesce(pl.format("{} (was {})", "treebank", "old_name"), "treebank")
    names = {
        status: totals.filter(status=status).select(name).to_series()
        for status in (ADDED, REMOVED, RENAMED)
    }
    counts = (
        f"{len(totals.filter(status=each)):,} {each}" for each in (CHANGED, *names, UNCHANGED)
    )
    lists = (
        f"{status.capitalize()}: {', '.join(own)}." for status, own in names.items() if len(own)
    )
    return [" ".join([f"Treebanks: {', '.join(counts)}.", *lists])]
