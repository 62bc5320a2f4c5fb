"""The tasks with which every study trains, parses and scores."""

from dataclasses import replace

import polars as pl

from arcbias.evaluation.tallies import tally, under_preset
from arcbias.parsers.loading import ModelFile
from arcbias.parsers.model import Model
from arcbias.parsers.parser import Parser
from arcbias.runtime.tasks import Task

MODEL = "model"
"""The file that `fit` gives."""


def fit(parser: Parser, words: pl.DataFrame, seed: int) -> dict[str, bytes]:
    return {MODEL: parser.fit_checked(words, None, seed).to_bytes()}


def predict(model: Task, words: pl.DataFrame, single_root: bool | None) -> pl.DataFrame:
    return as_parse(words, model_of(model).predict_checked(words, single_root))


def count_right(gold: pl.DataFrame, parse: Task, preset: str) -> pl.DataFrame:
    return tally(under_preset(beside_gold(gold, parse), preset))


def model_of(task: Task) -> Model:
    """The model that a `fit` task gave."""
    parser: Parser = task.arguments["parser"]
    stored = ModelFile.of(task.file(MODEL).read_bytes())
    # The task's own parser knows where the run found whatever it needs.
    return replace(stored.model(parser.variant.system if parser.variant else None), parser=parser)


def as_parse(words: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """The smallest arc table that has the words with their predicted trees."""
    arcs = predicted.select(head="pred_head", deprel="pred_deprel")
    return words.select("sentence", "id", "form").hstack(arcs)


def beside_gold(gold: pl.DataFrame, parse: Task) -> pl.DataFrame:
    """The words that a task parsed, with its arcs as `pred_head` and `pred_deprel`."""
    return gold.hstack(parse.scan().select(pred_head="head", pred_deprel="deprel").collect())
