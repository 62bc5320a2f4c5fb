"""The sections that end every run's page: what was skipped, and how the run was made."""

import json
from collections.abc import Mapping

import polars as pl

from arcbias.drawing.page import Block, Section, Table
from arcbias.studies.run import Run

_MOST_BROKEN_SHOWN = 200


def skipped_section(
    run: Run, analyses: Mapping[str, str] | None = None, rows: pl.DataFrame | None = None
) -> Section:
    """`analyses` has the words for each analysis that can leave a treebank out.

    `rows` are those of the table `skipped` to show, if the page has said the others elsewhere.
    """
    skipped = (
        (run.table("skipped") if rows is None else rows)
        .group_by("treebank", "status", "reason", maintain_order=True)
        .agg(pl.col("analysis").replace(analyses or {}).str.join(", ").alias("left out of"))
        .sort(pl.col("status") != "failed", maintain_order=True)
        .select("treebank", "status", "left out of", "reason")
    )
    blocks: list[Block] = [
        Table("Treebanks left out", "", skipped) if len(skipped) else "No treebank was left out.",
        *run.on_delexicalised(),
    ]
    if len(broken := run.table("broken")):
        shown = broken.head(_MOST_BROKEN_SHOWN)
        caption = f"Here are {len(shown):,} of the {len(broken):,}. To list them all:"
        caption += ' arcbias sql RUN "SELECT * FROM broken"'
        blocks.append(Table("Broken sentences skipped", caption, shown, {"line": "d"}))
    return Section("Skipped", blocks)


def method_section(run: Run) -> Section:
    manifest = run.manifest
    versions = ", ".join(f"{name} {number}" for name, number in manifest["versions"].items())
    settings = [
        (key, json.dumps(item, ensure_ascii=False))
        for key, value in run.job.items()
        for item in (value if key == "algorithms" else [value])
    ]
    rows = pl.DataFrame([*settings, ("versions", versions)], ["key", "value"], orient="row")
    caption = "manifest.json also has the SHA-256 of every input."
    return Section("Settings", [Table("The job, as resolved", caption, rows)])
