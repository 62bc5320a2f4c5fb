"""What the built-in parser's linear learners share: features in, and weights out."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import polars as pl

from arcbias._core.jit import Integers
from arcbias.learning.stored import Stored
from arcbias.learning.weights import Floats
from arcbias.parsers.features.encoding import Coding, EncodedWords
from arcbias.parsers.features.extraction import Extractor
from arcbias.parsers.features.parser import FeatureParser
from arcbias.parsers.guided import GivenArcs, Walk, walk_for
from arcbias.parsers.linear.learnt import Learnt
from arcbias.parsers.margins import NO_TRACE, Trace, new_margins
from arcbias.parsers.parser import Predictor
from arcbias.treebank.trees import longest_sentence

Decoder = Callable[[Walk, Extractor, EncodedWords, Floats, Trace], tuple[Integers, Integers]]
"""Gives each word's head and label, or NONE. It fills in the margins and the trace, if any."""


class BuiltinParser(FeatureParser):
    """A linear model over a feature model, for any transition system."""

    gives_confidence = can_trace = True
    has_idle_move: ClassVar[bool] = False

    @abstractmethod
    def decoder(self, learnt: Learnt, extractor: Extractor) -> Decoder: ...

    def open_moves(self, stored: Stored) -> Predictor:
        return self.predictor_of(Learnt.of(stored, self.system.move_names, self.has_idle_move))

    def predictor_of(self, learnt: Learnt) -> Predictor:
        parser = self.checked({**dict(self), "features": learnt.features})
        coding, labels = Coding.of(parser, learnt.vocabularies), learnt.vocabularies["deprel"]
        decode, names = parser.decoder(learnt, coding.extractor), [learnt.root_label, *labels]

        def predict(words: pl.DataFrame, trace: Trace = NO_TRACE) -> pl.DataFrame:
            (extractor, sentences), margins = coding.encode(words), new_margins(words)
            longest = longest_sentence(sentences.offsets)
            walk = walk_for(self.variant, longest, GivenArcs.of(words, labels))
            arcs = decode(walk, extractor, sentences, margins, trace)
            return self.as_prediction(*arcs, margins, sentences.offsets, names)

        return predict
