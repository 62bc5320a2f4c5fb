"""Tables 1 and 2, and Figures 5 to 8: δUAS against the EMD."""

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.charts import (
    COLOURS,
    OTHER_COLOURS,
    Marks,
    joined_points,
    layered,
    level,
    series,
    tooltips,
)
from arcbias.drawing.page import Figure, Missing, Table
from arcbias.statistics.slopes import SIGNIFICANCE
from arcbias.studies.paper.page.displacement import P_AXIS, floored, p_axis, pair_name
from arcbias.studies.paper.page.distributions import bin_axis
from arcbias.studies.paper.page.published import (
    BY_TREEBANK,
    CITATION,
    FORMATS,
    TABLE_NUMBERS,
    beside_published,
)
from arcbias.studies.paper.page.results import TOO_FEW, PaperRun, on_intervals
from arcbias.studies.paper.page.terms import ON_PUBLISHED
from arcbias.treebank.bins import UNBINNED

_PAPERS_PAIR = ("arc-standard", "arc-eager")
_SERIES = ("this run", "published")


def overview(results: PaperRun) -> list[Figure]:
    """What is tested, in every bin, under the run's reading and the one that it is set against."""
    own = results.table("correlations")
    other = "paper" if results.job.reading.name == "matched" else "matched"
    columns = ("group", "bin", "reading", "r_within", "r_within_low", "r_within_high")
    rows = pl.concat(
        each.select(columns) for each in (own, results.table("readings").filter(reading=other))
    ).filter(pl.col("bin") != UNBINNED, pl.col("r_within").is_not_null())
    if rows.is_empty():
        return []
    rows = rows.with_columns(pl.col("reading") + " reading")
    marks = series("reading", rows["reading"].unique(maintain_order=True).to_list())
    base = alt.Chart().encode(x=bin_axis(title="sentences of the EMD (words)"))
    band = base.mark_area(fillOpacity=0.12).encode(
        y="r_within_low:Q", y2="r_within_high:Q", color=marks["color"]
    )
    lines = joined_points(
        base.encode(
            y=alt.Y("r_within:Q", title="r_within", scale=alt.Scale(domain=[-1, 1])),
            tooltip=tooltips("reading:N", "bin:N", r_within=".3f"),
        ),
        marks,
    )
    bands = [band] if rows["r_within_low"].count() else []
    chart = layered(*bands, level(y=0), lines, data=rows, width=390, height=220).facet(
        column=alt.Column("group:N", sort=list(results.job.groups))
    )
    caption = "Below zero, a closer fit goes with better parsing."
    if bands:
        caption += " A band is each bin's own 95% interval, not corrected for the number of bins."
    return [Figure("finding", "The correlation that is tested, by sentence length", caption, chart)]


def beside_the_paper(results: PaperRun) -> list[Figure]:
    """r in every bin beside the published figure, if there is any r."""
    ours = results.table("correlations").filter(pl.col("bin") != UNBINNED)
    if not ours["r"].count():
        return []
    both = beside_published(ours.filter(pl.col("r").count().over("group") > 0))
    rows = pl.concat(
        [
            both.select("group", "bin", "r", "r_low", "r_high", source=pl.lit(_SERIES[0])),
            both.select("group", "bin", r="published r", source=pl.lit(_SERIES[1])),
        ],
        how="diagonal",
    )
    base = alt.Chart().encode(x=bin_axis())
    band = (
        base.transform_filter(alt.datum.source == _SERIES[0])
        .mark_area(color=COLOURS[0], fillOpacity=0.15)
        .encode(y="r_low:Q", y2="r_high:Q")
    )
    lines = joined_points(
        base.encode(
            y=alt.Y("r:Q", title="r between δUAS and EMD"),
            tooltip=tooltips("source:N", "bin:N", r=".3f"),
        ),
        series("source", _SERIES),
    )
    bands = [band] if ours["r_low"].count() else []
    chart = layered(*bands, level(y=0), lines, data=rows, width=390, height=220).facet(
        column=alt.Column("group:N", sort=list(results.job.groups))
    )
    caption = (
        f"The paper gives this r, which is not the one that is tested here. {on_intervals(ours)}"
        f" Published: {CITATION}. {ON_PUBLISHED}"
    )
    return [
        Figure("correlations", "The plain correlation, beside the published one", caption, chart)
    ]


def correlation_table(results: PaperRun, group: str) -> Table | Missing:
    title = f"Table {TABLE_NUMBERS[group]}. δUAS against EMD, {group} algorithms"
    ours = results.table("correlations").filter(group=group)
    if not ours["r"].count():
        return Missing(title, results.no_correlation(group) or "")
    rows = beside_published(ours).select(
        pl.col("bin").replace(UNBINNED, f"{UNBINNED} (all)"),
        *("n", "r", pl.col("r2").alias("r²"), "p", "published r"),
        pl.col("published r2").alias("published r²"),
        "published p",
        *(pl.col(name).alias(label) for name, label in BY_TREEBANK.items()),
    )
    caption = (
        "The column p is the paper's kind, which takes a treebank's algorithms for independent"
        " points. The last five columns take the treebank as the unit: the 95% interval of r, then"
        " r_within, and its p when whole treebanks are shuffled, before and after Holm's correction"
        " for the number of bins."
    )
    if ours["p_permutation"].is_null().all():
        rows = rows.drop(BY_TREEBANK.values())
        caption = f"p is too small if a treebank's points hang together. A sounder test {TOO_FEW}."
    for note, bins in (
        ours.drop_nulls("note").group_by("note", maintain_order=True).agg("bin").rows()
    ):
        caption += f" r could not be computed in {', '.join(bins)}: {note}."
    return Table(title, f"{caption} {ON_PUBLISHED}", rows, FORMATS)


