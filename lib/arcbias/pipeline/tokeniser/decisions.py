"""What the tokeniser's three questions share. Each is answered yes or no by the perceptron."""

from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Flags, Offsets
from arcbias.learning.keys import hashed
from arcbias.learning.sequence import Classes, Classifier
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Attributes
from arcbias.learning.weights import FeatureKeys, SparseWeights
from arcbias.treebank.columns import Coded, coded

_NO_AND_YES = Classes.of(np.array([[1], [2]], np.int32))
_STRETCH = 40
"""Training takes the text in stretches of so many items, in a random order."""
_ATTRIBUTES = {
    **{name: name for name in ("form", "lower", "shape")},
    **{f"suffix{size}": f"suffix[{size}]" for size in (1, 2, 3)},
    "prefix": "prefix[3]",
}
_LONGEST_LENGTH = 5


class Question(NamedTuple):
    classifier: Classifier

    @classmethod
    def trained(
        cls, keys: FeatureKeys, answers: Flags, epochs: int, generator: np.random.Generator
    ) -> Self:
        offsets, classes = (
            np.append(np.arange(0, len(keys) or 1, _STRETCH), len(keys)),
            answers.astype(np.int32),
        )
        return cls(Classifier.trained(keys, offsets, classes, _NO_AND_YES, epochs, generator))

    @classmethod
    def of(cls, stored: Stored) -> Self:
        return cls(Classifier.of(SparseWeights.checked(stored, 2), _NO_AND_YES))

    def stored(self) -> Stored:
        return self.classifier.weights._asdict()

    def answers(self, keys: FeatureKeys, offsets: Offsets) -> Flags:
        return (
            self.classifier.choose(keys, offsets).astype(bool) if len(keys) else np.empty(0, bool)
        )


class SeenTokens(NamedTuple):
    """Tokens as the questions about them see them."""

    forms: Coded
    has_space: Flags
    offsets: Offsets
    """Where each passage starts. No feature looks beyond its own."""
    values: dict[str, FeatureKeys]

    @classmethod
    def of(cls, column: pl.Series, has_space: Flags, offsets: Offsets) -> Self:
        forms, space = coded(column), has_space.astype(np.uint64)
        cells = Attributes(forms.values)
        of_forms = {name: hashed(cells[own]) for name, own in _ATTRIBUTES.items()} | {
            "first": hashed(map(itemgetter(0), cells["shape"])),
            "length": np.fromiter(map(len, cells.cells), np.uint64).clip(max=_LONGEST_LENGTH),
        }
        values = {name: each[forms.codes] for name, each in of_forms.items()}
        values |= {"shape": values["shape"] + space, "space": 1 + space}
        return cls(forms, has_space, offsets, values)

    def form(self, row: int) -> str:
        return self.forms.values[int(self.forms.codes[row])]
