"""Words and labels as numbers."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Offsets, by_reference
from arcbias.learning.vocabularies import Attributes, Vocabulary
from arcbias.parsers.features.extraction import NULL, Extractor, compile_features
from arcbias.parsers.features.parser import FeatureParser
from arcbias.systems.features import SPLIT
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded

Vocabularies = Mapping[str, Vocabulary]
"""The values that training saw in each input column, in the parts of FEATS, and in `deprel`."""
_MOST_PARTS = 32


@by_reference
class EncodedWords(NamedTuple):
    """A row of values for each word, and where each sentence starts.

    A row has the columns, and then the parts of FEATS, padded with NULL.
    """

    words: Integers
    offsets: Offsets


class Coding(NamedTuple):
    """How a parser sees words."""

    attributes: Mapping[str, str]
    """Each with the column that it comes from."""
    vocabularies: Vocabularies
    extractor: Extractor

    @classmethod
    def of(cls, parser: FeatureParser, known: Vocabularies) -> Self:
        attributes = attributes_of(parser)
        vocabularies = {name: known[name] for name in (*attributes, *_split(parser), "deprel")}
        # Besides its vocabulary, each attribute has a null value, and one for all that is unseen.
        sizes = {name: len(vocabulary) + 2 for name, vocabulary in vocabularies.items()}
        model, origins = parser.feature_model(), list(parser.system.origins)
        extractor = compile_features(model, origins, sizes, list(attributes), len(attributes))
        return cls(attributes, vocabularies, extractor)

    @classmethod
    def learnt(cls, parser: FeatureParser, words: pl.DataFrame) -> Self:
        cells = {name: Attributes(coded(words[name]).values) for name in parser.columns}
        seen = {name: cells[own][name] for name, own in attributes_of(parser).items()}
        for name in _split(parser):
            seen[name] = [part for feats in cells["feats"].cells for part in parts_of(feats)]
        vocabularies = {name: Vocabulary.of(values) for name, values in seen.items()}
        return cls.of(parser, vocabularies | {"deprel": Vocabulary.of_column(words["deprel"])})

    def encode(self, words: pl.DataFrame) -> tuple[Extractor, EncodedWords]:
        """The extractor has room of its own, so that threads can share a model."""
        columns = {name: coded(words[name]) for name in dict.fromkeys(self.attributes.values())}
        cells = {name: Attributes(column.values) for name, column in columns.items()}
        values = [
            self.vocabularies[name].places(cells[own][name])[columns[own].codes]
            for name, own in self.attributes.items()
        ]
        if SPLIT in self.vocabularies:
            parts = [
                self.vocabularies[SPLIT].places(parts_of(each)) for each in cells["feats"].cells
            ]
            values += list(padded(parts, -1).T[:, columns["feats"].codes])
        rows = np.array(values, np.int32).reshape(-1, len(words)).T + np.int32(NULL + 1)
        own, parts_of_a_word = self.extractor, rows.shape[1] - len(self.attributes)
        keys = np.zeros(len(own.bases) + len(own.splits) * parts_of_a_word, np.uint64)
        sentences = EncodedWords(np.ascontiguousarray(rows), sentence_offsets(words))
        return own._replace(items=own.items.copy(), values=own.values.copy(), keys=keys), sentences


def attributes_of(parser: FeatureParser) -> dict[str, str]:
    atoms = (atom for feature in parser.feature_model() for atom in feature)
    derived = {atom.attribute: str(atom.column) for atom in atoms if atom.is_derived}
    return {name: name for name in parser.columns} | derived


def parts_of(feats: str) -> list[str]:
    return list(dict.fromkeys(feats.split("|")))[:_MOST_PARTS]


def padded(rows: Sequence[Collection[int]], filling: int) -> Integers:
    counts = np.fromiter(map(len, rows), np.int32)
    matrix = np.full((len(rows), counts.max()), filling, np.int32)
    matrix[np.arange(matrix.shape[1]) < counts[:, None]] = [each for row in rows for each in row]
    return matrix


def _split(parser: FeatureParser) -> list[str]:
    return [SPLIT] if any(each[0].attribute == SPLIT for each in parser.feature_model()) else []
