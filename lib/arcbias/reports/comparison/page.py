"""The page of a comparison of two runs."""

from collections.abc import Iterator
from typing import cast

import altair as alt
import polars as pl

from arcbias._core.terminal import with_interval
from arcbias.drawing.charts import (
    joined_points,
    layered,
    level,
    series,
    ticks_by_algorithm,
    tooltips,
)
from arcbias.drawing.page import Block, Figure, Missing, Page, Section, Table
from arcbias.engine.stored_run import StoredRun
from arcbias.evaluation.scores import FULL_LABELS
from arcbias.reports.comparison.treebanks import STATUSES
from arcbias.studies.paper.comparing import COMMON
from arcbias.studies.paper.page.distributions import bin_axis
from arcbias.tools.diff.page.counts import diff_sections, in_words
from arcbias.treebank.bins import UNBINNED

_SIDES = ("first", "second")
_MOST_TELLING_FIRST = ("failed", "changed", "renamed", "removed", "added")
_MOST_MOVES = 15
_LEAST_MOVE = 0.01
_IN_COMMON = "On the treebanks that have results in both runs."


def _warnings(settings: pl.DataFrame) -> list[str]:
    return [
        f"{key} differs: {first}, then {second}. That can move the figures as much as the data"
        for key, first, second in settings.iter_rows()
    ]


def page(run: StoredRun) -> Page:
    counts, trees = diff_sections(run) if _has_diff(run) else ([], [])
    sections = [Section("Treebanks", [_treebanks(run), *counts]), *_figure_sections(run)]
    shown, warning = [block for section in sections for block in section.blocks], None
    if len(settings := run.table("settings")):
        warning = f"The runs differ in {', '.join(settings['key'])}."
        caption = "These can move the figures as much as the data does."
        sections.insert(1, Section("Settings", [Table("What differs", caption, settings)]))
    headline, *others = _findings(run)
    byline = " · ".join([*others, *_runs(run)])
    headline += _mean_move(run)
    summary = [*(f"WARNING: {each}" for each in _warnings(settings)), headline, *shown]
    return Page(headline, byline, [*sections, *trees], warning, summary)


def _mean_move(run: StoredRun) -> str:
    """What the headline adds, if both runs have scores."""
    changes = run.table("scores")["uas_change"] if "means" in run.tables else pl.Series()
    mean = cast(float, changes.mean())
    return f", and the mean UAS moves by {mean:+z.2f}" if changes.count() else ""


def _runs(run: StoredRun) -> list[str]:
    return [
        f"{side.capitalize()}: {each['folder']}, {each['data']}"
        for side, each in zip(_SIDES, run.manifest["runs"], strict=True)
    ]


def _findings(run: StoredRun) -> list[str]:
    statuses = run.table("treebanks")["status"].to_list()
    shown = (each for each in STATUSES if each != "failed" or each in statuses)
    treebanks = "Treebanks: " + ", ".join(f"{statuses.count(each):,} {each}" for each in shown)
    return [in_words(run), treebanks] if _has_diff(run) else [treebanks]


def _has_diff(run: StoredRun) -> bool:
    """A comparison of format 1 has none."""
    return "changes" in run.tables


def _figure_sections(run: StoredRun) -> Iterator[Section]:
    if "means" not in run.manifest["tables"]:
        yield Section(
            "Figures", [Missing("Scores and EMDs", "not both runs are of the paper's study")]
        )
        return
    yield Section("Scores", _scores(run))
    yield Section("EMD", [_means(run, "emd", "Mean EMD, all lengths together", ".3f")])
    yield Section("Correlations", _correlations(run))


def _treebanks(run: StoredRun) -> Block:
    rows = (
        run.table("treebanks")
        .filter(pl.col("status") != "unchanged")
        .sort(pl.col("status").cast(pl.Enum(_MOST_TELLING_FIRST)), maintain_order=True)
    )
    if rows.is_empty():
        return "Both runs read the same treebanks."
    renamed = pl.format("was {}", "earlier_name")
    what = pl.concat_str(renamed, "changes", separator="; ", ignore_nulls=True)
    rows = rows.select("treebank", "status", _headed("words"), what.alias("what changed"))
    caption = (
        "For each split: the sentences that came or went, and the fields that differ in the rest."
    )
    # The cause of a failure can quote the treebank.
    return Table(
        "What happened to them", caption, rows, is_for_papers="failed" not in rows["status"]
    )


def _means(run: StoredRun, measure: str, title: str, style: str) -> Table | Missing:
    is_unbinned = pl.col("bin").fill_null(UNBINNED) == UNBINNED
    rows = run.table("means").filter(is_unbinned, measure=measure, subset=COMMON)
    if not rows["change"].count():
        return Missing(title, "no algorithm has one in both runs")
    rows = rows.select("algorithm", _treebank_counts(), *_SIDES, "change")
    return Table(
        f"{title}, on the treebanks in common",
        "",
        rows,
        {**dict.fromkeys(_SIDES, style), "change": f"+z{style}"},
    )


