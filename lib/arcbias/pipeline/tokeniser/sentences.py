"""Where sentences end. The question is put at every token."""

import numpy as np
import polars as pl

from arcbias._core.jit import Flags
from arcbias.learning.sequence import keys_of
from arcbias.learning.weights import FeatureKeys, SparseWeights
from arcbias.pipeline.tokeniser.decisions import decide, learn, token_values

MOST_TOKENS = 500
"""A stretch in which no end is found is cut, so that any parser can take its parts."""
_EPOCHS = 10
_FEATURES = (
    (),
    (("lower", 0),),
    (("shape", 0),),
    (("form", 1),),
    (("shape", 0), ("shape", 1)),
    (("shape", 0), ("first", 1)),
    (("lower", 0), ("space", 0)),
    (("lower", 0), ("space", 0), ("first", 1)),
    (("lower", 0), ("form", 1)),
    (("shape", 0), ("form", 1)),
    (("lower", 1),),
    (("shape", 1),),
    (("lower", -1),),
    (("lower", -1), ("lower", 0)),
    (("shape", -1), ("shape", 0), ("first", 1)),
    (("shape", -1), ("length", -1), ("lower", 0)),
    (("lower", -1), ("shape", 0), ("first", 1)),
    (("shape", -2), ("shape", -1), ("shape", 0)),
    (("shape", 0), ("shape", 1), ("shape", 2)),
    (("form", 1), ("lower", 2)),
    (("shape", 1), ("lower", 2)),
    (("form", 1), ("shape", 2)),
    (("shape", 1), ("shape", 2), ("shape", 3)),
    (("suffix1", 0), ("space", 0), ("first", 1)),
    (("suffix2", 0), ("first", 1)),
    (("suffix3", 0), ("first", 1)),
    (("first", 0), ("first", 1), ("suffix3", 1)),
    (("lower", -2), ("first", 1)),
)


def learn_ends(tokens: pl.DataFrame, ends: Flags, generator: np.random.Generator) -> SparseWeights:
    return learn(_keys(tokens), ends, _EPOCHS, generator)


def sentence_ends(weights: SparseWeights, tokens: pl.DataFrame, known: Flags) -> Flags:
    """Whether each token is the last of its sentence. That is `known` of a paragraph's last."""
    ends = known | decide(weights, _keys(tokens))
    rows = np.arange(len(ends))
    first = np.maximum.accumulate(np.where(np.append(True, ends[:-1]), rows, 0))
    return np.asarray(ends | ((rows - first + 1) % MOST_TOKENS == 0))


def _keys(tokens: pl.DataFrame) -> FeatureKeys:
    return keys_of(_FEATURES, token_values(tokens), np.array([0, len(tokens)]))
