"""The sections of the page of `learners` on its parsers' errors."""

from typing import Any

import altair as alt
import polars as pl

from arcbias._core.errors import counted, listed
from arcbias.drawing.charts import GREY, layered
from arcbias.drawing.page import Block, Figure, Missing, Table
from arcbias.engine.distributions import OBSERVED
from arcbias.engine.stored_run import StoredRun
from arcbias.studies.learners.job import LEARNERS

_REACH = 8


def following_errors(run: StoredRun) -> list[Block]:
    title = "Errors that follow from a first one"
    if "first_errors" not in run.tables:
        return [Missing(title, "the run is older than this count")]
    if (counts := run.table("first_errors").filter(pl.col("sentences") > 0)).is_empty():
        return [Missing(title, "it takes a greedy parser with gold tags, whose system has a cost")]
    titles = {
        "errors": "wrong heads",
        "gone": "put right",
        "following": "of which followed",
        "new": "put wrong",
    }
    rows = counts.group_by("learner", "system", maintain_order=True).agg(
        (pl.col(name) / pl.col("sentences")).mean().alias(each) for name, each in titles.items()
    )
    introduction = (
        "One wrong move can lead a parser into more. A move is costly if it puts right heads out of"
        " reach. Each sentence that has such a move is parsed again with the first one corrected."
        " The heads that are then put right, beyond as many as that move cost, had followed from"
        " it. The correction also puts some heads wrong, since the parser goes on in another way."
    )
    measured = {*run.table("first_errors")["system"]}
    if others := [each["name"] for each in run.job["algorithms"] if each["name"] not in measured]:
        introduction += f" It cannot be done for {listed(others)}, for want of a cost of each move."
    caption = (
        "For each such sentence, as a mean over the treebanks. The parsers are the greedy ones with"
        " gold tags, under the first seed."
    )
    formats = dict.fromkeys(titles.values(), ".2f")
    return [introduction, Table(title, caption, rows, formats)]


def wrong_arcs(run: StoredRun) -> list[Block]:
    """Each treebank weighs the same, and a learner is set against its own treebanks' sentences."""
    wrong, keys = run.table("wrong_arcs"), ["learner", "system"]
    cases = wrong.select("treebank", *keys).unique(maintain_order=True)
    distributions = run.table("distributions").rename({"probability": "share"})
    share = pl.col("wrong") / pl.col("wrong").sum().over("treebank", *keys)
    sources = {
        "the parser's wrong arcs": wrong.with_columns(share=share),
        "its system's arcs at random": cases.join(
            distributions, left_on=["treebank", "system"], right_on=["treebank", "source"]
        ),
        "the treebanks' arcs": cases.join(distributions.filter(source=OBSERVED), "treebank"),
    }
    rows = pl.concat(
        each.with_columns(pl.col("share") / pl.col("treebank").n_unique().over(keys))
        .filter(pl.col("displacement").abs() <= _REACH)
        .group_by(*keys, "displacement")
        .agg(pl.col("share").sort().sum(), source=pl.lit(source))
        .sort(*keys, "displacement")
        for source, each in sources.items()
    )
    systems = [each["name"] for each in run.job["algorithms"]]
    introduction = (
        "Does a parser err in the direction of its bias? An arc's displacement is its head's"
        " position minus its dependent's, so it is negative when the head comes first. Each panel"
        " sets the arcs that a parser got wrong beside those that its system builds at random,"
        f" under the matched reading. With {counted(len(systems), 'system')}, nothing here is"
        " tested."
    )
    caption = (
        f"The mean share over treebanks, for arcs between words. Arcs of over {_REACH} words are"
        " not drawn."
    )
    figures = [
        Figure(
            f"wrong-arcs-{name if name in LEARNERS else number}",
            f"Wrong arcs by displacement: {name}",
            caption,
            _wrong_arcs_chart(rows.filter(learner=name), list(sources), systems),
        )
        for number, name in enumerate(cases["learner"].unique(maintain_order=True), 1)
    ]
    return [introduction, *figures]


def _wrong_arcs_chart(rows: pl.DataFrame, sources: list[str], systems: list[str]) -> alt.FacetChart:
    base = alt.Chart().encode(
        x=alt.X(
            "displacement:Q", scale=alt.Scale(domain=[-_REACH - 0.5, _REACH + 0.5], nice=False)
        ),
        y=alt.Y("share:Q", title="share of arcs", axis=alt.Axis(format="%", tickCount=4)),
    )
    fill = alt.Fill("source:N", scale=alt.Scale(domain=sources[:1], range=["#9ecae1"]), title=None)
    lines: dict[str, Any] = {
        "color": alt.Color(
            "source:N", scale=alt.Scale(domain=sources[1:], range=["black", GREY]), title=None
        ),
        "strokeDash": alt.StrokeDash(
            "source:N", scale=alt.Scale(domain=sources[1:], range=[[1, 0], [3, 2]]), title=None
        ),
    }
    chart = layered(
        base.transform_filter(alt.datum.source == sources[0]).mark_bar(size=8).encode(fill=fill),
        base.transform_filter(alt.datum.source != sources[0])
        .transform_calculate(side="datum.displacement > 0")
        .mark_line()
        .encode(detail="side:N", **lines),
        data=rows.drop("learner"),
        width=235,
        height=120,
    )
    return chart.facet(alt.Facet("system:N", sort=systems), columns=3)
