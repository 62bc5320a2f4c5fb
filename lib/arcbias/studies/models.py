"""The tasks that make a model file, as `arcbias train` does, and parse with one."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from arcbias.costs import Cost
from arcbias.outputs import Destination
from arcbias.parsing.interface import Parser
from arcbias.parsing.model import join_models, open_model, train_model
from arcbias.parsing.registry import parser_for
from arcbias.parsing.specialists import Context
from arcbias.runtime.tasks import Output, Task, recipe
from arcbias.studies.trials import Sample, Selection, Trials
from arcbias.transitions.algorithm import Algorithm

MODEL = "model"


@recipe("model")
def make_model(
    out: Output, parser: Parser, algorithm: Algorithm, words: Selection, seed: int
) -> None:
    train_model(parser, words.read(), algorithm, seed, Destination(out.folder / MODEL))


@recipe("apply")
def apply_model(out: Output, model: Task, words: Selection, as_model: bool) -> None:
    with open_model(model.folder / MODEL) as opened:
        parsed = opened.predict(words.read(), single_root=None if as_model else False)
    out.write("predictions", parsed.select("sentence", "id", "pred_head", "pred_deprel"))


@recipe("join")
def join(out: Output, general: Task, specialists: Sequence[tuple[Context, Task]]) -> None:
    files = [(context, task.folder / MODEL) for context, task in specialists]
    join_models(general.folder / MODEL, files, out.folder / MODEL)


@dataclass(frozen=True)
class Models:
    """Makes the tasks of one algorithm on one treebank."""

    trials: Trials
    algorithm: Algorithm
    treebank: str

    @property
    def _parser(self) -> Parser:
        return parser_for(self.algorithm, self.trials.parser)

    def trained(self, training: Sample) -> Task:
        return self.trials.cache.task(
            make_model,
            f"train {self.algorithm.name} on {self.treebank}",
            self._parser.training_cost(self.algorithm, training.size),
            parser=self._parser,
            algorithm=self.algorithm,
            words=training.select("id", "upos", *self.algorithm.columns(), "head", "deprel"),
            seed=self.trials.seed,
        )

    def joined(self, general: Task, specialists: Sequence[tuple[Context, Task]]) -> Task:
        label, cost = f"join the models of {self.treebank}", Cost(0.1, general.cost.memory / 2)
        return self.trials.cache.task(join, label, cost, general=general, specialists=specialists)

    def parse(self, model: Task, test: Sample) -> Task:
        """It gives the table `predictions`."""
        cost = self._parser.parsing_cost(self.algorithm, test.size, test.size)
        return self.trials.cache.task(
            apply_model,
            f"parse {self.treebank} with {self.algorithm.name}",
            cost._replace(memory=max(cost.memory, model.cost.memory / 2)),
            model=model,
            words=test.select("id", "form", "upos", self.algorithm.tags, *self.algorithm.columns()),
            as_model=self.trials.as_model,
        )


def beside_gold(test: Sample, parse: Task) -> pl.DataFrame:
    """The words that a task parsed, with their gold and their predicted arcs."""
    gold = test.select("id", "form", "upos", "xpos", "head", "deprel").read()
    return gold.hstack(parse.scan("predictions").select("pred_head", "pred_deprel").collect())
