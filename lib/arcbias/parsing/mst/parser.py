"""The graph-based parser behind the parsers' interface, and its file."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from arcbias.costs import MIB, Cost
from arcbias.jit import Offsets
from arcbias.parsing.builtin.encoding import positions_in
from arcbias.parsing.damage import reporting_damage
from arcbias.parsing.interface import Size
from arcbias.parsing.limits import MOST_LABELS, check_training_input
from arcbias.parsing.mst.features import arc_features, label_features
from arcbias.parsing.mst.heads import find_heads, learn_heads
from arcbias.parsing.mst.labels import find_labels, learn_labels
from arcbias.parsing.mst.perceptron import BITS, Floats, bits_of, new_perceptron, new_table
from arcbias.transitions.algorithm import MST, Algorithm

_VERSION = "1"
"""A change to the features would outdate the models that users have stored."""
_PASSES = 8
_SECONDS_PER_WORD = 1e-5
"""In one pass, for sentences of usual length."""
_BYTES_PER_WORD = 700
_STAGES = ("heads", "labels")


@dataclass(frozen=True)
class MstParser:
    name: str = MST
    version: str = _VERSION
    fingerprint: str = MST
    is_seeded: bool = True

    def check(self) -> None:
        pass

    def training_cost(self, algorithm: Algorithm, training: Size) -> Cost:
        seconds = 0.1 + training.words * _SECONDS_PER_WORD * _PASSES
        return Cost(seconds, 300 * MIB + training.words * _BYTES_PER_WORD)

    def parsing_cost(self, algorithm: Algorithm, training: Size, test: Size) -> Cost:
        return Cost(0.1 + test.words * _SECONDS_PER_WORD, 150 * MIB + test.words * _BYTES_PER_WORD)

    def train(
        self, words: pl.DataFrame, algorithm: Algorithm, model: Path, generator: np.random.Generator
    ) -> None:
        def passes(items: int) -> Offsets:
            return np.concatenate([generator.permutation(items) for _ in range(_PASSES)])

        check_training_input(words, algorithm.columns())
        heads, sentences = words["head"].to_numpy(writable=True), arc_features(words, algorithm)
        names = words["deprel"].str.normalize("NFC").unique(maintain_order=True)
        of_heads, of_labels = new_perceptron(len(words)), new_perceptron(len(words))
        learn_heads(sentences, heads, passes(len(sentences.offsets) - 1), of_heads)
        features = label_features(words, algorithm, heads)
        learn_labels(features, positions_in(names, words["deprel"]), passes(len(words)), of_labels)
        _save(names, [of_heads.averaged(), of_labels.averaged()], model)

    def parse(self, words: pl.DataFrame, algorithm: Algorithm, model: Path) -> pl.DataFrame:
        names, (of_heads, of_labels) = _load(model)
        heads = find_heads(arc_features(words, algorithm), of_heads)
        labels = find_labels(label_features(words, algorithm, heads), len(names), of_labels)
        return pl.DataFrame({"pred_head": heads, "pred_deprel": names.gather(labels)})

    def vocabularies(self, model: Path) -> dict[str, list[str]]:
        return {"deprel": _load(model)[0].to_list()}


def _save(labels: pl.Series, tables: list[Floats], file: Path) -> None:
    """NumPy's format, with JSON for the text, and only the weights that are not zero."""
    description = {"labels": labels.to_list(), "bits": bits_of(tables[0])}
    arrays = {"description": np.frombuffer(json.dumps(description).encode(), np.uint8)}
    for stage, table in zip(_STAGES, tables, strict=True):
        arrays |= {f"{stage}_used": np.packbits(table != 0), stage: table[table != 0]}
    with file.open("wb") as stream:
        np.savez(stream, allow_pickle=False, **arrays)


def _load(file: Path) -> tuple[pl.Series, list[Floats]]:
    """The kernels check no bounds, so whatever they will index by is checked here."""
    with reporting_damage(), np.load(file, allow_pickle=False) as arrays:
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
