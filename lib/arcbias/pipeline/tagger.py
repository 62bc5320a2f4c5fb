"""A tagger for UPOS and FEATS, on the same perceptron as the parser.

It goes from left to right, and gives each word one of the analyses that training has seen. Models
store the features' keys, so a change to those outdates them.
"""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Offsets
from arcbias.learning import progress
from arcbias.learning.analyses import Analyses
from arcbias.learning.sequence import classified, keys_of, learnt
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import positions_in, values_of
from arcbias.learning.weights import FeatureKeys, SparseWeights
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.surface import SENTENCE

EPOCHS, FOLDS = 8, 5
_AFFIXES = (
    *(f"suffix[{size}]" for size in range(1, 6)),
    *(f"prefix[{size}]" for size in range(1, 5)),
)
_SHAPES = {r"\p{Lu}+": "A", r"[\p{Ll}\p{Lo}\p{Lm}\p{M}]+": "a", r"\p{N}+": "0"}
_ATTRIBUTES = ("lower", "shape", *_AFFIXES)
_FEATURES = (
    (),
    *(((name, 0),) for name in _ATTRIBUTES),
    *((("lower", place),) for place in (-2, -1, 1, 2)),
    *(
        ((name, place),)
        for name in ("shape", "suffix[1]", "suffix[2]", "suffix[3]")
        for place in (-1, 1)
    ),
    (("suffix[2]", 2),),
    (("shape", -1), ("shape", 0)),
    (("shape", 0), ("suffix[2]", 0)),
    (("lower", -1), ("lower", 0)),
    (("lower", 0), ("lower", 1)),
    (("lower", -1), ("suffix[2]", 0)),
    (("suffix[2]", 0), ("lower", 1)),
    (("suffix[2]", 0), ("suffix[2]", 1)),
)


class Tagger(NamedTuple):
    """What it has learnt."""

    vocabularies: dict[str, pl.Series]
    analyses: Analyses
    weights: SparseWeights

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        attributes = _attributes(words)
        vocabularies = {
            name: values.unique(maintain_order=True) for name, values in attributes.items()
        }
        analyses, offsets = Analyses.of(words), sentence_offsets(words)
        keys, answers = _keys(attributes, vocabularies, offsets), analyses.numbers_of(words)
        weights = learnt(keys, offsets, answers, analyses.parts, EPOCHS, generator)
        return cls(vocabularies, analyses, weights)

    @classmethod
    def of(cls, stored: Stored) -> Self:
        vocabularies = {name: pl.Series(stored[name], dtype=pl.String) for name in _ATTRIBUTES}
        analyses = Analyses.from_json(stored)
        return cls(vocabularies, analyses, SparseWeights.checked(stored, analyses.part_count))

    def stored(self) -> Stored:
        texts = {name: values.to_list() for name, values in self.vocabularies.items()}
        return texts | self.analyses.to_json() | self.weights._asdict()

    def tagged(self, words: pl.DataFrame) -> pl.DataFrame:
        """The words with its own `upos` and `feats`. It reads nothing but their forms."""
        offsets, analyses = sentence_offsets(words), self.analyses
        keys = _keys(_attributes(words), self.vocabularies, offsets)
        chosen = classified(self.weights, keys, offsets, analyses.parts)
        return words.with_columns(analyses.table[chosen].get_columns())


def jackknifed(words: pl.DataFrame, generator: np.random.Generator) -> pl.DataFrame:
    """The words with tags as wrong as those of new text: each fold is tagged from the others.

    A fold is a stretch of the text, so that a document's words are as unknown as a new one's are.
    """
    sentence = words.select(SENTENCE).to_series()
    fold = sentence * FOLDS // (sentence[-1] + 1)
    parts = []
    for number in fold.unique(maintain_order=True):
        progress.report(0, f"tagging part {number + 1} of {FOLDS} of the training data")
        # A single sentence has nothing else to learn from.
        others = words.filter(fold != number) if sentence[-1] else words
        parts.append(Tagger.trained(others, generator).tagged(words.filter(fold == number)))
    return pl.concat(parts)


def shapes_of(forms: pl.Series) -> pl.Series:
    """`Aa` for *Paris*, and `0.0` for *3.14*."""
    for letters, sign in _SHAPES.items():
        forms = forms.str.replace_all(letters, sign)
    return forms.str.head(6)


def _attributes(words: pl.DataFrame) -> dict[str, pl.Series]:
    forms = words["form"].str.normalize("NFC")
    affixes = {name: values_of(words, name) for name in _AFFIXES}
    return {"lower": forms.str.to_lowercase(), "shape": shapes_of(forms), **affixes}


def _keys(
    attributes: dict[str, pl.Series], vocabularies: dict[str, pl.Series], offsets: Offsets
) -> FeatureKeys:
    values = {
        name: 1 + positions_in(vocabularies[name], attributes[name]).astype(np.uint64)
        for name in _ATTRIBUTES
    }
    return keys_of(_FEATURES, values, offsets)
