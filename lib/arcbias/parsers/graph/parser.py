"""The graph-based parser, and its payload."""

import io
import json
from typing import ClassVar, Literal

import numpy as np
import polars as pl

from arcbias._core.costs import MIB, Cost
from arcbias._core.jit import Offsets
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.dev import DevSet
from arcbias.parsers.features.encoding import positions_in
from arcbias.parsers.graph.features import arc_features, label_features
from arcbias.parsers.graph.heads import find_heads, learn_heads
from arcbias.parsers.graph.labels import find_labels, learn_labels
from arcbias.parsers.graph.perceptron import BITS, Floats, bits_of, new_perceptron, new_table
from arcbias.parsers.limits import MOST_LABELS
from arcbias.parsers.parser import Parser, Predictor, Size
from arcbias.parsers.roots import Roots

_PASSES = 8
_SECONDS_PER_WORD = 1e-5
"""In one pass, for sentences of usual length."""
_BYTES_PER_WORD = 700
_STAGES = ("heads", "labels")


class GraphParser(Parser):
    """It scores every arc on its own, and takes the maximum spanning tree.

    Models store only the weights, so a change to its features would outdate them.
    """

    kind: ClassVar[str] = "mst"

    learner: Literal["perceptron"] = "perceptron"

    @property
    def columns(self) -> tuple[str, ...]:
        return "form", self.tags

    def _training_cost(self, training: Size) -> Cost:
        seconds = 0.1 + training.words * _SECONDS_PER_WORD * _PASSES
        return Cost(seconds, 300 * MIB + training.words * _BYTES_PER_WORD)

    def _parsing_cost(self, training: Size, test: Size) -> Cost:
        return Cost(0.1 + test.words * _SECONDS_PER_WORD, 150 * MIB + test.words * _BYTES_PER_WORD)

    def learn(
        self,
        words: pl.DataFrame,
        dev: DevSet | None,
        roots: Roots,
        generator: np.random.Generator,
    ) -> bytes:
        def passes(items: int) -> Offsets:
            return np.concatenate([generator.permutation(items) for _ in range(_PASSES)])

        heads, sentences = words["head"].to_numpy(writable=True), arc_features(words, self)
        names = words["deprel"].str.normalize("NFC").unique(maintain_order=True)
        of_heads, of_labels = new_perceptron(len(words)), new_perceptron(len(words))
        learn_heads(sentences, heads, passes(len(sentences.offsets) - 1), of_heads)
        features = label_features(words, self, heads)
        learn_labels(features, positions_in(names, words["deprel"]), passes(len(words)), of_labels)
        return _payload(names, [of_heads.averaged(), of_labels.averaged()])

    def predictor(self, payload: bytes) -> Predictor:
        names, (of_heads, of_labels) = _load(payload)

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            heads = find_heads(arc_features(words, self), of_heads)
            labels = find_labels(label_features(words, self, heads), len(names), of_labels)
            return pl.DataFrame({"pred_head": heads, "pred_deprel": names.gather(labels)})

        return predict

    def vocabularies(self, payload: bytes) -> dict[str, list[str]]:
        return {"deprel": _load(payload)[0].to_list()}


def _payload(labels: pl.Series, tables: list[Floats]) -> bytes:
    """NumPy's format, with JSON for the text, and only the weights that are not zero."""
    description = {"labels": labels.to_list(), "bits": bits_of(tables[0])}
    arrays = {"description": np.frombuffer(json.dumps(description).encode(), np.uint8)}
    for stage, table in zip(_STAGES, tables, strict=True):
        arrays |= {f"{stage}_used": np.packbits(table != 0), stage: table[table != 0]}
    np.savez(content := io.BytesIO(), allow_pickle=False, **arrays)
    return content.getvalue()


def _load(payload: bytes) -> tuple[pl.Series, list[Floats]]:
    """The kernels check no bounds, so whatever they will index by is checked here."""
    with reporting_damage(), np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
        description = json.loads(arrays["description"].tobytes())
        labels = pl.Series(description["labels"], dtype=pl.String)
        if description["bits"] not in BITS or not 0 < len(labels) <= MOST_LABELS:
            raise ValueError("a size is out of range")
        tables = [new_table(description["bits"]) for _ in _STAGES]
        for stage, table in zip(_STAGES, tables, strict=True):
            table[np.unpackbits(arrays[f"{stage}_used"]).view(bool)] = arrays[stage]
            if not np.abs(table).max() < np.finfo(np.float32).max ** 0.5:
                raise ValueError("a weight is out of range")
        return labels, tables
