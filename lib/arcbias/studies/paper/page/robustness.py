"""How the correlation moves with the treebanks, how much is noise, and what else explains δUAS."""

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.charts import COLOURS, GREY, forest, layered, series, tooltips
from arcbias.drawing.page import Block, Figure, Missing, Table
from arcbias.studies.paper.page.correlations import point_size
from arcbias.studies.paper.page.limits import EXPLANATIONS
from arcbias.studies.paper.page.published import BY_TREEBANK, FORMATS
from arcbias.studies.paper.page.results import PaperRun, on_intervals

_MOST_LANGUAGES = 20
_R_TITLE = "r between δUAS and EMD"


def size_rule(results: PaperRun) -> list[Block]:
    title = "r with larger or smaller treebanks"
    rows = _shown(results, "robustness").filter(pl.col("subset").is_in(["size_rule", "too_small"]))
    if rows.is_empty():
        return [_missing(results, title, "there are too few treebanks of any size")]
    train, test = pl.col("min_train_trees"), pl.col("min_test_trees")
    is_own = (train == results.job.min_train_trees) & (test == results.job.min_test_trees)
    rule = (
        pl.when(subset="too_small")
        .then(pl.lit("too small for this run"))
        .when(is_own)
        .then(pl.format("this run: {} / {}", train, test))
        .otherwise(pl.format("{} / {}", train, test))
    )
    rows = rows.with_columns(rule=rule)
    most = pl.col("treebanks").max().over("rule")
    chart = forest(rows.with_columns(label=pl.format("{} ({})", "rule", most)), "group", _R_TITLE)
    caption = (
        f"{results.basis} A row gives the fewest training / test trees asked for, and the"
        f" number of treebanks that have them. {on_intervals(rows)}"
    )
    if "displacement" not in results.job.analyses:
        caption += " Smaller treebanks were not parsed, so only larger ones can be chosen."
    table = rows.select(
        "group",
        pl.col("rule").alias("training / test trees"),
        "treebanks",
        "r",
        *(pl.col(name).alias(BY_TREEBANK[name]) for name in ("r_within", "p_permutation")),
        pl.col("noise_share").alias("noise"),
        pl.col("noise_share_within").alias("noise within"),
        (1 - pl.col("noise_share")).sqrt().alias("ceiling of r"),
    )
    explanation = (
        "Noise is the share of the variance of δUAS that other test sentences alone would cause, by"
        " a paired bootstrap; noise within is the same for what r_within correlates. The ceiling is"
        " the largest r that even a perfect explanation could expect. So a weak r under a high"
        " ceiling speaks against an effect, and a low ceiling means too little data. Chance in"
        " training is not counted."
    )
    formats = {**FORMATS, "noise": ".0%", "noise within": ".0%", "ceiling of r": ".2f"}
    return [
        Figure("size-rule", title, caption, chart),
        Table("No effect, or too little data?", explanation, table, formats),
    ]


def noise(results: PaperRun) -> Figure | Missing:
    title = "δUAS and the size of the test set"
    words = results.table("splits").filter(split="test").select("treebank", "words")
    points = results.table("scores").drop_nulls("delta_uas_se").join(words, "treebank")
    points = points.filter(pl.len().over("treebank", "group") > 1)
    if points.is_empty():
        return _missing(
            results, title, "it takes two algorithms of a group, and two test sentences"
        )
    kinds = ("beyond its 95% noise interval", "within it")
    is_clear = pl.col("delta_uas").abs() > 1.96 * pl.col("delta_uas_se")
    points = points.select(
        "treebank",
        "algorithm",
        "group",
        "words",
        "delta_uas",
        kind=pl.when(is_clear).then(pl.lit(kinds[0])).otherwise(pl.lit(kinds[1])),
    ).sort("treebank", "algorithm")
    treebanks = points["treebank"].n_unique()
    chart = (
        alt.Chart(points, width=390, height=220)
        .mark_point(size=point_size(3 * treebanks), fillOpacity=0.85)
        .encode(
            x=alt.X(
                "words:Q",
                scale=alt.Scale(type="log", nice=False, padding=12),
                axis=alt.Axis(tickCount=4),
                title="test words",
            ),
            y=alt.Y("delta_uas:Q", title="δUAS (points)"),
            tooltip=tooltips("treebank:N", "algorithm:N", delta_uas=".2f"),
            **series("kind", kinds),
        )
        .facet(column=alt.Column("group:N", sort=list(results.job.groups)))
    )
    caption = (
        f"Each algorithm on {counted(treebanks, 'treebank')} parsed. Of {len(points):,} points,"
        f" {len(points.filter(kind=kinds[1])):,} are within 1.96 standard errors of zero."
    )
    return Figure("noise", title, caption, chart)