def scatter_chart(points: pl.DataFrame | alt.NamedData, marks: Marks, size: int) -> alt.LayerChart:
    """δUAS against EMD, with the EMD's standard error and the line of least squares."""
    base = alt.Chart(points).encode(
        x=alt.X("emd:Q", scale=alt.Scale(zero=False), title="EMD (words)"),
        y=alt.Y("delta_uas:Q", title="δUAS (points)"),
    )
    errors = base.transform_calculate(
        low="datum.emd - datum.emd_se", high="datum.emd + datum.emd_se"
    ).mark_rule(color="#b8b8b8")
    return layered(
        errors.encode(x=alt.X("low:Q", title="EMD (words)"), x2="high:Q"),
        base.mark_point(size=size, fillOpacity=0.85).encode(
            tooltip=tooltips("treebank:N", "algorithm:N", emd=".2f", delta_uas=".2f"), **marks
        ),
        base.transform_regression("emd", "delta_uas").mark_line(color="black"),
    )


def point_size(treebanks: int) -> int:
    return 60 if treebanks <= 60 else 22


def scatter(results: PaperRun, group: str) -> Figure | Missing:
    number = 4 + TABLE_NUMBERS[group]
    title = f"Figure {number}. δUAS against EMD, {group} algorithms"
    if reason := results.no_correlation(group):
        return Missing(title, reason)
    algorithms = results.job.groups[group]
    row = results.table("correlations").filter(group=group, bin=results.bin).row(0, named=True)
    marks = series("algorithm", algorithms, results.algorithms)
    chart = scatter_chart(results.correlated(algorithms), marks, point_size(row["treebanks"]))
    caption = (
        f"A point for each algorithm on each of {counted(row['treebanks'], 'treebank')}, with the"
        f" standard error of its EMD. {results.basis}"
    )
    subject = f"EMD of {results.words}: r = {row['r']:.3f}"
    return Figure(
        f"figure-{number}", title, caption, chart.properties(title=subject, width=520, height=300)
    )


def pair_scatter(results: PaperRun) -> Figure | Missing:
    title = "Figure 7. Two algorithms' difference in UAS against their difference in EMD"
    if reason := _no_pairs(results):
        return Missing(title, reason)
    pairs = results.job.pairs
    first, second = next((pair for pair in pairs if set(pair) == set(_PAPERS_PAIR)), pairs[0])
    row = results.table("pairwise").filter(first=first, second=second, bin=results.bin)
    if note := row["note"].item():
        return Missing(title, note)
    differences = (
        results.correlated([first])
        .join(results.correlated([second]), "treebank", maintain_order="left")
        .select("treebank", *(pl.col(name) - pl.col(f"{name}_right") for name in ("emd", "uas")))
    )
    base = alt.Chart(differences).encode(
        x=alt.X(
            "emd:Q",
            scale=alt.Scale(zero=False),
            axis=alt.Axis(tickCount=6),
            title=f"ΔEMD ({first} − {second})",
        ),
        y=alt.Y("uas:Q", title=f"ΔUAS ({first} − {second})"),
    )
    chart = layered(
        base.mark_point(color=COLOURS[0], size=point_size(len(differences))).encode(
            tooltip=tooltips("treebank:N", emd=".2f", uas=".2f")
        ),
        base.transform_regression("emd", "uas").mark_line(color="black"),
        title=f"EMD of {results.words}: r = {row['r'].item():.3f}, p = {row['p'].item():.2g}",
        width=520,
        height=300,
    )
    return Figure("figure-7", title, f"A point for each treebank. {results.basis}", chart)


def pairs_by_bin(results: PaperRun) -> Figure | Missing:
    title = "Figure 8. The same correlation for every pair of algorithms and every bin"
    table = results.of_some_pairs("pairwise").filter(pl.col("bin") != UNBINNED)
    if not table["r"].count():
        return Missing(title, _no_pairs(results) or table["note"][0])
    rows = table.select(pair_name(), "bin", "r", floored("p"), size=pl.col("r").abs())
    marks = series(
        "pair", rows["pair"].unique(maintain_order=True).to_list(), colours=OTHER_COLOURS
    )
    base = alt.Chart().encode(x=bin_axis(), tooltip=tooltips("pair:N", "bin:N", r=".3f", p=".2g"))
    size = base.encode(y=alt.Y("size:Q", scale=alt.Scale(domain=[0, 1]), title="|r|"))
    panels = (
        joined_points(size, marks),
        joined_points(base.encode(y=p_axis("p", "p")), marks) + level(y=SIGNIFICANCE),
    )
    chart = alt.hconcat(*(panel.properties(width=390, height=220) for panel in panels), data=rows)
    caption = f"The size of r between ΔUAS and ΔEMD, and its p. {P_AXIS}{results.on_pairs}"
    return Figure("figure-8", title, caption, chart)


def _no_pairs(results: PaperRun) -> str | None:
    alone = None if results.job.pairs else "no group of the job has two algorithms"
    return results.obstacle("distributions") or alone
