"""Words and labels as numbers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Offsets
from arcbias.learning.vocabularies import composed, positions_in, values_of
from arcbias.parsers.features.extraction import NULL, Extractor, compile_features
from arcbias.parsers.features.parser import FeatureParser
from arcbias.systems.features import SPLIT
from arcbias.treebank.arcs import sentence_offsets

Vocabularies = Mapping[str, pl.Series]
"""The values that training saw in each input column, in the parts of FEATS, and in `deprel`."""
_MOST_PARTS = 32


class EncodedWords(NamedTuple):
    """A row of values for each word, and where each sentence starts.

    A row has the columns, and then the parts of FEATS, padded with NULL.
    """

    words: Integers
    offsets: Offsets


def vocabulary_names(parser: FeatureParser) -> list[str]:
    is_split = any(feature[0].attribute == SPLIT for feature in parser.feature_model())
    return [*_attributes(parser), *([SPLIT] if is_split else []), "deprel"]


def _attributes(parser: FeatureParser) -> list[str]:
    atoms = (atom for feature in parser.feature_model() for atom in feature)
    return [*parser.columns, *dict.fromkeys(atom.attribute for atom in atoms if atom.is_derived)]


def learn_vocabularies(words: pl.DataFrame, parser: FeatureParser) -> Vocabularies:
    def seen(name: str) -> pl.Series:
        if name == SPLIT:
            return parts_of(seen("feats")).explode().unique(maintain_order=True)
        return composed(values_of(words, name).unique(maintain_order=True)).unique(
            maintain_order=True
        )

    return {name: seen(name) for name in vocabulary_names(parser)}


def encode(
    words: pl.DataFrame, parser: FeatureParser, vocabularies: Vocabularies
) -> tuple[Extractor, EncodedWords]:
    columns = _attributes(parser)
    values = np.empty((len(words), len(columns)), np.int32)
    for index, name in enumerate(columns):
        values[:, index] = NULL + 1 + positions_in(vocabularies[name], values_of(words, name))
    if SPLIT in vocabularies:
        values = np.hstack((values, _encode_parts(words["feats"], vocabularies[SPLIT])))
    # Besides its vocabulary, each attribute has a null value, and one for all that is unseen.
    sizes = {name: len(vocabulary) + 2 for name, vocabulary in vocabularies.items()}
    extractor = compile_features(
        parser.feature_model(), list(parser.system.origins), sizes, columns, values.shape[1]
    )
    return extractor, EncodedWords(values, sentence_offsets(words))


def _encode_parts(feats: pl.Series, vocabulary: pl.Series) -> Integers:
    distinct = composed(feats.unique()).unique()
    parts = parts_of(distinct)
    counts = parts.list.len().to_numpy()
    rows = np.full((len(distinct), counts.max()), NULL, np.int32)
    rows[np.arange(counts.max()) < counts[:, None]] = (
        NULL + 1 + positions_in(vocabulary, parts.explode())
    )
    return rows[positions_in(distinct, feats)]


def parts_of(feats: pl.Series) -> pl.Series:
    return feats.str.split("|").list.unique(maintain_order=True).list.head(_MOST_PARTS)
