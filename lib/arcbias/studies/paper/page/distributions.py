"""Figures 3 and 4: one treebank's distributions, and the sizes of the bins."""

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.charts import COLOURS, GREY, Marks, joined_points, layered, series, tooltips
from arcbias.drawing.page import Figure, Missing
from arcbias.engine.distributions import OBSERVED
from arcbias.studies.paper.page.displacement import displacement_axis
from arcbias.studies.paper.page.results import PLOTTED_DISPLACEMENTS, PaperRun
from arcbias.treebank.bins import BINS, UNBINNED

_PAPERS_PAIR = ["arc-standard", "arc-eager"]
_NOT_MEASURED = "no treebank's distributions were measured"


def bin_axis(unbinned: bool = False, title: str = "sentence length (words)") -> alt.X:
    names = [name for name in BINS if unbinned or name != UNBINNED]
    return alt.X(
        "bin:N",
        scale=alt.Scale(domain=names),
        axis=alt.Axis(labelAngle=-45),
        title=title,
    )


def distribution_chart(
    observed: pl.DataFrame | alt.NamedData, inherent: pl.DataFrame | alt.NamedData, marks: Marks
) -> alt.LayerChart:
    """Bars for the treebank's arcs, and a line for each `algorithm`."""
    shared: Marks = {
        "x": displacement_axis(),
        "y": alt.Y("probability:Q", title="share of arcs", axis=alt.Axis(format="%")),
        "tooltip": tooltips("displacement:Q", probability=".1%"),
    }
    key = alt.Fill("source:N", scale=alt.Scale(domain=[OBSERVED], range=["#c8c8c8"]), title=None)
    bars = alt.Chart(observed).mark_bar(size=11).encode(fill=key, **shared)
    base = alt.Chart(inherent).transform_calculate(side="datum.displacement > 0")
    lines = joined_points(base.encode(detail="side:N", **shared), marks)
    return layered(bars, lines, width=430, height=250)


def example(results: PaperRun) -> Figure | Missing:
    title = "Figure 3. Observed and inherent distributions"
    here = (pl.col("treebank") == pl.lit(results.treebank, pl.String)) & (
        pl.col("bin") == results.bin
    )
    names = _PAPERS_PAIR if set(_PAPERS_PAIR) <= set(results.algorithms) else results.algorithms[:2]
    points = results.points.filter(here, pl.col("algorithm").is_in(names)).drop_nulls("emd")
    if points.is_empty():
        absent = f"there are no arcs in {results.words}" if results.measured else _NOT_MEASURED
        return Missing(title, absent)
    labels = {
        row["algorithm"]: f"{row['algorithm']}: EMD {row['emd']:.2f}"
        + ("" if row["uas"] is None else f", UAS {row['uas']:.2f}")
        for row in points.iter_rows(named=True)
    }
    shares = (
        results.run.scan("distributions")
        .filter(here, pl.col("displacement").abs() <= PLOTTED_DISPLACEMENTS)
        .select("source", "displacement", "probability")
        .collect()
    )
    inherent = shares.filter(pl.col("source").is_in(list(labels))).with_columns(
        algorithm=pl.col("source").replace(labels)
    )
    among = [labels.get(name, name) for name in results.algorithms]
    marks = series("algorithm", list(labels.values()), among)
    chart = distribution_chart(shares.filter(source=OBSERVED), inherent, marks)
    sentences = results.table("bins").filter(here)["sentences"].item()
    caption = (
        f"The arcs of {counted(sentences, 'test sentence')}, and those that the algorithms build at"
        " random in sentences of the same lengths."
    )
    subject = f"{results.treebank}, {results.words}"
    return Figure("figure-3", title, caption, chart.properties(title=subject, width=520))


def bin_sizes(results: PaperRun) -> Figure | Missing:
    title = "Figure 4. The size of each bin"
    if not (treebanks := results.chosen or results.measured):
        return Missing(title, _NOT_MEASURED)
    bins = results.table("bins").filter(
        pl.col("treebank").is_in(treebanks), pl.col("bin") != UNBINNED
    )

    def panel(column: str) -> alt.LayerChart:
        size = pl.col(column)
        sizes = bins.group_by("bin", maintain_order=True).agg(
            mean=size.mean(), low=size.quantile(0.25, "linear"), high=size.quantile(0.75, "linear")
        )
        base = alt.Chart(sizes).encode(x=bin_axis())
        return layered(
            base.mark_rule(color=GREY, strokeWidth=1.6).encode(y="low:Q", y2="high:Q"),
            base.mark_point(color=COLOURS[0]).encode(
                y=alt.Y("mean:Q", title=f"{column} in the test split"),
                tooltip=tooltips("bin:N", mean=",.0f"),
            ),
            width=380,
            height=180,
        )

    caption = (
        f"The mean over {counted(len(treebanks), 'treebank')}, with a line from the first quartile"
        " to the third."
    )
    return Figure("figure-4", title, caption, alt.hconcat(panel("sentences"), panel("arcs")))
