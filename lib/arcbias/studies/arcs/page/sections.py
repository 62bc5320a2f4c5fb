"""A run of the job `arcs`, for the terminal and as a page."""

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias._core.terminal import text_table
from arcbias.drawing.page import Page, Section, Table
from arcbias.engine.run import ARTIFICIAL_WARNING, Run
from arcbias.engine.sections import method_section, skipped_section
from arcbias.studies.arcs.page.typology import (
    direction_figure,
    distance_figures,
    distance_share,
    shapes_table,
)

_TERMS = (
    "An arc's distance is the number of words from its head to its dependent. To see whether a"
    " language keeps its arcs short, the words of each tree are put in other orders. An order is"
    " projective if the words of every subtree stand together, so that no arcs cross."
)


def summarise(run: Run) -> str:
    failed = run.table("skipped")
    parts = [
        ARTIFICIAL_WARNING if run.is_artificial else "",
        _totals(run),
        text_table(_sizes(run)),
        f"Failed:\n{text_table(failed['treebank', 'reason'])}" if len(failed) else "",
        run.ending(),
        f"To list the tables and the recipes: arcbias sql {run.folder}",
    ]
    return "\n\n".join(filter(None, parts))


def page(run: Run) -> Page:
    sizes = Table("Treebanks", "arcbias sql queries their arcs and sentences.", _sizes(run))
    sections = [
        Section("Distance", [_TERMS, *distance_figures(run)]),
        Section("Head direction", [direction_figure(run)]),
        Section("Treebanks", [shapes_table(run), sizes]),
        skipped_section(run),
        method_section(run),
    ]
    warning = ARTIFICIAL_WARNING if run.is_artificial else None
    if (share := distance_share(run)) is None:
        return Page(_totals(run), "Arc tables, and their sentences' measures", sections, warning)
    headline = f"These arcs are {share:.0%} as long as they would be in a random projective order."
    return Page(headline, _totals(run), sections, warning)


def _totals(run: Run) -> str:
    sentences, words = run.table("splits").select("sentences", "words").sum().row(0)
    skipped = skipped_note(run.manifest["skipped_sentences"])
    return f"{run.data}: {counted(sentences, 'sentence')}, {counted(words, 'word')}{skipped}"


def _sizes(run: Run) -> pl.DataFrame:
    return (
        run.table("splits")
        .group_by("treebank", maintain_order=True)
        .agg(pl.col("split").str.join(", ").alias("splits"), pl.col("sentences", "words").sum())
    )
