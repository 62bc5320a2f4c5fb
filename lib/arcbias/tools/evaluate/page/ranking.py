"""The ranking of the systems, their scores, and the tests between them."""

from collections.abc import Mapping, Sequence

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias._core.terminal import with_interval
from arcbias.drawing.charts import COLOURS, interval_line, layered, steps_for
from arcbias.drawing.page import Figure, Table
from arcbias.evaluation.differences import p_as_text
from arcbias.tools.evaluate.page.results import Evaluation
from arcbias.tools.evaluate.tables import SIGNIFICANCE

_MOST_PAIRS = 45


def headline(results: Evaluation) -> str:
    best = results.ranking.row(0, named=True)
    where = f"on {results.treebanks[0]}"
    if len(results.treebanks) > 1:
        where = f"as a mean over {len(results.treebanks)} treebanks"
    if len(results.systems) == 1:
        return f"{best['system']} has a LAS of {best['f1']:.2f} {where}."
    lead = "and leads by more than chance"
    if tied := best["tied_with"]:
        others = tied[0] if len(tied) == 1 else f"{len(tied)} others"
        lead = f"but cannot be told apart from {others}"
    verb = "shares" if (results.ranking["rank"] == 1).sum() > 1 else "has"
    return f"{best['system']} {verb} the highest LAS, {best['f1']:.2f} {where}, {lead}."


def ranking_table(results: Evaluation) -> Table:
    ranking = results.ranking
    rows = ranking.select(
        "system",
        "rank",
        with_interval(ranking["f1", "low", "high"], ".2f").alias("LAS (95% interval)"),
        pl.col("tied_with").list.join(", ").alias("cannot be told apart from"),
    )
    if len(results.unscored):
        rows = rows.with_columns(ranking["unscored"].alias("files that count as 0"))
    caption = (
        "Every treebank weighs the same. Two systems cannot be told apart if a paired test over the"
        f" sentences has p of {SIGNIFICANCE} or more, after Holm's correction for the number of"
        f" pairs. {results.on_unscored}"
    ).strip()
    choices = {"LAS (95% interval)": [results.errors(name) for name in results.systems]}
    return Table("The ranking", caption, rows, choices=choices)


def ranking_figure(results: Evaluation) -> Figure:
    names = alt.Y("system:N", sort=results.systems, title=None, axis=alt.Axis(labelLimit=0))
    base = alt.Chart().encode(y=names)
    axis = alt.X("f1:Q", scale=alt.Scale(zero=False, padding=8), title="LAS")
    chart = layered(
        interval_line(base, "f1"),
        base.mark_point(color=COLOURS[0]).encode(x=axis),
        data=results.ranking.select("system", "f1", "low", "high"),
        width=480,
        height=steps_for(len(results.systems), 26),
    )
    caption = (
        "With 95% intervals. Two that overlap may still differ beyond chance, since the systems are"
        " tested on the same sentences."
    )
    title = f"Labelled attachment score (LAS) over {counted(len(results.treebanks), 'treebank')}"
    return Figure("ranking", title, caption, chart, warning=results.on_unscored)


def by_treebank(results: Evaluation) -> Table:
    scores = results.table("metrics").filter(metric="LAS")
    choices = {
        name: [results.errors(name, treebank=each) for each in results.treebanks]
        for name in results.systems
    }
    return _by_system("LAS on each treebank", results.on_unscored, scores, "treebank", choices)


