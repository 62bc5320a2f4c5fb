"""The page of `n-version`, and the study that ends in it."""

import shlex

import altair as alt
import polars as pl

from arcbias.drawing.charts import COLOURS, tooltips
from arcbias.drawing.page import Block, Figure, Table
from arcbias.studies.experiments.effects import experiment
from arcbias.studies.experiments.n_version import TABLES, NVersionJob, model_file, per_treebank
from arcbias.studies.experiments.pages.common import ExperimentPage, View, by_treebank, means


def _headline(view: View) -> tuple[str, str]:
    return f"the specialists change test LAS by {view.says('LAS', 'gain on the test set')}", ""


def _blocks(view: View) -> list[Block]:
    scores = means(view.table("scores"), ["treebank", "scored_on", "model"], "las").select(
        "treebank", "las", column=pl.format("{}, {}", "scored_on", "model")
    )
    rows = scores.pivot("column", index="treebank")
    flattery = "The held-out sentences chose the specialists, so they overstate the gain."
    first = {"seed": view.job["seed"]}
    kept = view.in_panels("specialists").filter("kept", **first).drop("seed", "kept")
    columns = (
        "The tag stands on that side of the word. Sentences are of the training split; the gain,"
        f" uses and errors are held-out words.{view.panels}"
    )
    model = shlex.quote(str(view.run.folder / model_file(view.shown[0])))
    return [
        Table("LAS", flattery, rows, dict.fromkeys(rows.columns[1:], ".2f")),
        _words(view, view.in_panels("words").filter(**first)),
        Table("The specialists that were kept", columns, kept, is_for_papers=False)
        if len(kept)
        else "None was kept.",
        f"Each treebank has a model: arcbias parse {model} INPUT",
    ]


def _words(view: View, words: pl.DataFrame) -> Figure:
    bars = (
        alt.Chart(words)
        .mark_bar(color=COLOURS[0])
        .encode(
            x=alt.X("share:Q", title="percent of all errors"),
            y=alt.Y("word:N", sort="-x", title=None),
            tooltip=tooltips("word:N", "uses:Q", "errors:Q"),
        )
    )
    caption = f"The general parser's, on held-out data.{view.panels}"
    return Figure(
        "words", "The words with the most errors", caption, by_treebank(bars), is_for_papers=False
    )


PAGE = ExperimentPage(
    "A few words cause many errors. Does it help to train a specialist for each of them in each"
    " context, and to let it overrule the general parser on that word?",
    _headline,
    _blocks,
)
STUDY = experiment(NVersionJob, per_treebank, TABLES, PAGE, has_one_round=False, file_of=model_file)
