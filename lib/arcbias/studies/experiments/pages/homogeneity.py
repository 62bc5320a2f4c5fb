"""The page of `homogeneity`, and the study that ends in it."""

import altair as alt
import polars as pl

from arcbias.drawing.charts import tooltips
from arcbias.drawing.page import Block, Figure, Table
from arcbias.studies.experiments.effects import experiment
from arcbias.studies.experiments.homogeneity import (
    IN_ORDER,
    SHUFFLED,
    TABLES,
    HomogeneityJob,
    per_treebank,
)
from arcbias.studies.experiments.pages.common import ExperimentPage, View, means

_BEST = {
    "mean_las": "all models",
    "usual_las": "best on the other parts",
    "chosen_las": "best on the other half",
    "best_las": "best, with hindsight",
}


def _headline(view: View) -> tuple[str, str]:
    spread = f"{view.algorithms[0]}: SD between models"
    return (
        f"the models of {view.job['parts']} parts differ in LAS with an SD of"
        f" {view.says('LAS', spread, '.2f')}",
        f", which is {view.says('LAS', f'{spread}, beyond the shuffled')} beyond chance",
    )


def _blocks(view: View) -> list[Block]:
    best = view.table("best_models").filter(cut=IN_ORDER)
    rows = means(best, ["treebank", "algorithm"], *_BEST).rename(_BEST)
    caption = (
        "The mean LAS of the parts. Hindsight flatters: the fair figure chooses on half of a part's"
        " sentences, and scores on the rest. The table best_models names each part's model."
    )
    table = Table(
        "The best model for each part", caption, rows, dict.fromkeys(_BEST.values(), ".2f")
    )
    return [_matrices(view, IN_ORDER), _matrices(view, SHUFFLED), table]


def _matrices(view: View, cut: str) -> Figure:
    cells = (
        view.in_panels("scores")
        .filter(algorithm=view.algorithms[0], seed=view.job["seed"], cut=cut)
        .select("treebank", "model", "part", "las")
        .with_columns(lead=pl.col("las") - pl.mean("las").over("treebank", "part"))
    )
    ticks = alt.Axis(values=list(range(1, view.job["parts"] + 1, 5)), labelAngle=0)
    colours = alt.Scale(scheme="viridis", domain=[-10, 10], clamp=True)
    squares = alt.Chart(cells, width=190, height=190).mark_rect()
    chart = squares.encode(
        x=alt.X("part:O", title="the part parsed", axis=ticks),
        y=alt.Y("model:O", title="the part trained on", axis=ticks),
        color=alt.Color("lead:Q", scale=colours, title="LAS minus its column's mean"),
        tooltip=tooltips("model:O", "part:O", las=".1f"),
    ).facet("treebank:N", columns=4)
    caption = f"For {view.algorithms[0]}, under the first seed.{view.panels}"
    return Figure(f"matrix-{cut.replace(' ', '-')}", f"Parts against parts, {cut}", caption, chart)


PAGE = ExperimentPage(
    "Are all parts of a treebank alike to a parser? The training split is cut into parts of equal"
    " words, and a model of each parses the others. The same cut of the shuffled sentences shows"
    " how far parts differ by chance.",
    _headline,
    _blocks,
)
STUDY = experiment(HomogeneityJob, per_treebank, TABLES, PAGE)
