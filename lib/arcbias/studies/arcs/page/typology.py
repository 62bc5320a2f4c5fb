"""Distance and head direction in each language family.

A figure is a mean over a family's languages, and a language's is a mean over its treebanks. So
neither a large treebank nor a language with many of them outweighs the rest.
"""

import altair as alt
import polars as pl

from arcbias.drawing import Figure, Missing, Table
from arcbias.drawing.charts import COLOURS, GREY, layered, tooltips
from arcbias.engine.stored_run import StoredRun

_CURVES = {
    "random_distance": ("random order", GREY, [2, 2]),
    "random_projective_distance": ("random projective order", COLOURS[1], [6, 3]),
    "total_distance": ("real order", COLOURS[0], [1, 0]),
    "least_projective_distance": ("shortest projective order", COLOURS[2], [8, 3, 2, 3]),
}
"""Each column's name in a figure, its colour and its dashes."""
_LONGEST, _FEWEST_SENTENCES = 40, 3
_MOST_RELATIONS, _FEWEST_ARCS = 20, 20
_WEIGHTS = (
    "A family's number of languages is in brackets. Each language has the same weight, and so has"
    " each treebank of a language."
)


def distance_share(run: StoredRun) -> float | None:
    """The total distance over its mean in a random projective order, as a mean over families."""
    real, baseline = pl.sum("total_distance"), pl.sum("random_projective_distance")
    shares = run.scan("sentences").group_by("treebank").agg(share=real / baseline).collect()
    rows = shares.filter(pl.col("share").is_finite()).with_columns(all=True)
    return _by_family(run, rows, "all").select(pl.mean("share")).item() if len(rows) else None


def distance_figures(run: StoredRun) -> list[Figure | Missing]:
    """With several families, their mean comes first."""
    title = "Dependency distance against its baselines"
    by_length = (
        run.scan("sentences")
        .filter(pl.col("length").is_between(2, _LONGEST))
        .group_by("treebank", "length")
        .agg(pl.mean(*_CURVES), sentences=pl.len())
        .filter(pl.col("sentences") >= _FEWEST_SENTENCES)
        .collect()
    )
    if by_length.is_empty():
        return [Missing(title, f"no treebank has {_FEWEST_SENTENCES} sentences of one length")]
    names = [name for name, *_ in _CURVES.values()]
    rows = (
        _by_family(run, by_length.drop("sentences"), "length")
        .unpivot(list(_CURVES), index=["family", "length"], variable_name="order")
        .select(
            "family",
            "length",
            pl.col("order").replace_strict(list(_CURVES), names),
            distance=pl.col("value").round(3),
        )
    )
    caption = (
        "The sum of a sentence's distances, beside what the same tree would have with its words in"
        " other orders. Punctuation counts, and arcs from the root do not. A treebank enters at"
        f" each length up to {_LONGEST} at which it has {_FEWEST_SENTENCES} sentences or more."
    )
    size = {"width": 560, "height": 320}
    if rows["family"].n_unique() == 1:
        return [Figure("distance", title, caption, _curves(rows).properties(**size))]
    means = rows.group_by("length", "order", maintain_order=True).agg(pl.mean("distance").round(3))
    whole = _curves(means).properties(**size)
    panels = (
        _curves(rows)
        .properties(width=190, height=140)
        .facet(alt.Facet("family:N", header=alt.Header(labelLimit=200)), columns=4)
        .resolve_axis(x="independent")
    )
    return [
        Figure("mean-distance", title, f"{caption} Each language family weighs the same.", whole),
        Figure("distance", f"{title}, by family", f"{caption} {_WEIGHTS}", panels),
    ]


def _curves(rows: pl.DataFrame) -> alt.Chart:
    names, colours, dashes = (list(each) for each in zip(*_CURVES.values(), strict=True))
    # The random order's distance grows with the square of the length, and would flatten the rest.
    top = 1.05 * rows.filter(pl.col("order") != names[0]).select(pl.max("distance")).item()
    legend = alt.Legend(title=None, columns=2, symbolType="stroke", symbolSize=700)
    chart: alt.Chart = (
        alt.Chart(rows)
        .mark_line(clip=True, point=rows["length"].n_unique() == 1)
        .encode(
            x=alt.X("length:Q", title="words in the sentence", axis=alt.Axis(tickMinStep=1)),
            y=alt.Y("distance:Q", title="total distance", scale=alt.Scale(domain=[0, top])),
            color=alt.Color("order:N", scale=alt.Scale(domain=names, range=colours), legend=legend),
            strokeDash=alt.StrokeDash(
                "order:N", scale=alt.Scale(domain=names, range=dashes), legend=legend
            ),
            tooltip=tooltips("order:N", "length:Q", distance=".1f"),
        )
    )
    return chart


