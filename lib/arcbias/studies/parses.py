"""The tasks that train a parser and parse with it. A parse keeps all its roots, as in the paper."""

import json

import polars as pl

from arcbias.parsing.interface import Parser
from arcbias.parsing.limits import check_input, check_tags, tags_in
from arcbias.runtime.inputs import Columns
from arcbias.runtime.tasks import Cache, Output, Task, generator_for, recipe
from arcbias.studies.corpus import Split
from arcbias.transitions.algorithm import Algorithm
from arcbias.treebank.arcs import displacement

_TAGS = "tags.json"


@recipe("train")
def train(out: Output, parser: Parser, algorithm: Algorithm, words: Columns, seed: int) -> None:
    training = words.read()
    parser.train(training, algorithm, out.folder / "model", generator_for(seed))
    (out.folder / _TAGS).write_text(json.dumps(tags_in(training, training.columns)))


@recipe("parse")
def parse(out: Output, parser: Parser, model: Task, words: Columns) -> None:
    unparsed = words.read()
    check_input(unparsed, unparsed.columns)
    check_tags(unparsed, json.loads((model.folder / _TAGS).read_bytes()))
    predictions = parser.parse(
        unparsed, model.arguments["algorithm"], model.folder / "model"
    ).select(
        sentence=(unparsed["id"] == 1).cum_sum().cast(pl.Int32) - 1,
        id=unparsed["id"],
        pred_head="pred_head",
        pred_deprel="pred_deprel",
    )
    out.write("predictions", predictions.with_columns(pred_displacement=displacement("pred_head")))


def train_and_parse(
    cache: Cache,
    parser: Parser,
    algorithm: Algorithm,
    treebank: str,
    training: Split,
    test: Split,
    seed: int,
) -> Task:
    """The task that gives the `predictions` for `test` of a parser trained on `training`."""
    columns = ("id", *algorithm.columns())
    model = cache.task(
        train,
        f"train {algorithm.name} on {treebank}",
        parser.training_cost(algorithm, training.size),
        parser=parser,
        algorithm=algorithm.anonymous(),
        words=training.columns(*columns, "head", "deprel"),
        seed=seed if parser.is_seeded else 0,
    )
    return cache.task(
        parse,
        f"parse {treebank} with {algorithm.name}",
        parser.parsing_cost(algorithm, training.size, test.size),
        parser=parser,
        model=model,
        words=test.columns(*columns),
    )
