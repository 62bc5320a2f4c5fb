"""The page of `replication`: the verdicts first, and what is only exploratory after them."""

from dataclasses import replace
from typing import Any

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias._core.terminal import with_interval
from arcbias.drawing.charts import layered, level, series, tooltips
from arcbias.drawing.page import Block, Figure, Page, Points, Section, Table
from arcbias.engine.sections import (
    data_in_words,
    skipped_section,
    treebanks_section,
)
from arcbias.engine.stored_run import StoredRun
from arcbias.parsers.descriptions import parsers_in_words
from arcbias.statistics.slopes import SIGNIFICANCE, least_p
from arcbias.studies.paper.page import readings, robustness, slopes
from arcbias.studies.paper.page.results import PaperRun
from arcbias.studies.paper.page.terms import (
    BIAS,
    CLAIM,
    DELTA_UAS,
    ON_PARSERS,
    R_WITHIN,
    READINGS,
    SHORT_CLAIM,
    SLOPE,
)
from arcbias.studies.paper.slopes import TESTED_BIN
from arcbias.studies.replication.job import FEWEST_TEST_TREES, FEWEST_TRAINING_TREES
from arcbias.studies.replication.verdicts import FOUND, NOT_FOUND, SMALLER, unless_too_few

_AS_FIXED: dict[str, object] = {
    "min_train_trees": FEWEST_TRAINING_TREES,
    "min_test_trees": FEWEST_TEST_TREES,
    "max_train_trees": None,
    "train_splits": ["train", "dev"],
    "only": [],
    "families": {},
    "seed": 0,
    "seeds": 1,
}
_ORIGINAL_SIZE = (
    "The original size is the slope under the paper reading on the 22 treebanks on which that"
    " reading was chosen. The choice has inflated it."
)
_EXPLORATORY = (
    "Nothing in this section was fixed in advance. With so many bins, readings and subsets, some"
    " will look significant by chance, so none of this is evidence for or against the claim."
)


def page(run: StoredRun) -> Page:
    results = PaperRun(run)
    test = (
        f"{SLOPE} The EMD is that of sentences of {TESTED_BIN} words, and the UAS that of the whole"
        " test set. Under each reading, p is corrected for the two groups by Holm's method, and the"
        f" effect is found if it is then {SIGNIFICANCE} or less. {_ORIGINAL_SIZE}"
    )
    exploring: list[Block] = [
        _EXPLORATORY,
        *slopes.related_languages(results),
        f"{R_WITHIN} It counts each treebank as separate evidence. {readings.INTRODUCTION}",
        *(readings.readings_grid(results, group) for group in results.job.groups),
        *robustness.size_rule(results),
    ]
    brief = [("The result", _in_full(results)), *_in_brief(results)]
    sections = [
        Section("In brief", [Points(brief), f"{BIAS} {DELTA_UAS}", READINGS]),
        Section("The test", [test, *_slopes(run), Points(_findings(run)), _table(run)]),
        Section("The clusters", _scatters(results)),
        Section("Exploratory", list(map(_marked, exploring))),
        treebanks_section(run, results.chosen, "The treebanks of the test"),
        skipped_section(run, dict.fromkeys(("distributions", "correlations"), "the test")),
    ]
    return Page(
        _headline(results),
        f"The confirmatory test · {counted(len(results.chosen), 'treebank')} in"
        f" {counted(_clusters(run), 'cluster')} · parser: {run.manifest['parser']}",
        [section for section in sections if section.blocks],
        summary=[
            _in_full(results),
            _table(run),
            f"The slope is in points of UAS for each word of EMD. {_main_limit(run)}",
        ],
    )


def _marked(block: Block) -> Block:
    """A table or a figure may be exported, and must then still say what it is."""
    if isinstance(block, Figure | Table):
        return replace(block, caption=f"This is exploratory. {block.caption}")
    return block


def _clusters(run: StoredRun) -> int:
    return int(max(run.table("verdicts")["clusters"]))


def _can_find(run: StoredRun) -> bool:
    return least_p(_clusters(run), run.table("verdicts")["group"].n_unique()) <= SIGNIFICANCE


