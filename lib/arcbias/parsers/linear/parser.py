"""The built-in parser with the SVM as its learner."""

import numpy as np
import polars as pl

from arcbias._core.costs import Cost
from arcbias._core.jit import Integers
from arcbias.learning.stored import Stored
from arcbias.learning.weights import Floats, SparseWeights
from arcbias.parsers.classes import find_classes
from arcbias.parsers.dev import DevSet
from arcbias.parsers.features.encoding import Coding, EncodedWords
from arcbias.parsers.features.extraction import Extractor
from arcbias.parsers.features.parser import SvmSettings
from arcbias.parsers.guided import Walk
from arcbias.parsers.linear.builtin import BuiltinParser, Decoder
from arcbias.parsers.linear.decoding import decode, last_resorts
from arcbias.parsers.linear.learnt import Learnt
from arcbias.parsers.linear.training import Instances, learn
from arcbias.parsers.linear.weights import new_weights, room_to_score, rows_in_use
from arcbias.parsers.margins import Trace
from arcbias.parsers.parser import BUILTIN, Size
from arcbias.systems.derivation import derivations

_SECONDS_PER_LOOK = 4e-7
"""To learn from one feature at one move. Parsing takes a fifth of that."""
_BYTES_PER_WORD, _USUAL_FEATURES = 450, 26


class LinearParser(BuiltinParser, SvmSettings):
    """It learns the oracle's moves with an SVM, as MaltParser does, and parses greedily."""

    kind = BUILTIN

    def training_cost(self, training: Size) -> Cost:
        looks = training.moves(self.system) * len(self.feature_model())
        return Cost(0.1 + looks * _SECONDS_PER_LOOK, training.words * self._bytes_per_word)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        return Cost(self.training_cost(test).seconds / 5, training.words * self._bytes_per_word / 2)

    @property
    def _bytes_per_word(self) -> float:
        return _BYTES_PER_WORD * max(1, len(self.feature_model()) / _USUAL_FEATURES)

    def learn_moves(
        self,
        words: pl.DataFrame,
        root_label: str,
        dev: DevSet | None,
        generator: np.random.Generator,
    ) -> Stored:
        coding = Coding.learnt(self, words)
        vocabularies, (extractor, sentences) = coding.vocabularies, coding.encode(words)
        heads = words["head"].to_numpy().copy()
        labels = vocabularies["deprel"].positions(words["deprel"])
        self.lifting.lift(heads, labels, sentences.offsets)
        derived = derivations(self.variant, heads, labels, sentences.offsets)
        classes, right_class = find_classes(derived, len(self.system.moves))
        instances = Instances.of(right_class, derived.offsets)
        weights = learn(self.variant, extractor, sentences, classes, instances, self.c, generator)
        sparse = SparseWeights.of(*rows_in_use(weights))
        learnt = Learnt(self.feature_texts(), vocabularies, root_label, classes, sparse)
        return learnt.stored(self.system.move_names)

    def decoder(self, learnt: Learnt, extractor: Extractor) -> Decoder:
        matrix = learnt.weights.matrix(len(learnt.classes))
        weights = new_weights(learnt.weights.keys, matrix, extractor.small_keys)
        classes, resorts = learnt.classes, last_resorts(self.system.move_names)

        def parse(
            walk: Walk, extractor: Extractor, sentences: EncodedWords, margins: Floats, trace: Trace
        ) -> tuple[Integers, Integers]:
            heads, labels = np.empty((2, len(sentences.words)), np.int32)
            rows, scores = room_to_score(weights, len(extractor.keys))
            given = (*walk, extractor, sentences, classes, resorts, weights)
            decode(*given, margins, trace, rows, scores, heads, labels)
            return heads, labels

        return parse