def direction_figure(run: StoredRun) -> Figure | Missing:
    title = "Head direction by relation"
    counts = (
        run.scan("arcs")
        .filter(pl.col("head") != 0, pl.col("upos") != "PUNCT", pl.col("deprel_base") != "punct")
        .group_by("treebank", relation="deprel_base")
        .agg(arcs=pl.len(), head_final=100 * (pl.col("displacement") > 0).mean())
        .collect(engine="streaming")
    )
    enough = counts.filter(pl.col("arcs") >= _FEWEST_ARCS)
    if enough.is_empty():
        return Missing(title, f"no treebank has {_FEWEST_ARCS} arcs of one relation")
    shares = enough.with_columns(share=pl.col("arcs") / pl.sum("arcs").over("treebank"))
    totals = shares.group_by("relation").agg(pl.sum("share").round(9))
    commonest = totals.sort(-pl.col("share"), "relation").head(_MOST_RELATIONS)
    shown = enough.drop("arcs").join(commonest, "relation", "semi")
    rows = _by_family(run, shown, "relation").with_columns(pl.col("head_final").round(2))
    relations, families = (
        rows.group_by(name).agg(pl.mean("head_final").round(6)).sort("head_final", name)[name]
        for name in ("relation", "family")
    )
    base = alt.Chart().encode(
        x=alt.X("relation:N", sort=relations.to_list(), title=None, axis=alt.Axis(labelAngle=-45)),
        y=alt.Y("family:N", sort=families.to_list(), title=None),
    )
    scale = alt.Scale(domain=[0, 50, 100], range=["#6FB1DA", "white", "#EE9A5A"], interpolate="rgb")
    chart = layered(
        base.mark_rect(stroke="#dcdcdc", strokeWidth=0.5).encode(
            color=alt.Color("head_final:Q", scale=scale, legend=None)
        ),
        base.mark_text(fontSize=11).encode(text=alt.Text("head_final:Q", format=".0f")),
        data=rows,
        width=alt.Step(30),
        height=alt.Step(21),
        view=alt.ViewBackground(fill="#d9d9d9"),
    )
    caption = (
        "The percentage of arcs whose head comes after the dependent: blue is mostly head-initial,"
        f" and orange mostly head-final. These are the {len(relations)} commonest relations,"
        f" without punctuation. A treebank enters a cell if it has {_FEWEST_ARCS} such arcs, and a"
        f" grey cell has no treebank. {_WEIGHTS}"
    )
    return Figure("direction", title, caption, chart)


def shapes_table(run: StoredRun) -> Table:
    """For each treebank, pooled over its sentences."""
    sentences = run.scan("sentences").group_by("treebank")
    real, baseline = pl.sum("total_distance"), pl.sum("random_projective_distance")
    measures = {
        "real ÷ random projective": pl.when(baseline > 0).then(real / baseline),
        "non-projective (%)": 100 * (~pl.col("is_projective")).mean(),
        "gap degree over 1 (%)": 100 * (pl.col("gap_degree") > 1).mean(),
        "ill-nested (%)": 100 * (~pl.col("is_well_nested")).mean(),
    }
    rows = (
        run.table("treebanks")
        .select("treebank", "family")
        .join(sentences.agg(**measures).collect(), "treebank", maintain_order="left")
    )
    caption = (
        "The first figure is the total distance as a share of its mean in a random projective"
        " order. The others are percentages of the sentences. A tree's gap degree is the most gaps"
        " that any of its subtrees has, and it is ill-nested if two separate subtrees interleave."
    )
    return Table("The shapes of the trees", caption, rows, dict.fromkeys(measures, ".2f"))


def _by_family(run: StoredRun, rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """A language with no family listed stands by itself."""
    lineages = (
        run.table("treebanks")
        .join(rows, "treebank", "semi")
        .with_columns(family=pl.coalesce("family", "language"))
    )
    sizes = lineages.group_by("family").agg(pl.n_unique("language")).iter_rows()
    titles = {family: f"{family} ({size})" for family, size in sizes}
    values = pl.exclude("treebank", "language", "family", key)
    return (
        rows.join(lineages["treebank", "language", "family"], "treebank")
        .sort("family", key, "treebank")
        .group_by("family", "language", key, maintain_order=True)
        .agg(values.mean())
        .group_by("family", key, maintain_order=True)
        .agg(values.mean())
        .with_columns(pl.col("family").replace_strict(titles))
    )