def _verdicts(run: StoredRun) -> pl.DataFrame:
    """A run of 0.2.0 stored "not found" even where nothing could have been."""
    return unless_too_few(run.table("verdicts"))


def _headline(results: PaperRun) -> str:
    """The finding in one short sentence."""
    run, verdicts = results.run, _verdicts(results.run)
    if not _can_find(run):
        return f"There is too little data to say whether {SHORT_CLAIM}."
    if run.job["original"]:
        return "These treebanks give the size of the paper's effect, and cannot test it."

    def outcome(reading: str) -> str:
        found = verdicts.filter(reading=reading, verdict=FOUND)["group"].to_list()
        if len(found) == verdicts["group"].n_unique():
            return "is found"
        if found:
            return f"is found for the {found[0]} algorithms only"
        is_judged = verdicts.filter(reading=reading)["verdict"].is_in([NOT_FOUND, SMALLER]).all()
        return "is not found" if is_judged else "cannot be judged"

    paper, matched = outcome("paper"), outcome("matched")
    if paper == matched:
        return f"On new treebanks, the paper's effect {paper}, whichever arcs are counted."
    return f"The paper's effect {paper} under its own reading, and {matched} under the matched one."


def _in_full(results: PaperRun) -> str:
    run, verdicts = results.run, _verdicts(results.run)
    if not _can_find(run):
        clusters = counted(_clusters(run), "cluster")
        return (
            f"This run cannot say whether {CLAIM}: with {clusters} of related treebanks, no effect"
            " could have shown."
        )
    paper, matched = (verdicts.filter(reading=name) for name in ("paper", "matched"))
    if run.job["original"]:
        figures = " and ".join(
            f"{slope:z.2f} ({group})" for group, slope in paper["group", "slope"].rows()
        )
        is_same = len(results.chosen) == 22 and run.manifest["releases"] == ["2.1"]
        subject = "The original size is" if is_same and not _departures(run) else "The slope is"
        return f"{subject} {figures}. These treebanks cannot test the paper's claim."
    return (
        f"The paper's claim is that {CLAIM}. Under the paper reading, that effect"
        f" {_by_group(paper)}. Under the matched reading, which compares like with like, it"
        f" {_by_group(matched)}."
    )


def _by_group(rows: pl.DataFrame) -> str:
    outcomes = {row["group"]: _outcome(row) for row in rows.iter_rows(named=True)}
    if len(alike := {*outcomes.values()}) == 1:
        return alike.pop()
    return "; and it ".join(
        f"{text}, for the {group} algorithms" for group, text in outcomes.items()
    )


def _outcome(row: dict[str, Any]) -> str:
    if row["verdict"] == FOUND:
        if not row["excludes_original"]:
            return "is found"
        size = "smaller" if row["low"] > row["original"] else "larger"
        return f"is found, but {size} than the original"
    if row["verdict"] == SMALLER:
        return "is not found, and any that exists is smaller than the original"
    return "is not found" if row["verdict"] == NOT_FOUND else "cannot be judged from so little data"


def _departures(run: StoredRun) -> list[str]:
    """The keys in which it differs from the test as that was fixed, or from the original."""
    sizes = ("min_train_trees", "min_test_trees") if run.job["original"] else ()
    return [key for key in _AS_FIXED if key not in sizes and run.job.get(key) != _AS_FIXED[key]]


def _size(run: StoredRun) -> list[tuple[str, str]]:
    """Only of those groups whose verdict says something about it."""
    rows = run.table("verdicts").filter(pl.col("verdict").is_in([FOUND, SMALLER]), reading="paper")
    shares = rows.select(pl.col("slope", "high", "low") / pl.col("original")).drop_nulls()
    if len(shares) < len(rows) or rows.is_empty():
        return []
    each = zip(with_interval(shares, "z.0%"), rows["group"], strict=True)
    sizes = " and ".join(f"{share} for the {group} algorithms" for share, group in each)
    return [("The size", f"As a share of the original effect, with its 95% interval: {sizes}.")]


