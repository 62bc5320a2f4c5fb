"""Bundle the features that change together.

The configurations of a beam differ in little, and so do those of one derivation: most have the same
word on top of the stack, say. All features of that word alone make a *bundle*, whose scores need be
added up only once. That changes nothing but the time.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import by_reference
from arcbias.learning.weights import FeatureKeys
from arcbias.parsers.features.extraction import Extractor
from arcbias.systems.features import SPLIT, Feature, Link

_FEWEST = 3
"""Smaller bundles are joined."""


@by_reference
class Bundles(NamedTuple):
    """Lists laid end to end. Features are numbered as an extractor has them, with splits last."""

    features: NDArray[np.uint32]
    feature_ends: NDArray[np.uint32]
    atoms: NDArray[np.uint32]
    """All that a bundle's features read."""
    atom_ends: NDArray[np.uint32]
    factors: FeatureKeys
    """A random number for each entry of `atoms`, with which their values are hashed."""


def in_extractors_order(model: Sequence[Feature]) -> list[Feature]:
    return sorted(model, key=lambda feature: feature[0].attribute == SPLIT)


def bundles_of(model: Sequence[Feature], extractor: Extractor) -> Bundles:
    by_reach = defaultdict(list)
    for number, feature in enumerate(in_extractors_order(model)):
        by_reach[_reach(feature)].append(number)
    bundles = [each for each in by_reach.values() if len(each) >= _FEWEST]
    bundles.append(
        sorted(number for each in by_reach.values() if len(each) < _FEWEST for number in each)
    )
    read = [
        terms[factors != 0]
        for terms, factors in zip(extractor.terms, extractor.factors, strict=True)
    ]
    atoms = [
        sorted({atom for each in bundle if each < len(read) for atom in read[each]})
        for bundle in bundles
    ]
    factors = np.random.default_rng(0).integers(0, 1 << 64, sum(map(len, atoms)), np.uint64)
    return Bundles(*_end_to_end(bundles), *_end_to_end(atoms), factors | np.uint64(1))


def _reach(feature: Feature) -> object:
    """The places that it starts from, and whether it looks at any arc."""
    addresses = [each for atom in feature for each in (atom.address, atom.other) if each]
    reads_arcs = any(
        atom.column is None and atom.attribute != "distance" for atom in feature
    ) or any(link not in (Link.PRED, Link.SUCC) for each in addresses for link in each.steps)
    return frozenset((each.origin, each.position) for each in addresses), reads_arcs


def _end_to_end(lists: Sequence[Sequence[int]]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    ends = np.cumsum([0, *map(len, lists)], dtype=np.uint32)
    return np.array([number for each in lists for number in each], np.uint32), ends
