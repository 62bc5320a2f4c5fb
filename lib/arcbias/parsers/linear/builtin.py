"""What the built-in parser's linear learners share: features in, and weights out."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import polars as pl

from arcbias._core.jit import Integers
from arcbias.learning.stored import Stored
from arcbias.parsers.features.encoding import (
    EncodedWords,
    Vocabularies,
    encode,
    learn_vocabularies,
    vocabulary_names,
)
from arcbias.parsers.features.extraction import Extractor
from arcbias.parsers.features.parser import FeatureParser
from arcbias.parsers.linear.learnt import Learnt
from arcbias.parsers.parser import Predictor

Decoder = Callable[[Extractor, EncodedWords], tuple[Integers, Integers]]
"""Gives each word's head and label: NONE where it was given none."""


class BuiltinParser(FeatureParser):
    """A linear model over a feature model, for any transition system."""

    has_idle_move: ClassVar[bool] = False

    @abstractmethod
    def decoder(self, learnt: Learnt) -> Decoder: ...

    def encoded_for_training(
        self, words: pl.DataFrame
    ) -> tuple[Vocabularies, Extractor, EncodedWords]:
        vocabularies = learn_vocabularies(words, self)
        return vocabularies, *encode(words, self, vocabularies)

    def open_moves(self, stored: Stored) -> Predictor:
        return self.predictor_of(Learnt.of(stored, self.system.move_names, self.has_idle_move))

    def predictor_of(self, learnt: Learnt) -> Predictor:
        parser = self.checked({**dict(self), "features": learnt.features})
        vocabularies = {name: learnt.vocabularies[name] for name in vocabulary_names(parser)}
        decode = self.decoder(learnt)
        names = pl.concat([pl.Series([learnt.root_label]), vocabularies["deprel"]])

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            extractor, sentences = encode(words, parser, vocabularies)
            return self.as_prediction(*decode(extractor, sentences), sentences.offsets, names)

        return predict