def _main_limit(run: StoredRun) -> str:
    limit = "The test is of a correlation, and shows no cause."
    if run.job["original"]:
        limit = "The paper reading was chosen on these very treebanks, so their p means nothing."
    if changed := _departures(run):
        keys = ", ".join(f'"{key}"' for key in changed)
        limit = (
            f"This run changes the job key{'s' * (len(changed) > 1)} {keys}, so it is not quite the"
            f" test that was fixed in advance. {limit}"
        )
    return limit


def _in_brief(results: PaperRun) -> list[tuple[str, str]]:
    run = results.run
    unseen = "" if run.job["original"] else " None had a part in choosing the paper reading."
    return [
        *_size(run),
        ("The data", data_in_words(run, results.chosen) + unseen),
        (
            "The parsers",
            f"The result is for {parsers_in_words(run.job['algorithms'])}. {ON_PARSERS}",
        ),
        ("The main limit", _main_limit(run)),
    ]


def _findings(run: StoredRun) -> list[tuple[str, str]]:
    rows = run.table("verdicts").drop_nulls("low").iter_rows(named=True)
    items = [
        (f"{row['reading'].capitalize()} reading, {row['group']}", _finding(row)) for row in rows
    ]
    return [*items, ("Seeds", slopes.seed_noise_in_words(run))]


def _finding(row: dict[str, Any]) -> str:
    text = "The slope is {slope:+z.2f} (95% interval {low:+z.2f} to {high:+z.2f}).".format(**row)
    if row["verdict"] == FOUND and row["high"] >= 0:
        text += (
            " The interval still reaches zero: it has two sides where the test has one, and it also"
            " allows for clusters that are noisier than others."
        )
    if row["power"] is None:
        return text
    holds = "leaves out" if row["excludes_original"] else "holds"
    power = _power(row["power"])
    return (
        f"{text} The interval {holds} the original size of {row['original']:z.2f}. If that size"
        f" were true, the chance that this test finds it, its power, would be {power}."
    )


def _power(share: float) -> str:
    """A simulation cannot show that something is certain."""
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def _table(run: StoredRun) -> Table:
    caption = "Power is the chance of finding an effect of the original size."
    rows = _verdicts(run).with_columns(pl.col("power").map_elements(_power, pl.String))
    if run.job["original"]:
        caption = _ORIGINAL_SIZE
    return slopes.slope_table("The confirmatory test", caption, rows, ["reading", "group"])


def _slopes(run: StoredRun) -> list[Figure]:
    rows = run.table("verdicts").drop_nulls("slope").with_columns(pl.col("reading") + " reading")
    if rows.is_empty():
        return []
    chart = slopes.slope_chart(rows, "reading", "group")
    caption = (
        "Left of the dashed line, a closer fit goes with better parsing. A dot is the slope, and a"
        " line its 95% interval. The diamond is the original size."
    )
    return [Figure("slopes", "The slope of UAS on EMD", caption, chart)]


def _scatters(results: PaperRun) -> list[Figure]:
    figures = []
    for (reading,), rows in results.table("clusters").group_by("reading", maintain_order=True):
        if rows["cluster"].n_unique() < 2:
            continue
        base = alt.Chart().encode(
            x=alt.X(
                "emd_within:Q", title="EMD, averages subtracted (words)", axis=alt.Axis(tickCount=5)
            ),
            y=alt.Y("uas_within:Q", title="UAS, averages subtracted (points)"),
        )
        marks = series("algorithm", results.algorithms)
        chart = layered(
            level(y=0),
            base.mark_point(fillOpacity=0.85).encode(
                tooltip=tooltips("cluster:N", "algorithm:N"), **marks
            ),
            base.transform_regression("emd_within", "uas_within").mark_line(color="black"),
            data=rows.select("group", "cluster", "algorithm", "emd_within", "uas_within"),
            width=370,
            height=240,
        ).facet(column=alt.Column("group:N", sort=list(results.job.groups)))
        caption = (
            "A point for each algorithm in each cluster, with the line whose slope is tested. In a"
            " group of two algorithms, each point mirrors another."
        )
        title = f"UAS against EMD under the {reading} reading"
        apart = chart.resolve_scale(x="independent", y="independent")
        figures.append(Figure(f"clusters-{reading}", title, caption, apart))
    return figures
