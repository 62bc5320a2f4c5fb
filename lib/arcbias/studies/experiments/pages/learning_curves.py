"""The page of `learning-curves`, and the study that ends in it."""

import altair as alt
import polars as pl

from arcbias.drawing.charts import dashed, layered
from arcbias.drawing.page import Block, Figure, Table
from arcbias.evaluation.tallies import title_of
from arcbias.studies.experiments.effects import experiment
from arcbias.studies.experiments.learning_curves import (
    CURVES,
    RANKED,
    TABLES,
    LearningCurvesJob,
    per_treebank,
)
from arcbias.studies.experiments.pages.common import (
    ExperimentPage,
    View,
    by_treebank,
    means,
    number,
)


def _headline(view: View) -> tuple[str, str]:
    steps = view.job["steps"]
    return (
        f"training on {steps // 2 / steps:.0%} of the words changes LAS by"
        f" {view.says('points', f'LAS: {steps // 2} of {steps} steps − all')}",
        f", and LCM by {view.says('points', f'LCM: {steps // 2} of {steps} steps − all')}",
    )


def _blocks(view: View) -> list[Block]:
    last = view.table("ranking").filter(step=view.job["steps"])
    rows = means(last, ["algorithm", "measure"], "score", "rank").pivot(
        "measure", index="algorithm"
    )
    names = {
        f"{figure}_{measure}": title_of(measure) + (" rank" if figure == "rank" else "")
        for measure in RANKED
        for figure in ("score", "rank")
    }
    rows = rows.select("algorithm", *names).rename(names)
    caption = "Means over the treebanks, with all the training data."
    ranking = Table(
        "The ranking under each measure", caption, rows, dict.fromkeys(names.values(), ".2f")
    )
    return [*(_curves(view, measure) for measure in CURVES), ranking]


def _curves(view: View, measure: str) -> Figure:
    keys, name = ["treebank", "algorithm", "step"], title_of(measure)
    rows = means(view.in_panels("scores"), keys, "train_words", measure, f"{measure}_gain")
    rows = rows.with_columns(is_idle=(pl.col(f"{measure}_gain") <= 0).fill_null(False))
    base = alt.Chart().encode(
        x=alt.X("train_words:Q", title="training words", axis=alt.Axis(format="~s")),
        y=alt.Y(**number(measure, name)),
    )
    lines = base.mark_line().encode(**dashed("algorithm", view.algorithms))
    idle = base.mark_point(color="black", size=14).encode(
        opacity=alt.condition("datum.is_idle", alt.value(1), alt.value(0))
    )
    chart = by_treebank(layered(lines, idle, data=rows))
    caption = f"A dot is a step that gained nothing.{view.panels}"
    return Figure(measure, f"{name} on growing subsets", caption, chart)


PAGE = ExperimentPage(
    "What does each further step of training data buy, in words parsed right (LAS) and in whole"
    " sentences (LCM)? And do the measures that count sentences rank the parsers differently?",
    _headline,
    _blocks,
)
STUDY = experiment(LearningCurvesJob, per_treebank, TABLES, PAGE)
