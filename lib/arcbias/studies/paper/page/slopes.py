"""The test that counts related treebanks as one, as tables and figures."""

from collections.abc import Sequence
from typing import cast

import altair as alt
import polars as pl

from arcbias._core.terminal import with_interval
from arcbias.drawing.charts import COLOURS, interval_line, layered, level, tooltips
from arcbias.drawing.page import Block, Figure, Missing, Table
from arcbias.engine.stored_run import StoredRun
from arcbias.statistics.slopes import SLOPE_SCHEMA
from arcbias.studies.paper.page.results import PaperRun
from arcbias.studies.paper.slopes import TESTED_BIN

SLOPE_AXIS = "slope (points of UAS per word of EMD)"
_MOST_FAMILIES = 20


def own_slopes(results: PaperRun, without_families: bool = False) -> pl.DataFrame:
    """Those under the run's own reading. A run of format 1 has none."""
    if "slopes" not in results.run.tables:
        return pl.DataFrame(schema={"group": str, "bin": str, "without": str, **SLOPE_SCHEMA})
    slopes = results.table("slopes")
    is_wanted = pl.col("without").is_not_null() == without_families
    return slopes.filter(results.job.reading.holds(slopes.columns), is_wanted)


def slope_table(title: str, caption: str, rows: pl.DataFrame, labels: Sequence[str]) -> Table:
    """With whichever of `p_holm`, `power` and `verdict` the rows have."""
    later = {"p_holm": "corrected p", "power": "power", "verdict": "verdict"}
    shown = rows.select(
        *labels,
        "clusters",
        with_interval(rows["slope", "low", "high"], "+z.2f").alias("slope (95% interval)"),
        "r_within",
        "p",
        *(pl.col(name).alias(later[name]) for name in later if name in rows and rows[name].count()),
    )
    formats = {"r_within": "+z.2f", "p": ".4f", "corrected p": ".4f"}
    return Table(title, caption, shown, formats)


def slope_chart(rows: pl.DataFrame, label: str, panel: str) -> alt.FacetChart:
    """A point and an interval for each `label`. A diamond marks its `original`, if it has one."""
    labels, panels = (rows[name].unique(maintain_order=True).to_list() for name in (label, panel))
    base = alt.Chart().encode(y=alt.Y(f"{label}:N", sort=labels, title=None))
    x = alt.X("slope:Q", title=SLOPE_AXIS, axis=alt.Axis(tickCount=5), scale=alt.Scale(padding=10))
    tooltip = tooltips(f"{label}:N", slope=".2f", p=".2f")
    layers = [
        level(x=0),
        interval_line(base, "slope"),
        base.mark_point(color=COLOURS[0]).encode(x=x, tooltip=tooltip),
    ]
    data = rows.select(label, panel, "slope", "low", "high", "p")
    if "original" in rows:
        data = data.with_columns(rows["original"])
        diamond = base.mark_point(shape="diamond", size=90, filled=False, color=COLOURS[1])
        layers.append(diamond.encode(x="original:Q"))
    chart = layered(*layers, data=data, width=300, height=alt.Step(20))
    facets = chart.facet(column=alt.Column(f"{panel}:N", sort=panels))
    return cast(alt.FacetChart, facets.resolve_scale(x="independent"))


def related_languages(results: PaperRun) -> list[Block]:
    title, rows = "The slope in each bin", own_slopes(results).drop_nulls("slope")
    if rows.is_empty():
        older = "slopes" not in results.run.tables and "the run is older than this test"
        reason = results.obstacle("distributions") or older or "it takes two clusters of treebanks"
        return [Missing(title, reason)]
    caption = "The bin gives the sentences of the EMD. p is corrected over a group's bins."
    return [slope_table(title, caption, rows, ["group", "bin"]), *without_each_family(results)]


def without_each_family(results: PaperRun) -> list[Figure]:
    rows = own_slopes(results, without_families=True).drop_nulls("slope")
    if rows.is_empty():
        return []
    largest = rows.sort("treebanks", "without")["without"].unique(maintain_order=True)
    shown = rows.filter(pl.col("without").is_in(list(largest[:_MOST_FAMILIES])))
    left = pl.col("treebanks").max().over("without")
    shown = shown.sort("treebanks", "without").with_columns(
        label=pl.format("{} ({})", "without", left)
    )
    groups = pl.col("group").cast(pl.Enum(list(results.job.groups)))
    caption = (
        f"For the EMD of sentences of {TESTED_BIN} words. A row names the family that is left out,"
        " with the number of treebanks that remain. The largest families come first. A line is the"
        " 95% interval, where five clusters remain."
    )
    chart = slope_chart(shown.sort(groups, maintain_order=True), "label", "group")
    return [Figure("families", "The slope with each family left out", caption, chart)]


def seed_noise_in_words(run: StoredRun) -> str:
    if "seed_noise" not in run.tables or run.table("seed_noise").is_empty():
        return (
            "Each parser was trained once, so it is not known how much of δUAS is chance in"
            " training. The job key seeds measures that."
        )
    noise = run.table("seed_noise").drop_nulls("share")
    labels = noise.select(pl.concat_str(pl.col("^(learner|group)$"), separator=", ")).to_series()
    shares = " and ".join(
        f"{'under 1%' if 0 < share < 0.005 else format(share, '.0%')} ({label})"
        for label, share in zip(labels, noise["share"], strict=True)
    )
    return (
        f"Each score is the mean over {run.job['seeds']} seeds. Chance in training accounts for"
        f" {shares or 'none'} of the variance of δUAS that is left."
    )
