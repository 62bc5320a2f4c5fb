"""The correlations under every reading, as a grid."""

import altair as alt
import polars as pl

from arcbias.drawing.charts import layered, tooltips
from arcbias.drawing.page import Figure, Missing
from arcbias.statistics.correlations import FEWEST_TO_RESAMPLE
from arcbias.statistics.slopes import SIGNIFICANCE
from arcbias.studies.paper.page.distributions import bin_axis
from arcbias.studies.paper.page.finding import CONTRADICTS, SUPPORTS
from arcbias.studies.paper.page.results import PaperRun

INTRODUCTION = (
    "The paper leaves four choices open. Of a random tree, one can count the arcs that were built,"
    " those between words only, or all, with unattached words as root arcs. Of the treebank, one"
    " can count the arcs between words, or all. Covington's random walk may Shift or not. And the"
    " UAS can be that of the whole treebank or of the bin. Each row is one combination, with the"
    " same parsers."
)


def readings_grid(results: PaperRun, group: str) -> Figure | Missing:
    title = f"r_within under every reading, {group} algorithms"
    table = results.table("readings").filter(group=group)
    if not table["r"].count():
        return Missing(title, results.no_correlation(group) or "")
    if not table["r_within"].count():
        return Missing(title, f"it takes {FEWEST_TO_RESAMPLE} treebanks")
    is_own = results.job.reading.holds(table.columns)
    cells = table.select(
        "bin",
        "r",
        "r_within",
        "p_holm",
        reading=pl.format(
            "{}{} · {} · {} · {}",
            pl.when(is_own)
            .then(pl.lit("this run: "))
            .when(pl.col("reading") != "custom")
            .then(pl.col("reading") + ": ")
            .otherwise(pl.lit("")),
            "reading_random_arcs",
            "reading_observed_arcs",
            pl.when("reading_covington_shift").then(pl.lit("Shift")).otherwise(pl.lit("no Shift")),
            "reading_uas",
        ),
        mark=pl.when(SUPPORTS)
        .then(pl.lit("*"))
        .when(CONTRADICTS)
        .then(pl.lit("†"))
        .otherwise(pl.lit("")),
    )
    rows = alt.Y(
        "reading:N",
        scale=alt.Scale(domain=cells["reading"].unique(maintain_order=True).to_list()),
        title="random arcs · observed arcs · Covington · UAS",
        # Beside the rows, it would be printed over the longest of their names.
        axis=alt.Axis(
            titleAngle=0, titleAlign="right", titleBaseline="bottom", titleX=-7, titleY=-4
        ),
    )
    tooltip = tooltips("reading:N", "bin:N", r=".3f", r_within=".3f", p_holm=".3f")
    base = alt.Chart(cells.drop_nulls("r_within")).encode(
        x=bin_axis(unbinned=True), y=rows, tooltip=tooltip
    )
    colours = alt.Scale(domain=[-1, 0, 1], range=["#3d9bd4", "white", "#e8853a"], interpolate="rgb")
    chart = layered(
        base.mark_rect(stroke="white").encode(
            color=alt.Color("r_within:Q", scale=colours, legend=alt.Legend(orient="right"))
        ),
        base.transform_calculate(text="format(datum.r_within, '.2f') + datum.mark")
        .mark_text(fontSize=10)
        .encode(text="text:N"),
        width=alt.Step(44),
        height=alt.Step(17),
    )
    caption = (
        f"* marks a bin where the shuffled p is under {SIGNIFICANCE} after Holm's correction, and a"
        " closer fit goes with better parsing; † one where it goes with worse."
    )
    return Figure(f"readings-{group}", title, caption, chart)
