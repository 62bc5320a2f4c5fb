"""The page of `root-position`, and the study that ends in it."""

import altair as alt
import polars as pl

from arcbias.drawing.charts import joined_points, series
from arcbias.drawing.page import Block, Figure, Missing, Table
from arcbias.studies.experiments.effects import experiment
from arcbias.studies.experiments.pages.common import ExperimentPage, View, means
from arcbias.studies.experiments.root_position import (
    POSITIONS,
    TABLES,
    RootPositionJob,
    per_treebank,
)
from arcbias.studies.paper.page.displacement import displacement_axis
from arcbias.studies.paper.page.results import PLOTTED_DISPLACEMENTS

_SCORES = {
    "las": "LAS",
    "uas": "UAS",
    "root_precision": "root precision",
    "root_recall": "root recall",
}


def _headline(view: View) -> tuple[str, str]:
    first = "arc-eager" if "arc-eager" in view.algorithms else view.algorithms[0]
    change, *others = (
        f"of {name} by {view.says('LAS', f'{name}: right − left')}"
        for name in dict.fromkeys([first, view.algorithms[-1]])
    )
    return f"moving the root from the left to the right changes the LAS {change}", "".join(
        f", and {each}" for each in others
    )


def _blocks(view: View) -> list[Block]:
    keys = ["algorithm", "root"]
    distances = means(view.table("emd").filter(bin=view.bin), keys, "emd", "shift")
    rows = means(view.table("scores"), keys, *_SCORES).join(
        distances, keys, "left", maintain_order="left"
    )
    rows = rows.rename({**_SCORES, "emd": "EMD", "shift": "moved by"})
    caption = (
        f"For sentences of {view.bin} words, the EMD is from the inherent distribution to the"
        " treebank's, and it moved by the EMD from that with the root on the left."
    )
    formats = dict.fromkeys(rows.columns[2:], ".2f")
    return [Table("Means over the treebanks", caption, rows, formats), _distributions(view)]


def _distributions(view: View) -> Figure | Missing:
    title = "How the inherent distribution moves"
    rows = view.table("distributions").filter(bin=view.bin).drop_nulls("root")
    if rows.is_empty():
        return Missing(title, f"it takes transitions, and test sentences of {view.bin} words")
    runs = rows.select("treebank", "seed").n_unique()
    shares = (
        rows.filter(pl.col("displacement").abs() <= PLOTTED_DISPLACEMENTS)
        .group_by("source", "root", "displacement", maintain_order=True)
        .agg(percent=100 * pl.sum("probability") / runs)
        .with_columns(side=pl.col("displacement") > 0)
    )
    base = alt.Chart(shares).encode(x=displacement_axis(), y="percent:Q", detail="side:N")
    lines = joined_points(base, series("root", POSITIONS)).properties(width=270, height=150)
    chart = lines.facet(alt.Facet("source:N", sort=view.algorithms), columns=3)
    caption = (
        f"The arcs of random walks over sentences of {view.bin} words, by the root's position."
    )
    return Figure("distributions", title, caption, chart)


PAGE = ExperimentPage(
    "Does it matter whether the dummy root stands before the sentence, after it, or nowhere?"
    " Ballesteros & Nivre (2013) found arc-eager worse with it on the left, and no steady"
    " preference for arc-standard or for a graph-based parser, which is mst here.",
    _headline,
    _blocks,
)
STUDY = experiment(RootPositionJob, per_treebank, TABLES, PAGE)
