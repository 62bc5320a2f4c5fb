"""The page of `word-order`, and the study that ends in it."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from arcbias._core.terminal import with_interval
from arcbias.drawing.charts import layered, level, series
from arcbias.drawing.page import Block, Figure, Missing, Points, Table
from arcbias.engine.methods import on_the_parsers
from arcbias.engine.stored_run import StoredRun
from arcbias.statistics.intervals import findings
from arcbias.statistics.slopes import SIGNIFICANCE, least_p
from arcbias.studies.experiments.effects import experiment
from arcbias.studies.experiments.pages.common import ExperimentPage, View, means
from arcbias.studies.experiments.word_order import (
    TABLES,
    WordOrderJob,
    correlations_of,
    per_treebank,
    slopes,
    with_residuals,
)
from arcbias.studies.paper.page.slopes import slope_chart, slope_table
from arcbias.studies.paper.page.terms import BIAS, DELTA_UAS
from arcbias.treebank.bins import BINS

_NO_EVIDENCE = "there is no firm evidence that a closer fit changes an algorithm's accuracy"
_ORDERS = {
    "original": "The words as the treebank has them.",
    "mirrored": "Each sentence back to front.",
    "heads-first": "Each head comes before all its dependents.",
    "heads-last": "Each head comes after all its dependents.",
    "shortest-arcs": "The order with no crossing arcs in which the arcs are shortest in all.",
    "random-projective": "Any order with no crossing arcs, each as likely as the next.",
}


def _headline(view: View) -> tuple[str, str]:
    tests = view.findings.filter(measure="r_within")
    if tests.is_empty() and len(view.job["orders"]) == 2 and len(rows := _slopes(view)):
        return _of_two_orders(rows)
    if tests.is_empty():
        return "there is no r: that takes three orders, and two algorithms of a group", ""
    each = (f"{view.says('r_within', group)} for the {group} group" for group in tests["effect"])
    verdict, figures = _verdict(tests), f": r_within is {', and '.join(each)}"
    if verdict == _NO_EVIDENCE:
        return verdict, figures
    without = _without_each_order(view).partition_by("order", as_dict=True)
    if needed := [order for (order,), rows in without.items() if _verdict(rows) != verdict]:
        orders = " or without ".join(needed)
        return (
            f"{verdict}, but that rests on one order",
            f"{figures}. It does not hold without {orders}",
        )
    return verdict, figures


def _slopes(view: View) -> pl.DataFrame:
    """A run of an earlier release has none."""
    return (
        view.table("slopes").drop_nulls("slope") if "slopes" in view.run.tables else pl.DataFrame()
    )


def _of_two_orders(slopes: pl.DataFrame) -> tuple[str, str]:
    texts = with_interval(slopes["slope", "low", "high"], "+z.2f")
    each = (
        f"{text} for the {group} group" for text, group in zip(texts, slopes["group"], strict=True)
    )
    if least_p(max(slopes["clusters"]), len(slopes)) > SIGNIFICANCE:
        verdict = "there are too few unrelated languages for any effect to show"
    elif found := slopes.filter(pl.col("p_holm") <= SIGNIFICANCE)["group"].to_list():
        verdict = f"a {' or a '.join(found)} algorithm parses better where its fit improves"
    else:
        verdict = "there is no sign that an algorithm gains where its fit improves"
    return (
        verdict,
        f": the slope of the change in UAS on the change in EMD is {', and '.join(each)}",
    )


def _slope_blocks(view: View) -> list[Block]:
    title = "The slope of the change in UAS on the change in EMD"
    if not len(rows := _slopes(view)):
        return []
    caption = (
        f"Each change is from the original order, with the EMD of sentences of {view.job['bin']}"
        " words. Related treebanks count as one cluster, and each cluster's and each algorithm's"
        " mean is taken out. If a closer fit helps, the slope is negative."
    )
    figure = Figure("slopes", title, caption, slope_chart(rows, "order", "group"))
    test = (
        "p is the chance of so negative a slope if the clusters' changes in EMD are shuffled, and"
        " is corrected over all the rows."
    )
    return [figure, slope_table("The test of that slope", test, rows, ["order", "group"])]


def _methods(run: StoredRun) -> Iterator[str]:
    yield from on_the_parsers(run)
    if "slopes" in run.tables:
        yield (
            "For each other word order, we took each algorithm's change from the original order,"
            f" in UAS and in the EMD of sentences of {run.job['bin']} words. We averaged treebanks"
            " of one genus, subtracted each such cluster's and each algorithm's mean, and regressed"
            " the one change on the other. The test is one-sided, and permutes the clusters."
        )


def _verdict(tests: pl.DataFrame) -> str:
    if (tests["high"] < 0).fill_null(False).all():
        return "an algorithm parses better when reordering brings the arcs closer to its bias"
    if (tests["low"] > 0).fill_null(False).all():
        return (
            "an algorithm parses worse, not better, when reordering brings the arcs closer to its"
            " bias"
        )
    if (tests["low"] * tests["high"] > 0).any():
        return "the evidence that a closer fit changes an algorithm's accuracy is mixed"
    return _NO_EVIDENCE


def _without_each_order(view: View) -> pl.DataFrame:
    """The findings on r_within, with each `order` left out in turn."""
    points, parts = view.table("emd").filter(bin=view.job["bin"]), []
    for order in view.job["orders"]:
        rows = with_residuals(points.filter(pl.col("order") != order), "treebank", "seed")
        effects = correlations_of(rows, "treebank", "seed").select(
            "treebank", "seed", measure=pl.lit("r_within"), effect="group", value="r_within"
        )
        parts.append(findings(effects).with_columns(order=pl.lit(order)))
    return pl.concat(parts)


def _robustness(view: View) -> Table | Missing:
    title, found = "r_within with one order left out", _without_each_order(view)
    if found.is_empty():
        return Missing(title, "it takes four orders, and two algorithms of a group")
    texts = found.with_columns(with_interval(found["mean", "low", "high"], "+z.2f"))
    rows = texts.rename({"order": "without"}).pivot("effect", index="without", values="mean")
    caption = f"For sentences of {view.job['bin']} words, over all treebanks, with 95% intervals."
    return Table(title, caption, rows)


def _blocks(view: View) -> list[Block]:
    scores = means(view.in_focus("scores"), ["order", "algorithm"], "uas")
    # An algorithm may be named "order".
    uas = scores.rename({"order": ""}).pivot("algorithm", index="")
    bins = (
        view.in_focus("correlations")
        .drop_nulls("r")
        .group_by("group", "bin", maintain_order=True)
        .agg(pl.n_unique("treebank").alias("treebanks"), pl.mean("r", "r_within"))
    )
    own = means(
        view.in_focus("correlations").filter(bin=view.bin), ["treebank", "group"], "r_within"
    )
    by_treebank = own.pivot("group", index="treebank")
    bins = bins.sort(pl.col("group") != "projective", pl.col("bin").cast(pl.Enum(list(BINS))))
    caption = (
        "An order that follows from the tree gives some of it away, and a random one hides it."
    )
    return [
        *([f"This section is on {view.shown[0]} alone."] if view.is_on_one else []),
        Points([(order, _ORDERS[order]) for order in view.job["orders"]]),
        *_slope_blocks(view),
        _scatter(view),
        Table(
            "r_within in each treebank",
            f"With the EMD of sentences of {view.bin} words.",
            by_treebank,
            dict.fromkeys(by_treebank.columns[1:], "+z.2f"),
        ),
        _robustness(view),
        Table("Mean UAS", caption, uas, dict.fromkeys(view.algorithms, ".2f")),
        Table("Mean r in every bin", "", bins, {"r": "z.2f", "r_within": "z.2f"}),
    ]


def _scatter(view: View) -> Figure | Missing:
    title = "δUAS against EMD, as the order changes"
    rows = view.in_focus("emd").filter(
        pl.col("algorithm").n_unique().over("group") > 1, bin=view.bin
    )
    if rows.is_empty():
        return Missing(
            title, f"it takes two algorithms of a group, and sentences of {view.bin} words"
        )
    keys = ["treebank", "group", "order", "algorithm"]
    points = (
        alt.Chart()
        .mark_point(size=26, opacity=0.8)
        .encode(
            x=alt.X("emd_within:Q", title="EMD, within"),
            y=alt.Y("delta_uas_within:Q", title="δUAS, within"),
            tooltip=[f"{key}:N" for key in keys],
            **series("order", view.job["orders"]),
        )
    )
    data = means(rows, keys, "emd_within", "delta_uas_within")
    chart = layered(level(x=0), level(y=0), points, data=data, width=380, height=300)
    caption = (
        f"Each treebank, order and algorithm, in sentences of {view.bin} words. Within a"
        " treebank, each order's and each algorithm's mean is taken out."
    )
    facets = chart.facet(
        alt.Facet("group:N", sort=rows["group"].unique(maintain_order=True).to_list())
    )
    return Figure("scatter", title, caption, facets.resolve_scale(x="independent", y="independent"))


PAGE = ExperimentPage(
    f"{BIAS} {DELTA_UAS}"
    " If a fit between an algorithm's bias and a treebank helps, then changing the fit should"
    " change the accuracy. Here the words are reordered while the trees stay, and the parsers are"
    " trained again. r is between δUAS and EMD over one treebank's orders and algorithms. r_within"
    " also takes each algorithm's mean out, and is the test: the claim makes it negative. With two"
    " orders, the test is a slope across the treebanks. The sign can turn on a single order, or on"
    " which arcs are counted, so try the job keys orders and reading before you rely on it.",
    _headline,
    _blocks,
)
STUDY = experiment(
    WordOrderJob, per_treebank, TABLES, PAGE, has_one_round=False, methods=_methods, more=slopes
)
