"""From the attributes of items in a sequence, the keys of their features.

Models store the keys, so a change to how those are made outdates them.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from arcbias._core.jit import Integers, Offsets, kernel
from arcbias.learning.weights import FeatureKeys

Feature = Sequence[tuple[str, int]]
"""Up to three attributes of items, each with its item's distance from the one to be classified."""

FACTORS = np.frombuffer(hashlib.shake_128(b"tagger").digest(8 * 4 * 64), np.uint64).reshape(
    -1, 4
) | np.uint64(1)
"""For each feature, a number to start from, and one to multiply each attribute by."""


class Features(NamedTuple):
    attributes: Sequence[str]
    terms: Integers
    """Rows of a feature, its term counted from 1, an attribute and a distance."""
    size: int

    @classmethod
    def of(cls, *features: Feature, attributes: Sequence[str] = ()) -> Self:
        names = list(dict.fromkeys([*attributes, *(name for each in features for name, _ in each)]))
        terms = [
            (number, term, names.index(name), distance)
            for number, feature in enumerate(features)
            for term, (name, distance) in enumerate(feature, 1)
        ]
        return cls(names, np.array(terms, np.int32), len(features))

    def keys(
        self,
        values: Mapping[str, FeatureKeys] | FeatureKeys,
        offsets: Offsets | None = None,
        items: Offsets | None = None,
    ) -> FeatureKeys:
        """A row for each of the `items`, or for all. A place outside its sequence has the value 0.

        The `values` go by an attribute's name, or are an array with a row for each attribute.
        """
        is_array = isinstance(values, np.ndarray)
        columns = np.asarray(values if is_array else [values[name] for name in self.attributes])  # type: ignore[call-overload]
        items = np.arange(columns.shape[1]) if items is None else items
        keys = np.empty((len(items), self.size), np.uint64)
        _fill(
            keys,
            self.terms,
            columns,
            np.array([0, columns.shape[1]]) if offsets is None else offsets,
            items,
        )
        return keys


def hashed(values: Iterable[str]) -> FeatureKeys:
    """The same number for the same text on every machine, and never 0."""
    return np.fromiter(map(crc32, map(str.encode, values)), np.uint64) + 1


@kernel
def _fill(
    keys: FeatureKeys, terms: Integers, columns: FeatureKeys, offsets: Offsets, items: Offsets
) -> None:
    sequence = 0
    for row, item in enumerate(items):
        while offsets[sequence + 1] <= item:
            sequence += 1
        start, end = offsets[sequence], offsets[sequence + 1]
        for feature in range(keys.shape[1]):
            keys[row, feature] = FACTORS[feature, 0]
        for term in range(len(terms)):
            other = item + terms[term, 3]
            if start <= other < end:
                own, value = np.uint32(terms[term, 0]), columns[np.uint32(terms[term, 2]), other]
                keys[row, own] += value * FACTORS[own, np.uint32(terms[term, 1])]
