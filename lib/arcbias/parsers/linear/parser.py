"""The built-in parser: a linear model over MaltParser's features, for any transition system."""

from typing import ClassVar

import numpy as np
import polars as pl

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias.parsers.damage import reporting_damage
from arcbias.parsers.features.encoding import (
    encode,
    learn_vocabularies,
    positions_in,
    vocabulary_names,
)
from arcbias.parsers.linear.decoding import decode, last_resorts
from arcbias.parsers.linear.payload import Payload, read_payload
from arcbias.parsers.linear.training import find_classes, learn
from arcbias.parsers.linear.weights import new_weights, rows_in_use
from arcbias.parsers.parser import Predictor, Size
from arcbias.parsers.transition import TransitionParser
from arcbias.systems.configuration import ROOT
from arcbias.systems.derivation import derivations
from arcbias.systems.registry import steps_of
from arcbias.treebank.trees import cycle_starts, longest_sentence

_SECONDS_PER_LOOK = 4e-7
"""To learn from one feature at one move. Parsing takes a fifth of that."""
_BYTES_PER_WORD = 450


class LinearParser(TransitionParser):
    """It learns the oracle's moves with an SVM, as MaltParser does, and parses greedily."""

    kind: ClassVar[str] = "builtin"

    def training_cost(self, training: Size) -> Cost:
        looks = training.moves(self.system) * len(self.feature_model())
        return Cost(0.1 + looks * _SECONDS_PER_LOOK, training.words * _BYTES_PER_WORD)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        return Cost(self.training_cost(test).seconds / 5, training.words * _BYTES_PER_WORD / 2)

    def learn_moves(
        self, words: pl.DataFrame, root_label: str, generator: np.random.Generator
    ) -> bytes:
        vocabularies = learn_vocabularies(words, self)
        extractor, sentences = encode(words, self, vocabularies)
        heads = words["head"].to_numpy().copy()
        labels = positions_in(vocabularies["deprel"], words["deprel"])
        self.lifting.lift(heads, labels, sentences.offsets)
        derived = derivations(self.variant, heads, labels, sentences.offsets)
        classes, instances = find_classes(derived, len(self.system.moves))
        weights = learn(self.variant, extractor, sentences, classes, instances, self.c, generator)
        learnt = Payload(
            self.feature_texts(), vocabularies, root_label, classes, *rows_in_use(weights)
        )
        return learnt.to_bytes(self.system.move_names)

    def move_predictor(self, payload: bytes) -> Predictor:
        learnt = read_payload(payload, self.system.move_names)
        with reporting_damage():
            parser = self.checked({**dict(self), "features": learnt.features})
            vocabularies = {name: learnt.vocabularies[name] for name in vocabulary_names(parser)}
        names = pl.concat([pl.Series([learnt.root_label]), vocabularies["deprel"]])
        resorts = last_resorts(self.system.move_names)

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            extractor, sentences = encode(words, parser, vocabularies)
            weights = new_weights(learnt.keys, learnt.matrix, extractor.small_keys)
            configuration = self.variant.new_configuration(longest_sentence(sentences.offsets))
            steps = steps_of(self.system)
            heads, labels = decode(
                steps, configuration, extractor, sentences, learnt.classes, resorts, weights
            )
            heads = np.maximum(heads, ROOT)
            if cycle_starts(heads, sentences.offsets).any():
                raise ArcbiasError(f"the system {self.system.name} has built a cycle")
            self.lifting.lower(heads, labels, sentences.offsets)
            return pl.DataFrame({"pred_head": heads, "pred_deprel": names.gather(labels + 1)})

        return predict

    def vocabularies(self, payload: bytes) -> dict[str, list[str]]:
        known = read_payload(payload, self.system.move_names).vocabularies
        return {name: values.to_list() for name, values in known.items()}
