"""The page of `learners`."""

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias._core.terminal import with_interval
from arcbias.drawing.charts import COLOURS, interval_line, layered, tooltips
from arcbias.drawing.page import Figure, Page, Points, Section, Table
from arcbias.engine.sections import (
    data_in_words,
    repairs_in_words,
    treebanks_section,
)
from arcbias.engine.stored_run import StoredRun
from arcbias.parsers.descriptions import parsers_in_words
from arcbias.statistics.slopes import SIGNIFICANCE, least_p
from arcbias.studies.learners.errors import following_errors, wrong_arcs
from arcbias.studies.learners.job import LEARNERS
from arcbias.studies.learners.tables import OWN, SHARED
from arcbias.studies.paper.page.slopes import seed_noise_in_words, slope_chart, slope_table
from arcbias.studies.paper.page.terms import BIAS, DELTA_UAS, READINGS, SLOPE
from arcbias.studies.paper.slopes import TESTED_BIN

_MEANINGS = {
    "svm": "The paper's kind of parser: a greedy support vector machine with few features.",
    "perceptron": "A greedy perceptron with rich features and the treebank's own tags.",
    "dynamic": (
        "That perceptron with a dynamic oracle, by which it learns from its own mistakes. A group"
        " takes part only if all its systems have such an oracle."
    ),
    "beam": (
        "That perceptron with a beam, which keeps eight parses going at once. A beam trains"
        " covington-np badly, so a group that has that system takes no part."
    ),
    "predicted": "That perceptron with tags from a tagger, and not from the treebank.",
    "neural": (
        "A network that reads the whole sentence first. It has the treebank's tags and no dynamic"
        " oracle."
    ),
}
_GAP = (
    "The gap is the UAS of a group's best algorithm on a treebank minus that of its worst. Even"
    " equally good algorithms have a gap, since a test set is only a sample, and its expected size"
    " is given as by chance. Related treebanks are averaged first."
)


def page(run: StoredRun) -> Page:
    test = (
        f"{SLOPE} The EMD is that of sentences of {TESTED_BIN} words, and the UAS that of the whole"
        " test set. Under each reading, p is corrected for all learners and groups together."
    )
    slopes = run.table("slopes")
    brief = [("The result", f"{_headline(run)} {_on_the_bias(run)}"), *_in_brief(run)]
    sections = [
        Section("In brief", [Points(brief), f"{BIAS} {DELTA_UAS}", READINGS]),
        Section("The learners", [Points(_learners(run)), _mean_scores(run)]),
        Section(
            "How far apart", [_GAP, _gap_figure(run), *_gap_tables(run), seed_noise_in_words(run)]
        ),
        Section("Does the bias predict it", [test, *_slope_figures(slopes), _slope_table(run)]),
        Section("Wrong arcs", [*wrong_arcs(run), *repairs_in_words(run)]),
        Section("Errors that follow from a first one", following_errors(run)),
        treebanks_section(run, run.table("scores")["treebank"], "The treebanks that took part"),
    ]
    counts = (
        counted(len(run.job["learners"]), "learner"),
        counted(len(run.job["algorithms"]), "algorithm"),
    )
    return Page(
        _headline(run),
        " · ".join((*counts, counted(run.job["seeds"], "seed"))),
        sections,
        summary=[brief[0][1], _gap_tables(run)[0], _slope_table(run), Points(brief[1:])],
    )


def _headline(run: StoredRun) -> str:
    gaps = run.table("gaps").filter(scope=OWN)
    varied = " and the ".join(each for each in ("learner", "group") if gaps[each].n_unique() > 1)
    sizes = " to ".join(dict.fromkeys(f"{end(gaps['gap']):.1f}" for end in (min, max)))
    return (
        f"The best and the worst algorithm of a group are {sizes} points of UAS apart"
        + f", depending on the {varied}" * bool(varied)
        + "."
    )


def _on_the_bias(run: StoredRun) -> str:
    slopes = run.table("slopes")
    tests = len(slopes.filter(reading="matched"))
    if least_p(clusters := max(slopes["clusters"]), tests) > SIGNIFICANCE:
        return (
            "This run cannot say whether their biases predict that: with"
            f" {counted(clusters, 'cluster')} of related treebanks, no effect could have shown."
        )

    sizes = slopes.filter(reading="matched")["clusters"]
    idle = sum(least_p(each, tests) > SIGNIFICANCE for each in sizes)

    def found(reading: str) -> str:
        own = slopes.filter(reading=reading)["clusters"]
        possible = sum(least_p(each, len(own)) <= SIGNIFICANCE for each in own)
        rows = slopes.filter(pl.col("p_holm") <= SIGNIFICANCE, reading=reading)
        cases = "; ".join(
            f"{learner}, {group}" for learner, group in rows["learner", "group"].rows()
        )
        return (
            f"{len(rows)} of {possible} tests ({cases})"
            if cases
            else f"none of {counted(possible, 'test')}"
        )

    readings = (
        f"in {found(each)} under the {each} reading"
        for each in ("paper", "matched")
        if each in slopes["reading"]
    )
    return (
        "A closer fit between an algorithm's bias and a treebank goes with better parsing"
        f" {', and '.join(readings)}."
    ) + f" In {counted(idle, 'more test')}, no effect could have shown." * bool(idle)


