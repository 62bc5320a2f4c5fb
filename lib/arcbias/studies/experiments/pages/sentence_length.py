"""The page of `sentence-length`, and the study that ends in it."""

import altair as alt

from arcbias.drawing.charts import joined_points, series
from arcbias.drawing.page import Block, Figure, Missing, Table
from arcbias.studies.experiments.effects import experiment
from arcbias.studies.experiments.pages.common import (
    ExperimentPage,
    View,
    by_treebank,
    means,
    number,
)
from arcbias.studies.experiments.sentence_length import (
    BEST_FIRST,
    EQUAL_WORDS,
    ONE_LENGTH,
    RANDOM,
    TABLES,
    SentenceLengthJob,
    per_treebank,
)


def _headline(view: View) -> tuple[str, str]:
    name = view.algorithms[0]
    return (
        f"at equal words, long sentences change LAS by {view.says('LAS', f'{name}: long − short')}"
        " against short ones",
        f", and by {view.says('LAS', f'{name}: long − random')} against random ones",
    )


def _blocks(view: View) -> list[Block]:
    keys = ["treebank", "algorithm"]
    equal = means(view.table("scores").filter(design=EQUAL_WORDS), [*keys, "sentences"], "las")
    rows = equal.pivot("sentences", index=keys, values="las")
    caption = f"LAS, each from {view.job['share']:.0%} of the training words."
    return [
        _curves(view, ONE_LENGTH, "Training on sentences of one length", "sentence length"),
        Table("Long against short", caption, rows, dict.fromkeys(rows.columns[2:], ".2f")),
        _curves(
            view, BEST_FIRST, "Adding length groups, the best on held-out data first", "groups"
        ),
    ]


def _curves(view: View, design: str, title: str, step: str) -> Figure | Missing:
    scores = view.in_panels("scores").filter(design=design, algorithm=view.algorithms[0])
    if scores.is_empty():
        return Missing(title, "no length has enough sentences")
    base = alt.Chart(means(scores, ["treebank", "sentences", "step"], "las")).encode(
        x=alt.X(**number("step", step)), y=alt.Y(**number("las", "LAS"))
    )
    chart = by_treebank(joined_points(base, series("sentences", [design, RANDOM]), size=16))
    caption = f"For {view.algorithms[0]}, beside as many words of random sentences.{view.panels}"
    return Figure(design.replace(" ", "-"), title, caption, chart)


PAGE = ExperimentPage(
    "Which sentences teach a parser most: those of one length, long ones or short ones? And can a"
    " treebank be cut down to its best length groups at no loss?",
    _headline,
    _blocks,
)
STUDY = experiment(SentenceLengthJob, per_treebank, TABLES, PAGE, has_one_round=False)
