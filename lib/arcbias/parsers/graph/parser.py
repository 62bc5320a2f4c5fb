"""The graph-based parser."""

from typing import Any, Literal

import numpy as np
import polars as pl

from arcbias._core.costs import MIB, Cost
from arcbias._core.jit import Offsets
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Vocabulary
from arcbias.learning.weights import Floats
from arcbias.parsers.graph.features import arc_features, label_features
from arcbias.parsers.graph.heads import find_heads, learn_heads
from arcbias.parsers.graph.labels import find_labels, learn_labels
from arcbias.parsers.graph.perceptron import BITS, bits_of, new_perceptron, new_table
from arcbias.parsers.guided import GivenArcs
from arcbias.parsers.limits import MOST_LABELS
from arcbias.parsers.margins import as_confidence, new_margins
from arcbias.parsers.parser import MST, Predictor, Size
from arcbias.parsers.spanning_parser import SpanningParser
from arcbias.treebank.columns import texts

_PASSES = 8
_SECONDS_PER_WORD = 1e-5
"""In one pass, for sentences of usual length."""
_BYTES_PER_WORD = 700
_STAGES = ("heads", "labels")


class GraphParser(SpanningParser):
    """It scores every arc on its own, and takes the maximum spanning tree.

    Models store only the weights, so a change to its features would outdate them.
    """

    kind = MST
    gives_confidence = True

    learner: Literal["perceptron"] = "perceptron"

    @property
    def columns(self) -> tuple[str, ...]:
        return "form", self.tags

    def training_cost(self, training: Size) -> Cost:
        seconds = 0.1 + training.words * _SECONDS_PER_WORD * _PASSES
        return Cost(seconds, 300 * MIB + training.words * _BYTES_PER_WORD)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        return Cost(0.1 + test.words * _SECONDS_PER_WORD, 150 * MIB + test.words * _BYTES_PER_WORD)

    def learn(
        self, words: pl.DataFrame, dev: pl.DataFrame | None, generator: np.random.Generator
    ) -> Stored:
        def passes(items: int) -> Offsets:
            return np.concatenate([generator.permutation(items) for _ in range(_PASSES)])

        heads, sentences = words["head"].to_numpy(writable=True), arc_features(words, self)
        names = Vocabulary.of_column(words["deprel"])
        of_heads, of_labels = new_perceptron(len(words)), new_perceptron(len(words))
        learn_heads(sentences, heads, passes(len(sentences.offsets) - 1), of_heads)
        features = label_features(words, self, heads)
        learn_labels(features, names.positions(words["deprel"]), passes(len(words)), of_labels)
        tables = of_heads.averaged(), of_labels.averaged()
        stored: dict[str, Any] = {"relations": list(names), "bits": bits_of(tables[0])}
        for stage, table in zip(_STAGES, tables, strict=True):
            stored |= {f"{stage}_used": np.packbits(table != 0), stage: table[table != 0]}
        return stored

    def open(self, stored: Stored) -> Predictor:
        names = Vocabulary.of(stored["relations"])
        if stored["bits"] not in BITS or not 0 < len(names) <= MOST_LABELS:
            raise ValueError("a size is out of range")
        of_heads, of_labels = (_weights(stored, stage) for stage in _STAGES)

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            given, margins = GivenArcs.of(words, names).heads, new_margins(words)
            heads = find_heads(arc_features(words, self), of_heads, given, margins)
            labels = find_labels(label_features(words, self, heads), len(names), of_labels, margins)
            arcs = pl.Series("head", heads), texts("deprel", list(names), labels)
            return pl.DataFrame([*arcs, *as_confidence(margins)])

        return predict


def _weights(stored: Stored, stage: str) -> Floats:
    """Only those that are not zero are stored."""
    table = new_table(stored["bits"])
    table[np.unpackbits(stored[f"{stage}_used"]).view(bool)] = stored[stage]
    if not np.abs(table).max() < np.finfo(np.float32).max ** 0.5:
        raise ValueError("a weight is out of range")
    return table