def _scores(run: StoredRun) -> list[Block]:
    blocks: list[Block] = [
        _means(run, name, f"Mean {name.upper()}", ".2f") for name in ("uas", "las")
    ]
    if "las" not in run.table("means")["measure"] and FULL_LABELS in run.table("means")["measure"]:
        blocks[-1] = _means(run, FULL_LABELS, "Mean LAS with whole labels", ".2f")
    return [*blocks, *_moves_figure(run), *_largest_moves(run)]


def _moves_figure(run: StoredRun) -> list[Figure]:
    rows = run.table("scores").select("treebank", "algorithm", "uas_change").drop_nulls()
    if rows.is_empty():
        return []
    chart = ticks_by_algorithm(rows, "uas_change", "second run minus first (points)")
    return [Figure("moves", "The change in UAS", f"A tick is a treebank. {_IN_COMMON}", chart)]


def _largest_moves(run: StoredRun) -> list[Table]:
    """A comparison that an earlier version stored has no intervals, and LAS with whole labels."""
    scores = run.table("scores")
    las = "las" if "las_change" in scores and scores["las_change"].count() else FULL_LABELS
    measures = {"uas": "UAS", las: "LAS" if las == "las" else "LAS with whole labels"}
    size = pl.max_horizontal(pl.col(f"{name}_change").abs() for name in measures)
    moved = scores.filter(size >= _LEAST_MOVE).sort(size, descending=True, maintain_order=True)
    if moved.is_empty():
        return []
    shown = moved.head(_MOST_MOVES)
    rows = shown.select("treebank", "algorithm")
    for name, title in measures.items():
        ends = (
            shown.get_column(end, default=pl.Series(end, [None] * len(shown)))
            for end in (f"{name}_low", f"{name}_high")
        )
        change = with_interval(pl.DataFrame([shown[f"{name}_change"], *ends]), "+z.2f")
        rows = rows.with_columns(
            shown[f"{name}_second"].alias(f"{title} second"), change.alias(f"change in {title}")
        )
    caption = f"{len(rows)} of the {len(moved):,} that moved. " * (len(rows) < len(moved)) + (
        "Where both runs have the same test"
        " sentences, a change has its 95% interval. For all of them:"
        ' arcbias sql FOLDER "SELECT * FROM scores"'
    )
    formats = {f"{title} second": ".2f" for title in measures.values()}
    return [Table("The largest moves in UAS or LAS", caption, rows, formats)]


def _correlations(run: StoredRun) -> list[Block]:
    title = "r between δUAS and EMD"
    rows = (
        run.table("correlations")
        .filter(subset=COMMON)
        .filter(pl.col("r_change").count().over("group") > 0)
    )
    if rows.is_empty():
        return [Missing(title, "no group has one in both runs")]
    caption = f"Below zero, a closer fit goes with better parsing. {_IN_COMMON}"
    blocks: list[Block] = [Figure("correlations", title, caption, _chart(rows))]
    for (group,), of_group in rows.group_by("group", maintain_order=True):
        table = of_group.select("bin", _treebank_counts(), _headed("r"), change="r_change")
        formats = {"r first": "z.3f", "r second": "z.3f", "change": "+z.3f"}
        blocks.append(Table(f"{title}, {group} algorithms", _IN_COMMON, table, formats))
    return blocks


def _chart(rows: pl.DataFrame) -> alt.FacetChart:
    binned = rows.filter(pl.col("bin") != UNBINNED)
    points = pl.concat(
        binned.select("group", "bin", r=f"r_{side}", run=pl.lit(side)) for side in _SIDES
    )
    tooltip = tooltips("run:N", "bin:N", r=".3f")
    lines = joined_points(
        alt.Chart().encode(x=bin_axis(), y="r:Q", tooltip=tooltip), series("run", _SIDES)
    )
    return layered(level(y=0), lines, data=points, width=370, height=180).facet(
        column=alt.Column("group:N", sort=rows["group"].unique(maintain_order=True).to_list()),
    )


def _headed(name: str, heading: str | None = None) -> pl.Expr:
    columns = pl.col(f"{name}_{side}" for side in _SIDES)
    return columns.name.replace(f"{name}_", f"{heading or name} ")


def _treebank_counts() -> pl.Expr:
    first, second = (pl.col(f"treebanks_{side}").fill_null(0) for side in _SIDES)
    both = pl.format("{} to {}", first, second)
    return pl.when(first == second).then(first.cast(pl.String)).otherwise(both).alias("treebanks")
