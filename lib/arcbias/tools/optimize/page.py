"""A search for the best parser, for the terminal and as a page."""

import json
import shlex
from typing import Any

import altair as alt
import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.charts import COLOURS, GREY, layered, steps_for, tooltips
from arcbias.drawing.page import Block, Figure, Page, Points, Section, Table
from arcbias.engine.parsing import MODEL
from arcbias.engine.sections import SKIPPED
from arcbias.engine.stored_run import StoredRun
from arcbias.evaluation.tallies import MEASURES, title_of
from arcbias.parsers.algorithm import Algorithm
from arcbias.systems.registry import SHIPPED
from arcbias.tools.optimize.edits import parser_of
from arcbias.tools.optimize.job import PHASES
from arcbias.tools.optimize.outcome import SELECTION, SETTINGS_FILE, TEST, exports

_SCORED_ON = {
    "held-out": "every fifth training sentence",
    "folds": "five folds of the training data",
}
_FEWEST_WORDS_TO_TRUST = 2000
_ON_STEPS = (
    "These scores are on the sentences by which the search chose its settings. So the gains add up"
    " to more than a test set shows."
)


def page(run: StoredRun) -> Page:
    sections = [
        Section("Result", [*_cautions(run), _scores(run), Points(_files(run))]),
        Section("Steps", [_gains_figure(run), _steps(run)]),
        Section("Trials", [_trials_figure(run), _trials(run)]),
        Section("Parser", [_settings(run)]),
        Section("Data", [_survey(run)]),
        Section(
            SKIPPED,
            [left_out if len((left_out := _left_out(run)).rows) else "No step was left out."],
        ),
    ]
    (treebank,) = run.manifest["inputs"]
    search = f"{run.job['strategy']} search, {counted(len(run.table('trials')), 'trial')}"
    byline = f"{treebank} · parser: {run.job['parser']} · {search}"
    summary: list[Block] = [
        _steps(run),
        _scores(run),
        _headline(run),
        *_cautions(run),
        Points(_files(run)),
    ]
    return Page(_headline(run), byline, sections, summary=summary)


def _objective(run: StoredRun) -> tuple[str, str]:
    """Its column in the table of trials, and its heading."""
    return f"selection_{run.job['objective']}", f"selection {title_of(run.job['objective'])}"


def _headline(run: StoredRun) -> str:
    objective, scores = run.job["objective"], run.table("scores")
    name, is_tested = title_of(objective), TEST in scores["scored_on"]
    before, after = scores.filter(scored_on=TEST if is_tested else SELECTION)[objective].fill_null(
        0
    )
    if not is_tested:
        return f"The {name} that the search selected on went from {before:.2f} to {after:.2f}."
    intervals = run.table("gain").filter(measure=objective).select("low", "high").rows()
    interval = "".join(f" (95% interval {low:z.2f} to {high:z.2f})" for low, high in intervals)
    return (
        f"Test {name} went from {before:.2f} with default arc-eager to {after:.2f}:"
        f" a gain of {after - before:z.2f}{interval}."
    )


def _cautions(run: StoredRun) -> list[str]:
    validation = run.manifest["validation"]
    flattery = (
        f"Selection scores are from {_SCORED_ON[validation]}. The settings were chosen to raise"
        " them, so they overstate the gain."
    )
    has_test = TEST in run.table("scores")["scored_on"]
    cautions = [
        f"{flattery} The test set took no part in the search."
        if has_test
        else f"{flattery} Pass --test FILE to measure it."
    ]
    words = run.table("survey")["words"][0] // (1 if validation == "folds" else 5)
    if words < _FEWEST_WORDS_TO_TRUST:
        cautions.append(f"With some {words:,} words to score on, many of the choices are chance.")
    if (last := run.job["stop_after"]) != PHASES[-1]:
        cautions.append(
            f"The search stopped after the phase {last}. Edit {SETTINGS_FILE} if you wish, and run"
            " it again without --stop-after."
        )
    return cautions


def _files(run: StoredRun) -> list[tuple[str, str]]:
    def path(name: str) -> str:
        return shlex.quote(str(run.folder / name))

    others = [
        (export.program, export.usage.format(*(path(f"{folder}/{name}") for name in export.files)))
        for folder, export in exports(_kept(run)).items()
    ]
    return [
        ("Model", f"arcbias parse {path(MODEL)} INPUT"),
        ("Settings, for a job or for arcbias train", path(SETTINGS_FILE)),
        *others,
    ]


def _kept(run: StoredRun) -> list[dict[str, Any]]:
    """The keys of the settings that were best, in turn. A user's system is not loaded for them."""
    return list(map(json.loads, run.table("trials").filter("kept")["settings"]))


