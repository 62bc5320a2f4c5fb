"""The tasks with which every study trains, parses and scores."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias.evaluation.alignment import CannotSkipError, align, read_parse
from arcbias.evaluation.tallies import tally, under_preset
from arcbias.parsers.loading import ModelFile
from arcbias.parsers.model import Model
from arcbias.parsers.parser import Parser
from arcbias.runtime.inputs import SourceFile
from arcbias.runtime.tasks import Task, TaskResult
from arcbias.treebank.reader import Loaded

MODEL = "model"
"""The file that `fit` gives."""
FAULT = "fault"


def fit(
    parser: Parser, words: pl.DataFrame, dev: pl.DataFrame | None, seed: int
) -> dict[str, bytes]:
    return {MODEL: parser.fit_checked(words, dev, seed).to_bytes()}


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
    if parse.function is align_file:
        return parse.table()
    return gold.hstack(parse.scan().select(pred_head="head", pred_deprel="deprel").collect())


def align_file(
    gold: pl.DataFrame, broken: pl.DataFrame, file: SourceFile, encoding: str, may_be_broken: bool
) -> TaskResult:
    """The alignment of another program's parse or, if that may be broken and is, the `fault`."""
    try:
        parse = read_parse(file.path, Loaded(gold, broken), encoding)
        result: TaskResult = align(gold, parse, (Path(f"the gold {gold['file'][0]}"), file.path))
    except ArcbiasError as error:
        if not may_be_broken or isinstance(error, CannotSkipError):
            raise
        # The cache knows a file by its name and content, and not by its folder.
        result = {FAULT: str(error).replace(str(file.path), file.path.name).encode()}
    if SourceFile.of(file.path) != file:
        raise TreebankError(file.path, None, "changed while it was being read")
    return result


def fault_of(alignment: Task) -> str | None:
    """Why an `align_file` task has no table, if it has none."""
    return (
        (alignment.folder / FAULT).read_text("utf-8")
        if (alignment.folder / FAULT).exists()
        else None
    )
