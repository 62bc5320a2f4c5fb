"""The built-in parser with the perceptron as its learner."""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, StrictInt, model_validator

from arcbias._core.costs import MIB, Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers
from arcbias.learning import progress
from arcbias.learning.stored import Stored
from arcbias.learning.table import averaged, grown, new_table, table_of
from arcbias.learning.vocabularies import Attributes
from arcbias.learning.weights import Floats, SparseWeights
from arcbias.parsers.dev import DevSet, is_candidate, outcome
from arcbias.parsers.examples import Examples, examples_of
from arcbias.parsers.features.encoding import Coding, EncodedWords, attributes_of
from arcbias.parsers.features.extraction import Extractor
from arcbias.parsers.guided import Walk
from arcbias.parsers.lifting import without_rare_marks
from arcbias.parsers.linear.builtin import BuiltinParser, Decoder
from arcbias.parsers.linear.learnt import Learnt
from arcbias.parsers.margins import Trace
from arcbias.parsers.parser import BUILTIN, Size
from arcbias.parsers.perceptron.beam import decode, learn_globally, lengthened, new_beam
from arcbias.parsers.perceptron.bundles import bundles_of, in_extractors_order
from arcbias.parsers.perceptron.greedy import learn_greedily
from arcbias.parsers.perceptron.scoring import Dropout, new_scorer
from arcbias.parsers.roots import DUMMY
from arcbias.systems.registry import costs_of, steps_of
from arcbias.treebank.columns import coded
from arcbias.treebank.parsable import check_lengths
from arcbias.treebank.trees import longest_sentence

WIDEST_BEAM, MOST_EPOCHS = 256, 100
_DROPOUT, _COLUMN_DROPOUT = 0.25, 0.05
_EXPLORATION = 0.9
_LEAST_WEIGHT = 1.0
"""Leaving out what a single update gave halves a model, and costs no accuracy."""
_SENTENCES_BETWEEN_REPORTS = 500
_SECONDS_PER_LOOK = 1.8e-8
"""For one feature of one configuration."""
_BYTES_PER_WORD_AND_FEATURE = 40