def _scores(run: StoredRun) -> Table:
    titles = {name: title_of(name) for name in MEASURES}
    rows = run.table("scores").rename({**titles, "scored_on": "scored on"})
    caption = f"Under the preset {run.job['preset']}."
    return Table("Scores", caption, rows, dict.fromkeys(titles.values(), ".2f"))


def _by_step(run: StoredRun) -> pl.DataFrame:
    column, _ = _objective(run)
    trials = run.table("trials").with_columns(best=pl.when("kept").then(column).forward_fill())
    return trials.group_by("phase", "step", maintain_order=True).agg(
        trials=pl.len(),
        gain=pl.col("gain").filter("kept").sum(),
        score=pl.col("best").last(),
        kept=pl.col("change").filter("kept").str.join(", "),
    )


def _steps(run: StoredRun) -> Table:
    _, heading = _objective(run)
    rows = _by_step(run).rename({"score": heading})
    return Table("What each step gained", _ON_STEPS, rows, {"gain": "+z.2f", heading: ".2f"})


def _left_out(run: StoredRun) -> Table:
    rows = (
        run.table("skipped")
        .group_by("reason", maintain_order=True)
        .agg(steps=pl.col("analysis").str.join(", "))
    )
    return Table("Left out", "", rows)


def _gains_figure(run: StoredRun) -> Figure:
    _, heading = _objective(run)
    rows = _by_step(run).with_columns(
        before=pl.col("score") - pl.col("gain"), label=pl.format("{}: {}", "phase", "step")
    )
    base = alt.Chart().encode(y=alt.Y("label:N", sort=rows["label"].to_list(), title=None))
    axis = alt.X("before:Q", scale=alt.Scale(zero=False), title=heading)
    gained = base.transform_filter("abs(datum.gain) >= 0.005")
    chart = layered(
        base.mark_bar(color=COLOURS[0]).encode(x=axis, x2="score:Q", tooltip=tooltips("kept:N")),
        base.mark_tick(color=GREY).encode(x="score:Q"),
        gained.mark_text(align="left", dx=5).encode(
            x="score:Q", text=alt.Text("gain:Q", format="+.2f")
        ),
        data=rows,
        width=520,
        height=steps_for(len(rows), 19),
    )
    return Figure(
        "steps", "The score after each step", f"A bar is what the step gained. {_ON_STEPS}", chart
    )


def _trials_figure(run: StoredRun) -> Figure:
    column, heading = _objective(run)
    rows = run.table("trials").select(
        "trial",
        "step",
        "change",
        "kept",
        score=column,
        best=pl.when("kept").then(column).forward_fill(),
    )
    base = alt.Chart().encode(x=alt.X("trial:Q", scale=alt.Scale(nice=False)))
    points = base.encode(
        y=alt.Y("score:Q", scale=alt.Scale(zero=False), title=heading),
        tooltip=tooltips("step:N", "change:N", score=".2f"),
    )
    chart = layered(
        base.mark_line(color=COLOURS[0], interpolate="step-after").encode(y="best:Q"),
        points.transform_filter("!datum.kept").mark_point(color=GREY, filled=False, size=20),
        points.transform_filter("datum.kept").mark_point(color=COLOURS[0]),
        data=rows,
        width=720,
        height=260,
    )
    return Figure("trials", "Every trial", "Those that were kept are filled.", chart)


def _trials(run: StoredRun) -> Table:
    column, heading = _objective(run)
    kept = pl.when("kept").then(pl.lit("kept")).otherwise(pl.lit("")).alias("verdict")
    rows = run.table("trials").select(
        "trial", "step", "change", pl.col(column).alias(heading), "gain", kept
    )
    caption = "The table trials also has each one's other scores and all its settings."
    return Table("Trials", caption, rows, {heading: ".2f", "gain": "+z.2f"})


def _settings(run: StoredRun) -> Table:
    best = _kept(run)[-1]
    if best["system"] in SHIPPED:
        best["features"] = parser_of(Algorithm.of(best)).feature_texts()
    values = best | {"features": "  ".join(best["features"])}
    rows = pl.DataFrame({"key": list(values), "value": list(map(str, values.values()))})
    return Table("The settings that were chosen", "", rows)


def _survey(run: StoredRun) -> Table:
    rows = run.table("survey").rename(lambda name: name.replace("_", " "))
    rows = rows.rename({"nonprojective trees": "non-projective trees, %"})
    return Table("The training data", "", rows, {"non-projective trees, %": ".1f"})
