"""Figures 1 and 2: precision and recall by displacement."""

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.charts import (
    OTHER_COLOURS,
    Marks,
    joined_points,
    layered,
    level,
    series,
    tooltips,
)
from arcbias.drawing.page import Figure, Missing
from arcbias.statistics.slopes import SIGNIFICANCE
from arcbias.studies.paper.page.published import TABLE_NUMBERS
from arcbias.studies.paper.page.results import PLOTTED_DISPLACEMENTS, PaperRun

_WIDTH = 400
_SMALLEST_P = 1e-4
P_AXIS = f"The dashed line is p = {SIGNIFICANCE}, uncorrected. The axis stops at {_SMALLEST_P:.4f}."
_IS_PLOTTED = pl.col("displacement").abs() <= PLOTTED_DISPLACEMENTS


def displacement_axis() -> alt.X:
    edge = PLOTTED_DISPLACEMENTS + 0.5
    return alt.X(
        "displacement:Q",
        scale=alt.Scale(domain=[-edge, edge], nice=False),
        axis=alt.Axis(values=list(range(-PLOTTED_DISPLACEMENTS, PLOTTED_DISPLACEMENTS + 1, 5))),
        title="displacement (head − dependent)",
    )


def p_axis(field: str, title: str) -> alt.Y:
    return alt.Y(
        f"{field}:Q",
        scale=alt.Scale(type="log", domain=[_SMALLEST_P, 1]),
        axis=alt.Axis(format="~g", values=[_SMALLEST_P, 0.01, 1]),
        title=title,
    )


def floored(p: str) -> pl.Expr:
    """A logarithmic axis has no room for 0."""
    return pl.col(p).clip(lower_bound=_SMALLEST_P)


def pair_name() -> pl.Expr:
    return pl.format("{} vs {}", "first", "second").alias("pair")


def by_displacement(results: PaperRun, group: str) -> Figure | Missing:
    """The control has no figure of its own, unless it is all that was run."""
    job, name = results.job, f"figure-{TABLE_NUMBERS.get(group, group)}"
    title = f"Precision and recall by displacement, {group} algorithms"
    if group in TABLE_NUMBERS:
        title = f"Figure {TABLE_NUMBERS[group]}. {title}"
    scores = results.table("displacement_scores").filter(_IS_PLOTTED)
    if scores.filter(group=group).is_empty():
        obstacle = results.obstacle("displacement", group)
        return Missing(title, obstacle or "no arcs between words were parsed")
    algorithms = [*job.groups.get(group, []), *job.controls]
    scores = scores.filter(pl.col("algorithm").is_in(algorithms))
    marks = series("algorithm", algorithms, [*results.algorithms, *job.controls])
    panels = [_scores(scores, marks)]
    caption = (
        "Precision is the share of a parser's arcs that are right, and recall the share of the"
        " treebank's arcs that it finds. A negative displacement means that the head comes first."
        f" The lines are means over {counted(scores['treebank'].n_unique(), 'treebank')}, in a band"
        " of one standard deviation."
    )
    if job.controls:
        caption += f" A control has no inherent distribution: {', '.join(job.controls)}."
    tests = results.of_some_pairs("displacement_tests").filter(
        _IS_PLOTTED, pl.col("first").is_in(algorithms)
    )
    if tests["p"].count():
        panels += [_tests(tests, "p", "p, unpaired"), _tests(tests, "p_paired", "p, paired")]
        caption += (
            " Below are the paper's t-test between two algorithms, and the test that pairs them by"
            f" treebank. {P_AXIS}{results.on_pairs}"
        )
    else:
        caption += " The t-tests could not be computed: they need two algorithms and two treebanks."
    apart = alt.Resolve(scale=alt.ScaleResolveMap(color="independent", shape="independent"))
    chart = alt.VConcatChart(vconcat=panels, resolve=apart, spacing=12)
    return Figure(name, title, caption, chart)


def _scores(scores: pl.DataFrame, marks: Marks) -> alt.FacetChart:
    mean, sd = pl.col("value").mean(), pl.col("value").std().fill_null(0)
    means = (
        scores.unpivot(
            ["precision", "recall"], index=["algorithm", "displacement"], variable_name="measure"
        )
        .group_by("measure", "algorithm", "displacement")
        .agg(mean=mean, low=(mean - sd).clip(0, 100), high=(mean + sd).clip(0, 100))
        .with_columns(side=pl.col("displacement") > 0)
        .sort("measure", "algorithm", "displacement")
    )
    base = alt.Chart().encode(x=displacement_axis(), detail="side:N")
    band = base.mark_area(fillOpacity=0.1).encode(y="low:Q", y2="high:Q", color=marks["color"])
    lines = joined_points(
        base.encode(
            y=alt.Y("mean:Q", scale=alt.Scale(domain=[0, 100]), title="percent"),
            tooltip=tooltips("algorithm:N", "displacement:Q", mean=".1f"),
        ),
        marks,
    )
    return layered(band, lines, data=means, width=_WIDTH, height=200).facet(column="measure:N")


def _tests(tests: pl.DataFrame, p: str, title: str) -> alt.FacetChart:
    rows = tests.select(pair_name(), "measure", "displacement", floored(p))
    marks = series(
        "pair",
        rows["pair"].unique(maintain_order=True).to_list(),
        legend=p == "p",
        colours=OTHER_COLOURS,
    )
    points = (
        alt.Chart()
        .mark_point(size=30)
        .encode(
            x=displacement_axis(),
            y=p_axis(p, title),
            tooltip=tooltips("pair:N", "displacement:Q", **{p: ".2g"}),
            **marks,
        )
    )
    return layered(level(y=SIGNIFICANCE), points, data=rows, width=_WIDTH, height=90).facet(
        column=alt.Column("measure:N", header=None)
    )
