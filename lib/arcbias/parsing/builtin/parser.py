"""The built-in parser behind the parsers' interface."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from arcbias.costs import Cost
from arcbias.parsing.builtin.decoding import decode
from arcbias.parsing.builtin.encoding import encode, learn_vocabularies, positions_in
from arcbias.parsing.builtin.learnt import Learnt, load, save
from arcbias.parsing.builtin.training import find_classes, learn
from arcbias.parsing.builtin.weights import new_weights, rows_in_use
from arcbias.parsing.interface import Size
from arcbias.parsing.lifting import lift, lower
from arcbias.parsing.limits import check_training_input
from arcbias.parsing.roots import commonest_root_label, with_dummy_root, without_dummy_root
from arcbias.transitions.algorithm import Algorithm
from arcbias.transitions.derivation import derive
from arcbias.transitions.state import ROOT

_VERSION = "1"
_SECONDS_PER_LOOK = 4e-7
"""To learn from one feature at one move. Parsing takes a fifth of that."""
_BYTES_PER_WORD = 450


@dataclass(frozen=True)
class BuiltinParser:
    name: str = "builtin"
    version: str = _VERSION
    fingerprint: str = "builtin"
    is_seeded: bool = True

    def check(self) -> None:
        pass

    def training_cost(self, algorithm: Algorithm, training: Size) -> Cost:
        looks = training.moves(algorithm) * len(algorithm.feature_model())
        return Cost(0.1 + looks * _SECONDS_PER_LOOK, training.words * _BYTES_PER_WORD)

    def parsing_cost(self, algorithm: Algorithm, training: Size, test: Size) -> Cost:
        seconds = self.training_cost(algorithm, test).seconds / 5
        return Cost(seconds, training.words * _BYTES_PER_WORD / 2)

    def train(
        self, words: pl.DataFrame, algorithm: Algorithm, model: Path, generator: np.random.Generator
    ) -> None:
        check_training_input(words, algorithm.columns())
        root_label = algorithm.root_label or commonest_root_label(words)
        words = with_dummy_root(words, algorithm)
        vocabularies = learn_vocabularies(words, algorithm)
        extractor, sentences = encode(words, algorithm, vocabularies)
        heads = words["head"].to_numpy(writable=True)
        labels = positions_in(vocabularies["deprel"], words["deprel"])
        lift(algorithm, heads, labels, sentences.offsets)
        rules = algorithm.rules
        classes, instances = find_classes(derive(rules, heads, labels, sentences.offsets))
        weights = learn(rules, extractor, sentences, classes, instances, algorithm.c, generator)
        save(Learnt(algorithm, vocabularies, root_label, classes, *rows_in_use(weights)), model)

    def parse(self, words: pl.DataFrame, algorithm: Algorithm, model: Path) -> pl.DataFrame:
        # The model's own copy has the default features as they were when it was trained.
        algorithm, vocabularies, root_label, classes, keys, matrix = load(model)
        words = with_dummy_root(words, algorithm)
        extractor, sentences = encode(words, algorithm, vocabularies)
        weights = new_weights(keys, matrix, extractor.small_keys)
        heads, labels = decode(algorithm.rules, extractor, sentences, classes, weights)
        heads = np.maximum(heads, ROOT)
        lower(algorithm, heads, labels, sentences.offsets)
        names = pl.concat([pl.Series([root_label]), vocabularies["deprel"]])
        predictions = pl.DataFrame({"pred_head": heads, "pred_deprel": names.gather(labels + 1)})
        return without_dummy_root(predictions, words["id"], algorithm)

    def vocabularies(self, model: Path) -> dict[str, list[str]]:
        return {name: values.to_list() for name, values in load(model).vocabularies.items()}
