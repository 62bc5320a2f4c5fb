"""The error profiles as charts."""

import altair as alt
import polars as pl

from arcbias.drawing.charts import COLOURS, Marks, layered, level, series, tooltips
from arcbias.drawing.page import Block, Figure, Missing
from arcbias.evaluation.profiles import FACTORS
from arcbias.tools.evaluate.page.results import Evaluation

MOST_BINS_DRAWN = 24
_MOST_SYSTEMS = len(COLOURS)


def title_of(factor: str) -> str:
    return factor.replace("_", " ").replace("nonproj", "non-proj")


def profile_figures(results: Evaluation) -> list[Block]:
    """All systems' precision and recall over all treebanks, by each factor."""
    systems = results.complete[:_MOST_SYSTEMS]
    if not systems:
        return [Missing("Profiles over all treebanks", "no system has a parse of every treebank")]
    rows = results.table("profiles").filter(
        pl.col("treebank").is_null(), pl.col("system").is_in(systems)
    )
    text = (
        "The words of all treebanks are pooled here, so a large treebank weighs more. Precision"
        " sorts a parser's arcs by its own trees, and recall sorts the gold arcs by the gold trees."
        " An upright line is a 95% interval."
    )
    if len(systems) < len(results.complete):
        text += f" The figures have the best {len(systems)} systems; the explorer has all."
    if others := [name for name in results.systems if name not in results.complete]:
        text += f" Left out, for want of a parse of some treebank: {', '.join(others)}."
    marks = series("system", systems, results.systems)
    return [text, *(_figure(name, rows.filter(factor=name), marks) for name in FACTORS)]


def _figure(factor: str, rows: pl.DataFrame, marks: Marks) -> Figure:
    bins = rows["bin"].unique(maintain_order=True).to_list()
    caption = f"The bins go by {FACTORS[factor].meaning}."
    if len(bins) > MOST_BINS_DRAWN:
        caption += f" These are the commonest {MOST_BINS_DRAWN} of {len(bins)}."
    long = pl.concat(
        rows.filter(pl.col("bin").is_in(bins[:MOST_BINS_DRAWN])).select(
            "system",
            "bin",
            measure=pl.lit(name),
            value=name,
            low=f"{name}_low",
            high=f"{name}_high",
        )
        for name in ("precision", "recall")
    ).with_columns(pl.selectors.float().round(2))
    width = 420 if len(bins) > 2 else 200
    chart = scores_chart(marks, title_of(factor), "percent", bins).properties(
        data=long, width=width, height=190
    )
    title = f"Labelled precision and recall by {title_of(factor)}"
    return Figure(f"by-{factor.replace('_', '-')}", title, caption, chart.facet(column="measure:N"))


def scores_chart(
    marks: Marks, factor: str, measure: str, order: list[str] | None
) -> alt.LayerChart:
    """Each `system`'s `value`, from `low` to `high`, in each `bin`."""
    base = alt.Chart().encode(
        x=_bin_axis(factor, order),
        xOffset=alt.XOffset("system:N", sort=marks["color"]["scale"]["domain"]),
    )
    y = alt.Y("value:Q", scale=alt.Scale(zero=False), title=measure)
    return layered(
        base.mark_rule().encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q"), color=marks["color"]),
        base.mark_point(size=24).encode(
            y=y, tooltip=tooltips("system:N", "bin:N", value=".1f"), **marks
        ),
    )


def explorer_charts(results: Evaluation) -> dict[str, alt.LayerChart]:
    """The page's script gives them their data and their titles."""
    scores = scores_chart(series("system", results.systems), "bin", "percent", None)
    x = _bin_axis("bin", None)
    difference = layered(
        level(y=0),
        alt.Chart().mark_rule(color="black").encode(x=x, y="low:Q", y2="high:Q"),
        alt.Chart()
        .mark_point(color="black", size=24)
        .encode(x=x, y=alt.Y("value:Q", title="points")),
    )
    size = {"data": alt.NamedData("rows"), "width": 410, "height": 220}
    return {"scores": scores.properties(**size), "difference": difference.properties(**size)}


def _bin_axis(title: str, order: list[str] | None) -> alt.X:
    """Lines part the bins, so that each point is seen to belong to one."""
    axis = alt.Axis(labelAngle=-45, labelOverlap=False, grid=True, tickBand="extent")
    scale = alt.Scale(type="band", paddingInner=0.25, paddingOuter=0.125)
    return alt.X("bin:N", sort=order, title=title, axis=axis, scale=scale)
