"""The tasks with which every study trains, parses and scores."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from arcbias._core.clock import stopwatch
from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias.evaluation.alignment import ELSEWHERE, CannotSkipError, align, read_parse
from arcbias.evaluation.profiles import predicted_displacement
from arcbias.evaluation.tallies import tally, under_preset
from arcbias.parsers.encoder import Encoder
from arcbias.parsers.parser import Parser
from arcbias.pipeline import training
from arcbias.pipeline.files import ModelFile
from arcbias.pipeline.loading import model_with
from arcbias.pipeline.model import Model
from arcbias.runtime.inputs import SourceFile
from arcbias.runtime.tasks import Task, TaskResult
from arcbias.treebank.reader import Loaded, read_stored

MODEL = "model"
"""The file that `fit` gives."""
FAULT, _SECONDS = "fault", "seconds"


def encode(encoder: Encoder, words: pl.DataFrame) -> TaskResult:
    encoder.check()
    with stopwatch() as watch:
        vectors = encoder.vectors(words).to_frame()
    return {"table": vectors, _SECONDS: str(watch.seconds).encode()}


def fit(
    parser: Parser,
    words: pl.DataFrame,
    dev: pl.DataFrame | None,
    seed: int,
    vectors: Mapping[str, Task | None],
) -> dict[str, bytes]:
    words, seconds = _with_vectors(words, vectors.get("words"))
    dev, of_dev = (None, 0) if dev is None else _with_vectors(dev, vectors.get("dev"))
    with stopwatch() as watch:
        model = training.fit(parser, words, dev, seed)
    return {MODEL: model.to_bytes(), _SECONDS: str(seconds + of_dev + watch.seconds).encode()}


def copy_model(parser: Parser, file: SourceFile) -> dict[str, bytes]:
    content = file.path.read_bytes()
    if SourceFile.of(file.path) != file:
        raise TreebankError(file.path, None, "changed while it was being read")
    return {MODEL: content}


def predict(
    model: Task, words: pl.DataFrame, single_root: bool | None, vectors: Task | None
) -> TaskResult:
    (shown, seconds), own = _with_vectors(words, vectors), model_of(model)
    own.open_parts()
    with stopwatch() as watch:
        predicted = own.predict_checked(shown, single_root)
    return {"table": as_parse(words, predicted), _SECONDS: str(seconds + watch.seconds).encode()}


def seconds_of(task: Task) -> float | None:
    """The CPU time that a `fit` or a `predict` task took when it was done. Others have None.

    It includes any encoder's work on the same words, and leaves out compiling and reading files.
    """
    is_timed = task.function in (encode, fit, predict)
    return float(task.file(_SECONDS).read_bytes()) if is_timed else None


def _with_vectors(words: pl.DataFrame, vectors: Task | None) -> tuple[pl.DataFrame, float]:
    """`vectors` is the `encode` task of their whole split. Their share of its time comes too."""
    if vectors is None:
        return words, 0
    chosen = vectors.arguments["words"].read()["sentence"].is_in(words["sentence"].implode())
    seconds = (seconds_of(vectors) or 0) * len(words) / len(chosen)
    return words.hstack(vectors.table().filter(chosen)), seconds


def count_right(gold: pl.DataFrame, parse: Task, preset: str) -> pl.DataFrame:
    return tally(under_preset(beside_gold(gold, parse), preset))


def model_of(task: Task) -> Model:
    """The model that a `fit` task gave."""
    return model_with(ModelFile.of(task.file(MODEL).read_bytes()), task.arguments["parser"])


def as_parse(words: pl.DataFrame, predicted: pl.DataFrame) -> pl.DataFrame:
    """The smallest arc table that has the words with their predicted trees."""
    return words["sentence", "id", "form"].hstack(predicted["head", "deprel"])


def beside_gold(gold: pl.DataFrame, parse: Task) -> pl.DataFrame:
    """The words that a task parsed, with its arcs as `pred_head` and `pred_deprel`."""
    if parse.function is align_file:
        return parse.table()
    return gold.hstack(parse.scan().select(pred_head="head", pred_deprel="deprel").collect())


def predictions_of(parse: Task) -> pl.LazyFrame:
    """The arc that a `predict` or an `align` task gives each gold word, for a table `predictions`.

    A word that the parse lacks gets an arc that is wrong. A mean would pass over a null.
    """
    arcs = parse.scan()
    if parse.function is not align_file:
        arcs = arcs.rename({"head": "pred_head", "deprel": "pred_deprel"})
    return arcs.drop_nulls("id").select(
        "sentence",
        "id",
        pl.col("pred_head").fill_null(ELSEWHERE),
        pl.col("pred_deprel").fill_null("_"),
        pred_displacement=predicted_displacement(arcs.collect_schema().names()),
    )


def align_file(
    gold: pl.DataFrame, broken: pl.DataFrame, file: SourceFile, encoding: str, may_be_broken: bool
) -> TaskResult:
    """The alignment of another program's parse or, if that may be broken and is, the `fault`."""
    try:
        stored = read_stored([file.path])
        parse = stored.arcs if stored else read_parse(file.path, Loaded(gold, broken), encoding)
        names = Path(f"the gold {gold['file'][0] or 'table'}"), "the parse" if stored else file.path
        result: TaskResult = align(gold, parse, names)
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
