"""A run of the job `arcs`, for the terminal and as a page."""

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias.drawing.page import Block, Page, Section, Table
from arcbias.engine.stored_run import StoredRun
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


def page(run: StoredRun) -> Page:
    sizes = Table("Treebanks", "arcbias sql queries their arcs and sentences.", _sizes(run))
    sections = [
        Section("Distance", [_TERMS, *distance_figures(run)]),
        Section("Head direction", [direction_figure(run)]),
        Section("Treebanks", [shapes_table(run), sizes]),
    ]
    summary: list[Block] = [sizes, "To list the tables and the recipes: arcbias sql RUN"]
    if (share := distance_share(run)) is None:
        byline = "Arc tables, and their sentences' measures"
        return Page(_totals(run), byline, sections, summary=[_totals(run), *summary])
    headline = f"These arcs are {share:.0%} as long as they would be in a random projective order."
    return Page(headline, _totals(run), sections, summary=summary)


def _totals(run: StoredRun) -> str:
    sentences, words = run.table("splits").select("sentences", "words").sum().row(0)
    skipped = skipped_note(run.manifest["skipped_sentences"])
    return f"{run.data}: {counted(sentences, 'sentence')}, {counted(words, 'word')}{skipped}"


def _sizes(run: StoredRun) -> pl.DataFrame:
    return (
        run.table("splits")
        .group_by("treebank", maintain_order=True)
        .agg(pl.col("split").str.join(", ").alias("splits"), pl.col("sentences", "words").sum())
    )
