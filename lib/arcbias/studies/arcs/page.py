"""A run that only built arc tables, for the terminal and as a page."""

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias._core.terminal import text_table
from arcbias.drawing.page import Page, Section, Table
from arcbias.studies.page import method_section, skipped_section
from arcbias.studies.run import ARTIFICIAL_WARNING, Run


def summarise(run: Run) -> str:
    failed = run.table("skipped")
    parts = [
        ARTIFICIAL_WARNING if run.is_artificial else "",
        _totals(run),
        text_table(_sizes(run)),
        f"Failed:\n{text_table(failed['treebank', 'reason'])}" if len(failed) else "",
        f"{run.ending()}\nTo list the tables and the recipes: arcbias sql {run.folder}",
    ]
    return "\n\n".join(filter(None, parts))


def page(run: Run) -> Page:
    sizes = Table("Treebanks", "arcbias sql queries their arcs, a row for each word.", _sizes(run))
    return Page(
        _totals(run),
        "Arc tables",
        [Section("What was read", [sizes]), skipped_section(run), method_section(run)],
        ARTIFICIAL_WARNING if run.is_artificial else None,
    )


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