def languages(results: PaperRun) -> Figure | Missing:
    title = "r with each language left out"
    whole = _shown(results, "correlations").select("group", whole="r")
    rows = _shown(results, "robustness").filter(subset="without_language").join(whole, "group")
    if rows.is_empty():
        return _missing(results, title, "leaving a language out leaves too few treebanks")
    change = (pl.col("r") - pl.col("whole")).abs().max()
    ranked = rows.group_by("language").agg(change).sort("r", "language", descending=[True, False])
    names = ranked["language"].head(_MOST_LANGUAGES).to_list()
    shown = rows.filter(pl.col("language").is_in(names)).select("group", "language", "r", "whole")
    x = alt.X("r:Q", scale=alt.Scale(padding=12), axis=alt.Axis(tickCount=5), title=_R_TITLE)
    chart = layered(
        alt.Chart().mark_rule(color=GREY, strokeDash=[4, 3]).encode(x="mean(whole):Q"),
        alt.Chart()
        .mark_point(color=COLOURS[0])
        .encode(
            x=x,
            y=alt.Y("language:N", sort=names, title=None, axis=alt.Axis(grid=True)),
            tooltip=tooltips("language:N", r=".3f"),
        ),
        data=shown.sort("group", "language"),
        width=280,
        height=alt.Step(17),
    ).facet(column=alt.Column("group:N", sort=list(results.job.groups)))
    which = f"The {len(names)} of {len(ranked)}" if len(names) < len(ranked) else "Those"
    caption = (
        f"{results.basis} {which} that move r most come first. The dashed line is r with every"
        " language in. A language's relatives stay in, so this is a weak check."
    )
    return Figure("languages", title, caption, chart)


def rivals(results: PaperRun) -> list[Block]:
    title = "The EMD beside plainer explanations of δUAS"
    rows = _shown(results, "rivals").with_columns(label=pl.col("explanation").replace(EXPLANATIONS))
    if rows.is_empty():
        return [_missing(results, title, "it takes three treebanks that are large enough")]
    caption = (
        f"For each algorithm, r over treebanks. {results.basis} {on_intervals(rows)} As with δUAS,"
        " the group's mean is subtracted from the EMD. The two algorithms of a group of two mirror"
        " each other. Training size is the logarithm of the number of words."
    )
    emd_r = pl.coalesce("r_emd_partial", pl.when(explanation="emd").then("r"))
    held = pl.col("label").replace(EXPLANATIONS["emd"], "nothing")
    table = rows.select("algorithm", held, r=emd_r).pivot("label", index="algorithm", values="r")
    partial = "r between δUAS and EMD, with another explanation held constant"
    meaning = "Where r shrinks towards zero, the EMD and that explanation tell the same story."
    return [
        Figure("rivals", title, caption, forest(rows, "algorithm", "r with δUAS", width=230)),
        Table(partial, meaning, table, dict.fromkeys(table.columns[1:], ".2f"))
        if rows["r_emd_partial"].count()
        else Missing(partial, "it takes four treebanks"),
    ]


def _shown(results: PaperRun, table: str) -> pl.DataFrame:
    return results.table(table).filter(bin=results.bin).drop_nulls("r")


def _missing(results: PaperRun, title: str, otherwise: str) -> Missing:
    return Missing(title, results.obstacle("distributions") or otherwise)
