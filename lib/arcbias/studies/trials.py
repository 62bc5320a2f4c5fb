"""The one operation behind the optimiser and the thesis's studies: train on some sentences, and
score on others."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias.costs import Cost
from arcbias.jit import Flags
from arcbias.measures.evaluation import PRESETS, under_preset
from arcbias.measures.tallies import tally
from arcbias.parsing.interface import Parser, Size
from arcbias.parsing.limits import check_input, check_tags, tags_in
from arcbias.parsing.registry import parser_for
from arcbias.parsing.roots import Roots, with_single_roots
from arcbias.runtime.inputs import Columns
from arcbias.runtime.tasks import Cache, Output, Task, generator_for, recipe
from arcbias.studies.corpus import Split
from arcbias.transitions.algorithm import Algorithm


@dataclass(frozen=True)
class Selection:
    """Some columns of some sentences. A task sees nothing else of the split."""

    columns: Columns
    chosen: bytes | None
    """A bit for each sentence. None is all of them."""

    @property
    def fingerprint(self) -> object:
        return [self.columns.fingerprint, self.chosen and hashlib.sha256(self.chosen).hexdigest()]

    @property
    def path(self) -> Path:
        return self.columns.path

    def read(self) -> pl.DataFrame:
        """With each word's `sentence`, as the split numbers it."""
        words = self.columns.read().with_columns(sentence=(pl.col("id") == 1).cum_sum() - 1)
        if self.chosen is None:
            return words
        is_chosen = np.unpackbits(np.frombuffer(self.chosen, np.uint8)).astype(bool)
        return words.filter(is_chosen[words["sentence"].to_numpy()])


class Sample(NamedTuple):
    """A split, or those of its sentences that are `chosen`."""

    split: Split
    chosen: Flags | None = None

    @property
    def size(self) -> Size:
        share, whole = 1 if self.chosen is None else self.chosen.mean(), self.split.size
        return Size(round(share * whole.words), round(share * whole.distance), whole.distinct)

    def select(self, *names: str) -> Selection:
        is_whole = self.chosen is None or self.chosen.all()
        bits = None if is_whole else np.packbits(np.asarray(self.chosen)).tobytes()
        return Selection(self.split.columns(*dict.fromkeys(names)), bits)


@recipe("trial")
def try_out(
    out: Output,
    parser: Parser,
    algorithm: Algorithm,
    training: Selection,
    test: Selection,
    preset: str,
    seed: int,
    as_model: bool,
) -> None:
    """The model is not kept: a search makes hundreds."""
    words, gold = training.read(), test.read()
    unparsed = gold.drop("head", "deprel")
    check_input(unparsed, algorithm.columns())
    check_tags(unparsed, tags_in(words, algorithm.columns()))
    with tempfile.TemporaryDirectory(prefix="arcbias-") as scratch:
        model = Path(scratch) / "model"
        parser.train(words, algorithm, model, generator_for(seed))
        parsed = gold.hstack(parser.parse(unparsed, algorithm, model))
    if as_model and (roots := Roots.of(words)).are_single:
        parsed = with_single_roots(parsed, roots)
    out.write("tallies", tally(under_preset(parsed, preset)))


@dataclass(frozen=True)
class Trials:
    """Makes the tasks of trials that share a parser and a way of scoring."""

    cache: Cache
    parser: Parser
    preset: str
    seed: int
    as_model: bool = False
    """Whether to score what a model file would give, with one root, and not the raw parse."""

    def task(self, label: str, algorithm: Algorithm, training: Sample, test: Sample) -> Task:
        """It gives the table `tallies`."""
        columns = ("id", *["upos"] * self.as_model, *algorithm.columns(), "head", "deprel")
        forms = () if PRESETS[self.preset].counts_punctuation else ("form",)
        parser = parser_for(algorithm, self.parser)
        return self.cache.task(
            try_out,
            label,
            _cost_of(parser, algorithm, training, test),
            parser=parser,
            algorithm=algorithm.anonymous(),
            training=training.select(*columns),
            test=test.select(*columns, *forms),
            preset=self.preset,
            seed=self.seed if parser.is_seeded else 0,
            as_model=self.as_model,
        )


def _cost_of(parser: Parser, algorithm: Algorithm, training: Sample, test: Sample) -> Cost:
    first = parser.training_cost(algorithm, training.size)
    second = parser.parsing_cost(algorithm, training.size, test.size)
    return Cost(first.seconds + second.seconds, max(first.memory, second.memory))


def tallies_of(*tasks: Task) -> pl.DataFrame:
    return pl.concat(task.scan("tallies") for task in tasks).collect()
