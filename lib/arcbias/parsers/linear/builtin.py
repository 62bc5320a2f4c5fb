"""What the built-in parser's linear learners share: features in, and a payload out."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import polars as pl

from arcbias._core.jit import Integers
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.features.encoding import (
    Sentences,
    Vocabularies,
    encode,
    learn_vocabularies,
    vocabulary_names,
)
from arcbias.parsers.features.extraction import Extractor
from arcbias.parsers.features.parser import FeatureParser
from arcbias.parsers.linear.payload import Payload, read_payload
from arcbias.parsers.parser import Predictor

Decoder = Callable[[Extractor, Sentences], tuple[Integers, Integers]]
"""Gives each word's head and label: NONE where it was given none."""


class BuiltinParser(FeatureParser):
    """A linear model over a feature model, for any transition system."""

    kind: ClassVar[str] = "builtin"
    has_idle_move: ClassVar[bool] = False

    @abstractmethod
    def decoder(self, learnt: Payload) -> Decoder: ...

    def encoded_for_training(
        self, words: pl.DataFrame
    ) -> tuple[Vocabularies, Extractor, Sentences]:
        vocabularies = learn_vocabularies(words, self)
        return vocabularies, *encode(words, self, vocabularies)

    def move_predictor(self, payload: bytes) -> Predictor:
        return self.predictor_of(read_payload(payload, self.system.move_names, self.has_idle_move))

    def predictor_of(self, learnt: Payload) -> Predictor:
        with reporting_damage():
            parser = self.checked({**dict(self), "features": learnt.features})
            vocabularies = {name: learnt.vocabularies[name] for name in vocabulary_names(parser)}
            decode = self.decoder(learnt)
        names = pl.concat([pl.Series([learnt.root_label]), vocabularies["deprel"]])

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            extractor, sentences = encode(words, parser, vocabularies)
            return self.as_prediction(*decode(extractor, sentences), sentences.offsets, names)

        return predict

    def vocabularies(self, payload: bytes) -> dict[str, list[str]]:
        known = read_payload(payload, self.system.move_names, self.has_idle_move).vocabularies
        return {name: values.to_list() for name, values in known.items()}
