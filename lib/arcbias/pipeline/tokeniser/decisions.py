"""What the tokeniser's three questions share. Each is answered yes or no by the perceptron."""

from zlib import crc32

import numpy as np
import polars as pl

from arcbias._core.jit import Flags
from arcbias.learning.sequence import classified, learnt
from arcbias.learning.weights import FeatureKeys, SparseWeights
from arcbias.pipeline.tagger import shapes_of

CLASSES = 2
_NO_AND_YES = np.array([[1], [2]], np.int32)
_STRETCH = 40
"""Training takes the text in stretches of so many items, in a random order."""


def learn(
    keys: FeatureKeys, answers: Flags, epochs: int, generator: np.random.Generator
) -> SparseWeights:
    offsets = np.append(np.arange(0, len(keys) or 1, _STRETCH), len(keys))
    return learnt(keys, offsets, answers.astype(np.int32), _NO_AND_YES, epochs, generator)


def decide(weights: SparseWeights, keys: FeatureKeys) -> Flags:
    return classified(weights, keys, np.array([0, len(keys)]), _NO_AND_YES).astype(bool)


def hashed(texts: pl.Series) -> FeatureKeys:
    """The same number for the same text on every machine, and never 0."""
    distinct = texts.unique()
    numbers = pl.Series([1 + crc32(each.encode()) for each in distinct], dtype=pl.UInt64)
    return texts.replace_strict(distinct, numbers).to_numpy()


def token_values(tokens: pl.DataFrame) -> dict[str, FeatureKeys]:
    """The attributes of tokens, from their `form` and whether a space comes after (`has_space`)."""
    forms = tokens["form"].str.normalize("NFC")
    lower, shapes = forms.str.to_lowercase(), shapes_of(forms)
    has_space = tokens["has_space"].to_numpy().astype(np.uint64)
    return {
        "form": hashed(forms),
        "lower": hashed(lower),
        "shape": hashed(shapes) + has_space,
        "first": hashed(shapes.str.head(1)),
        "space": 1 + has_space,
        "length": forms.str.len_chars().clip(upper_bound=5).to_numpy().astype(np.uint64),
        "prefix": hashed(lower.str.head(3)),
        **{f"suffix{size}": hashed(lower.str.tail(size)) for size in (1, 2, 3)},
    }
