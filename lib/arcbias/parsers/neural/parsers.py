"""The neural parsers: for any transition system, for any encoding, and a graph-based one."""

from functools import partial
from typing import TYPE_CHECKING, Literal, Self, cast

import numpy as np
import polars as pl
from pydantic import model_validator

from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Vocabulary
from arcbias.parsers.dev import DevSet
from arcbias.parsers.examples import Examples, examples_of
from arcbias.parsers.labelling.inventory import Inventory
from arcbias.parsers.labelling.parser import Labeller
from arcbias.parsers.lifting import without_rare_marks
from arcbias.parsers.margins import NO_TRACE, Trace, as_confidence
from arcbias.parsers.neural.settings import NeuralLearner
from arcbias.parsers.parser import BUILTIN, LABELLER, MST, Predictor
from arcbias.parsers.source import Keys
from arcbias.parsers.spanning_parser import SpanningParser
from arcbias.parsers.transition import TransitionParser
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import texts

if TYPE_CHECKING:
    from arcbias.parsers.neural.network import Network


class NeuralParser(NeuralLearner, TransitionParser):
    """A network chooses each move from the states of a few words."""

    kind = BUILTIN
    can_trace = True

    oracle: Literal["static", "dynamic"] | None = None
    """`"static"` or `"dynamic"`. By default it is dynamic just if the system has a cost."""

    @property
    def explores(self) -> bool:
        return self.system.cost is not None and self.oracle != "static"

    def public_keys(self) -> Keys:
        return super().public_keys() | {"oracle": "dynamic" if self.explores else "static"}

    @property
    def longest_sentence(self) -> int:
        return self.longest_when_slow

    def learn_moves(
        self,
        words: pl.DataFrame,
        root_label: str,
        dev: DevSet | None,
        generator: np.random.Generator,
    ) -> Stored:
        from arcbias.parsers.neural.moves import addresses_of
        from arcbias.parsers.neural.training import design_for, train

        design, offsets = design_for(self, words), sentence_offsets(words)
        heads = words["head"].to_numpy().copy()
        labels = Vocabulary.of(design.vocabularies["deprel"]).positions(words["deprel"])
        self.lifting.lift(heads, labels, offsets)
        classes, examples = examples_of(self.variant, heads, without_rare_marks(labels), offsets)
        own = {
            "root_label": root_label,
            "moves": self.system.move_names,
            "classes": classes.tolist(),
            "addresses": addresses_of(self.system),
        }

        def as_predictor(network: "Network") -> Predictor:
            return self.on_real_words(partial(self._predict, network))

        design, seed = design.model_copy(update=own), int(generator.integers(1 << 62))
        return train(self, design, words, examples, dev, as_predictor, seed)

    def open_moves(self, stored: Stored) -> Predictor:
        return self._opened(stored)

    def _predict(
        self, network: "Network", words: pl.DataFrame, trace: Trace = NO_TRACE
    ) -> pl.DataFrame:
        heads, labels, margins, tags = network.predict(words, trace)
        names = [network.design.root_label, *network.vocabularies["deprel"]]
        return self.as_prediction(heads, labels, margins, sentence_offsets(words), names).hstack(
            tags
        )

    @model_validator(mode="after")
    def _can_explore(self) -> Self:
        if self.oracle == "dynamic":
            self.check_can_explore()
        return self


class NeuralLabeller(NeuralLearner, Labeller):
    """The same network chooses each word's label, and then each arc's relation."""

    kind = LABELLER

    def learn(
        self, words: pl.DataFrame, dev: pl.DataFrame | None, generator: np.random.Generator
    ) -> Stored:
        from arcbias.parsers.neural.training import design_for, train

        def as_predictor(network: "Network") -> Predictor:
            return partial(self._predict, network)

        inventory, targets = Inventory.learnt(self.system, self.lifting, words, self.tags)
        design = design_for(self, words).model_copy(update={"inventory": inventory.to_json()})
        examples, seed = (
            Examples(*targets, sentence_offsets(words)),
            int(generator.integers(1 << 62)),
        )
        return train(self, design, words, examples, DevSet.of(dev, words), as_predictor, seed)

    def open(self, stored: Stored) -> Predictor:
        return self._opened(stored)

    def _predict(self, network: "Network", words: pl.DataFrame) -> pl.DataFrame:
        heads, relations, margins, tags = network.predict(words)
        inventory = cast(Inventory, network.scorer.inventory)
        arcs = inventory.arcs(heads, relations, sentence_offsets(words))
        return pl.DataFrame([*arcs, *as_confidence(margins), *tags])


class BiaffineParser(NeuralLearner, SpanningParser):
    """The same network scores every arc, and the parse is the maximum spanning tree."""

    kind = MST

    def learn(
        self, words: pl.DataFrame, dev: pl.DataFrame | None, generator: np.random.Generator
    ) -> Stored:
        from arcbias.parsers.neural.training import design_for, train

        def as_predictor(network: "Network") -> Predictor:
            return partial(self._predict, network)

        design, seed = design_for(self, words), int(generator.integers(1 << 62))
        labels = Vocabulary.of(design.vocabularies["deprel"]).positions(words["deprel"])
        no_moves = np.empty(0, np.int32), np.empty(0, np.int64)
        examples = Examples(words["head"].to_numpy(), labels, *no_moves)
        return train(self, design, words, examples, DevSet.of(dev, words), as_predictor, seed)

    def open(self, stored: Stored) -> Predictor:
        return self._opened(stored)

    def _predict(self, network: "Network", words: pl.DataFrame) -> pl.DataFrame:
        heads, labels, margins, tags = network.predict(words)
        names = texts("deprel", list(network.vocabularies["deprel"]), labels)
        return pl.DataFrame([pl.Series("head", heads), names, *as_confidence(margins), *tags])