def _in_brief(run: StoredRun) -> list[tuple[str, str]]:
    scores = run.table("scores")
    data = data_in_words(run, treebanks := {*scores["treebank"]})
    for learner, own in (
        scores.group_by("learner", maintain_order=True).agg(pl.n_unique("treebank")).rows()
    ):
        if own < len(treebanks):
            data += f" The learner {learner} ran on {own} of them."
    limit = (
        "This study is exploratory. A test that finds nothing does not show that there is nothing,"
        " so look at how wide its interval is. With more training data, the gaps may differ."
    )
    learners = ", ".join(each["name"] for each in run.job["learners"])
    return [
        ("The data", data),
        (
            "The parsers",
            f"Each algorithm is trained by these learners, explained below: {learners}.",
        ),
        ("The main limit", limit),
    ]


def _learners(run: StoredRun) -> list[tuple[str, str]]:
    def meaning(settings: dict[str, object], name: str) -> str:
        if settings == {"name": name, **LEARNERS.get(name, {})} and name in _MEANINGS:
            return _MEANINGS[name]
        return f"Your own settings, which give {parsers_in_words([settings | {'group': None}])}."

    return [(each["name"], meaning(each, each["name"])) for each in run.job["learners"]]


def _mean_scores(run: StoredRun) -> Table:
    scores = run.table("scores")
    means = scores.group_by("learner", "system", maintain_order=True).agg(pl.mean("uas"))
    counts = scores.group_by("learner", maintain_order=True).agg(treebanks=pl.n_unique("treebank"))
    # A system may have any name, so the two columns in front take theirs last.
    rows = means.rename({"learner": ""}).pivot("system", index="")
    rows = rows.insert_column(1, counts["treebanks"].alias("no. of treebanks"))
    caption = "Compare two learners only if they ran on the same treebanks."
    return Table("Mean UAS", caption, rows, dict.fromkeys(rows.columns[2:], ".2f"))


def _gap_tables(run: StoredRun) -> list[Table]:
    gaps = run.table("gaps")
    titles = {OWN: "The gap in UAS", SHARED: "The gap on the treebanks that every learner ran on"}
    tables = []
    for scope in list(titles)[: 1 + (gaps["treebanks"].n_unique() > 1)]:
        rows = gaps.filter(scope=scope).sort("group", descending=True, maintain_order=True)
        shown = rows.select(
            "group",
            "learner",
            "clusters",
            pl.col("uas").alias("mean UAS"),
            with_interval(rows["gap", "low", "high"], ".2f").alias("gap (95% interval)"),
            pl.col("chance").alias("by chance"),
        )
        tables.append(Table(titles[scope], "", shown, {"mean UAS": ".2f", "by chance": ".2f"}))
    return tables


def _gap_figure(run: StoredRun) -> Figure:
    rows = (
        run.table("gaps")
        .filter(scope=OWN)
        .select("learner", "group", "gap", "low", "high", "chance")
    )
    learners = [each["name"] for each in run.job["learners"]]
    base = alt.Chart().encode(y=alt.Y("learner:N", sort=learners, title=None))
    x = alt.X("gap:Q", title="gap (points of UAS)", axis=alt.Axis(tickCount=5))
    chart = layered(
        base.mark_bar(color="#d9d9d9", size=12).encode(x="chance:Q"),
        interval_line(base, "gap"),
        base.mark_point(color=COLOURS[0]).encode(x=x, tooltip=tooltips(gap=".2f")),
        data=rows,
        width=300,
        height=alt.Step(20),
    ).facet(column=alt.Column("group:N", sort=rows["group"].unique(maintain_order=True).to_list()))
    caption = "A dot is the mean gap, a line its 95% interval, and a grey bar the gap by chance."
    return Figure("gaps", "How far apart the algorithms are", caption, chart)


def _slope_figures(slopes: pl.DataFrame) -> list[Figure]:
    caption = (
        "Left of the dashed line, a closer fit goes with better parsing. A line is the 95%"
        " interval, not corrected for the number of tests."
    )
    return [
        Figure(
            f"slopes-{reading}",
            f"The slope of UAS on EMD under the {reading} reading",
            caption,
            slope_chart(rows, "learner", "group"),
        )
        for (reading,), rows in slopes.drop_nulls("slope").group_by("reading", maintain_order=True)
    ]


def _slope_table(run: StoredRun) -> Table:
    rows = run.table("slopes").sort("reading", "group", descending=True, maintain_order=True)
    title = "The slope of UAS on EMD under each learner"
    return slope_table(title, "", rows, ["reading", "group", "learner"])