class PerceptronParser(BuiltinParser):
    """It learns online, greedily or with a beam, and parses in the same way."""

    kind = BUILTIN
    has_idle_move = True
    uses_dev = True

    learner: Literal["perceptron"] = "perceptron"
    oracle: Literal["static", "dynamic"] = "static"
    """With `"dynamic"` it learns from its own mistakes. That needs a system with a cost."""
    beam: Annotated[StrictInt, Field(ge=1, le=WIDEST_BEAM)] = 1
    """How many parses it keeps going at once, up to 256. A dynamic oracle needs 1."""
    epochs: Annotated[StrictInt, Field(ge=1, le=MOST_EPOCHS)] = 18
    """Up to 100. With a dev set, it is scored after each sixth of them, and the best is kept."""

    @property
    def beam_does_harm(self) -> bool:
        """A beam is corrected once in a sentence, which is too seldom for n²/2 moves."""
        return self.beam > 1 and self.system.scans and not self.system.projective

    def check_can_learn(self) -> None:
        if self.beam_does_harm:
            dynamic = ', and oracle = "dynamic" for a better parser' if self.system.cost else ""
            raise ArcbiasError(
                f"a beam makes {self.system.name} worse, by 5 LAS or more, since the system"
                f" compares every pair of words. Take beam = 1{dynamic}"
            )

    def training_cost(self, training: Size) -> Cost:
        looks = training.moves(self.system) * len(self.feature_model()) * (self.beam + 1)
        seconds = 0.5 + self.epochs * looks * _SECONDS_PER_LOOK * (
            2 if self.oracle == "dynamic" else 1
        )
        memory = training.words * len(self.feature_model()) * _BYTES_PER_WORD_AND_FEATURE
        return Cost(seconds, 100 * MIB + memory)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        loading = training.words * len(self.feature_model()) * 3 * _SECONDS_PER_LOOK
        seconds = loading + self.training_cost(test).seconds / self.epochs
        return Cost(seconds, self.training_cost(training).memory / 2)

    def learn_moves(
        self,
        words: pl.DataFrame,
        root_label: str,
        dev: DevSet | None,
        generator: np.random.Generator,
    ) -> Stored:
        if self.oracle == "dynamic":
            check_lengths(words, self.longest_when_slow)
        parser = self._without_idle_features(words)
        coding = Coding.learnt(parser, words)
        vocabularies, (extractor, sentences) = coding.vocabularies, coding.encode(words)
        heads = words["head"].to_numpy().copy()
        labels = vocabularies["deprel"].positions(words["deprel"])
        self.lifting.lift(heads, labels, sentences.offsets)
        labels = without_rare_marks(labels)
        classes, examples = examples_of(self.variant, heads, labels, sentences.offsets)

        kept, best_las, best_epoch = None, -1.0, 0
        for epoch, weights in parser._epochs(extractor, sentences, classes, examples, generator):
            if is_candidate(epoch, self.epochs, dev):
                learnt = Learnt(parser.features, vocabularies, root_label, classes, weights())
                las = dev.las(self.on_real_words(self.predictor_of(learnt))) if dev else 0
                if las >= best_las:
                    kept, best_las, best_epoch = learnt, las, epoch
        progress.report(1, outcome(self.epochs, best_epoch, dev))
        assert kept
        return kept.stored(self.system.move_names)

    def decoder(self, learnt: Learnt, extractor: Extractor) -> Decoder:
        if {*learnt.classes[:, 0]} != {*self.system.moves}:
            raise ValueError("a move has no class")
        table = table_of(learnt.weights, len(learnt.classes) + 1)
        bundles = bundles_of(self.feature_model(), extractor)

        def parse(
            walk: Walk, extractor: Extractor, sentences: EncodedWords, margins: Floats, trace: Trace
        ) -> tuple[Integers, Integers]:
            scorer = new_scorer(walk.steps, extractor, bundles, table, learnt.classes)
            return decode(
                scorer, new_beam(walk.configuration, self.beam), sentences, margins, trace
            )

        return parse

    @property
    def longest_sentence(self) -> int:
        return self.longest_when_slow if self.beam > 1 else super().longest_sentence

    def _epochs(
        self,
        extractor: Extractor,
        sentences: EncodedWords,
        classes: Integers,
        examples: Examples,
        generator: np.random.Generator,
    ) -> Iterator[tuple[int, Callable[[], SparseWeights]]]:
        """After each epoch: its number, and a function that gives the averaged weights so far."""
        bundles, steps = bundles_of(self.feature_model(), extractor), steps_of(self.system)
        scorer = new_scorer(steps, extractor, bundles, new_table(len(classes) + 1), classes)
        longest, is_dynamic = longest_sentence(sentences.offsets), self.oracle == "dynamic"
        beam, dropout = (
            new_beam(self.variant.new_configuration(longest), self.beam),
            self._dropout(),
        )
        gold = self.variant.new_gold(longest, is_dynamic)
        weighed = np.zeros((len(self.system.moves), 2), np.int32)
        size, moment = len(sentences.offsets) - 1, 0

        def weights() -> SparseWeights:
            return averaged(scorer.table, moment, _LEAST_WEIGHT)

        for epoch in range(1, self.epochs + 1):
            order = generator.permutation(size)
            while len(order):
                progress.report(moment / (size * self.epochs), f"epoch {epoch} of {self.epochs}")
                some = order[:_SENTENCES_BETWEEN_REPORTS]
                work = scorer, sentences, examples, some, moment, dropout, generator
                if self.beam > 1:
                    done = learn_globally(*work, beam)
                else:
                    exploration = _EXPLORATION if is_dynamic and epoch > 1 else 0.0
                    oracle = costs_of(self.system), gold, weighed, is_dynamic, exploration
                    done = learn_greedily(*work, beam.rows[0], *oracle)
                if beam.is_cut[0]:
                    beam = lengthened(beam)
                elif done < len(some):
                    scorer = scorer._replace(table=grown(scorer.table))
                order, moment = order[done:], moment + done
            yield epoch, weights

    def _dropout(self) -> Dropout:
        optional = [name for name in ("lemma", "feats", "upos", "xpos") if name != self.tags]
        read = (
            {atom.column for atom in each} for each in in_extractors_order(self.feature_model())
        )
        bits = [sum(1 << bit for bit, name in enumerate(optional) if name in own) for own in read]
        return Dropout(_DROPOUT, np.array(bits, np.int64), _COLUMN_DROPOUT)

    def _without_idle_features(self, words: pl.DataFrame) -> Self:
        """A feature over a column that is blank in all of these words would only cost time."""
        features = {text: self.parsed_feature(text) for text in self.feature_texts()}
        atoms = {atom for feature in features.values() for atom in feature if atom.column}
        names = {atom: atom.attribute if atom.is_derived else str(atom.column) for atom in atoms}
        cells = {name: Attributes(coded(words[name]).values) for name in self.columns}
        blank = {
            name
            for name, column in attributes_of(self).items()
            if {*cells[column][name]} <= {"_", DUMMY}
        }
        useful = [
            text for text, feature in features.items() if blank.isdisjoint(map(names.get, feature))
        ]
        return self.model_copy(update={"features": useful or list(features)})

    @model_validator(mode="after")
    def _can_explore(self) -> Self:
        if self.oracle == "dynamic":
            self.check_can_explore()
        if self.oracle == "dynamic" and self.beam > 1:
            raise ArcbiasError('oracle = "dynamic" trains a greedy parser, so it needs beam = 1')
        return self