def by_metric(results: Evaluation) -> Table:
    scores = results.table("ranking")
    metrics = scores["metric"].unique(maintain_order=True)
    given = {*scores["system", "metric"].rows()}
    choices = {
        name: [results.errors(name, each) if (name, each) in given else None for each in metrics]
        for name in results.systems
    }
    caption = (
        "Each is an F1, as a mean over the treebanks. Tokens, Sentences and Words say how well the"
        " text was split; the next five score tags and lemmas. UAS counts the words with the right"
        " head. CLAS is LAS over content words; MLAS also demands their morphology and function"
        " words, and BLEX their lemmas."
    )
    title = "Every metric"
    if "ELAS" in metrics:
        having = counted(scores.filter(metric="ELAS")["treebanks"][0], "treebank")
        caption += f" ELAS and EULAS score the enhanced graphs of the {having} with any."
        caption += " A system that gave none has no figure." * (
            len(given) < len(metrics) * len(choices)
        )
        title += f" (ELAS and EULAS on {having})"
    return _by_system(title, f"{caption} {results.on_unscored}".strip(), scores, "metric", choices)


def pairs_table(results: Evaluation) -> Table:
    """Each pair with the better system first. With many systems, just the neighbours."""
    tests = results.table("comparisons").filter(metric="LAS")
    turned = tests.with_columns(
        -pl.col("difference"),
        first="second",
        second="first",
        low=-pl.col("high"),
        high=-pl.col("low"),
    )
    rank = {name: place for place, name in enumerate(results.systems)}
    first, second = (pl.col(side).replace_strict(rank) for side in ("first", "second"))
    tests = pl.concat([tests, turned]).filter(first < second).sort(first, second)
    rows, caption = tests.filter(pl.col("treebank").is_null()), ""
    if len(rows) > _MOST_PAIRS:
        rows = rows.filter(second == first + 1)
        caption = " Only neighbours in the ranking are shown; the table comparisons has every pair."
    is_clear = pl.col("p_holm") < SIGNIFICANCE
    wins = (
        tests.drop_nulls("treebank")
        .group_by("first", "second")
        .agg(
            ahead=(is_clear & (pl.col("difference") > 0)).sum(),
            behind=(is_clear & (pl.col("difference") < 0)).sum(),
        )
    )
    rows = rows.join(wins, ["first", "second"], "left", maintain_order="left")
    pairs = rows.select("first", "second").rows()
    words = results.table("disagreements").group_by("right", "wrong").agg(pl.sum("words"))
    leads = {(right, wrong): count for right, wrong, count in words.iter_rows()}
    columns: dict[str, pl.Expr | pl.Series] = {
        "A against B": pl.format("{} against {}", "first", "second"),
        "A − B (95% interval)": with_interval(rows["difference", "low", "high"], "+z.2f"),
        "p, corrected": pl.col("p_holm").map_elements(p_as_text, pl.String),
        "treebanks where A wins": pl.col("ahead"),
        "where B wins": pl.col("behind"),
        "A right, B wrong": pl.Series([leads.get(pair) for pair in pairs], dtype=pl.Int64),
        "B right, A wrong": pl.Series([leads.get(pair[::-1]) for pair in pairs], dtype=pl.Int64),
    }
    forwards, backwards = (
        [results.lead(*pair[::way]) if pair in leads else None for pair in pairs] for way in (1, -1)
    )
    choices = {
        "A − B (95% interval)": forwards,
        "A right, B wrong": forwards,
        "B right, A wrong": backwards,
    }
    caption = (
        "The intervals and tests say how other sentences of these treebanks would come out, and not"
        " other treebanks or another training run. A system wins a treebank if it is ahead there"
        " beyond chance, corrected for all pairs and treebanks. The last two columns count gold"
        f" words, on the treebanks that both have parsed.{caption}"
    )
    if len(results.unscored):
        caption += " A difference and its p take in the files that count as 0."
    return Table("Two systems at a time", caption, rows.select(**columns), choices=choices)


def _by_system(
    title: str,
    caption: str,
    scores: pl.DataFrame,
    label: str,
    choices: Mapping[str, Sequence[Mapping[str, object] | None]],
) -> Table:
    # A system may be named as the first column is, so that one's name ends in a space.
    wide = scores.rename({label: f"{label} "}).pivot("system", index=f"{label} ", values="f1")
    rows = wide.select(pl.selectors.by_name(f"{label} ", *choices))
    return Table(title, caption, rows, dict.fromkeys(choices, ".2f"), choices)
