"""Turn any feature model into arrays, and follow those to the features of a configuration.

Each address and each atom is found once, however many features share it. A feature and its values
then give one number, its *key*. Models store keys, so their arithmetic is part of the format.
"""

import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, by_reference, step
from arcbias.learning.weights import FeatureKeys
from arcbias.parsers.lifting import LABEL
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    head_of,
    label_of,
    label_set,
    next_outermost,
    outermost,
    sentence_length,
    valency,
)
from arcbias.systems.features import DEPENDENTS, DISTANCES, SPLIT, Address, Feature, Link
from arcbias.systems.steps import Steps

NULL = 0
"""The value of the root, of a missing word, and of a label not yet given."""
_LABEL, _LEFT_VALENCY, _RIGHT_VALENCY, _LEFT_LABELS, _RIGHT_LABELS, _ARC, _DISTANCE = range(
    -1, -8, -1
)
_NOT_COLUMNS = {
    "deprel": _LABEL,
    **dict(
        zip(DEPENDENTS, (_LEFT_VALENCY, _RIGHT_VALENCY, _LEFT_LABELS, _RIGHT_LABELS), strict=True)
    ),
    "arc": _ARC,
    "distance": _DISTANCE,
}
_MOST_VALENCY = 6
_FIXED_SIZES = {
    **dict.fromkeys(("lvalency", "rvalency"), _MOST_VALENCY + 2),
    **dict.fromkeys(("llabels", "rlabels"), (1 << 31) + 1),
    "arc": 3,
    "distance": len(DISTANCES) + 1,
}
_MOST_SMALL_KEYS = 1 << 20


@by_reference
class Extractor(NamedTuple):
    """A compiled feature model. Its last three arrays are room for one configuration's results."""

    starts: Integers
    """Rows of: an address that counts from an origin, that origin, and a position."""
    links: Integers
    """Rows of: an address that follows a link, the address that it does so from, and the Link."""
    atoms: Integers
    """Rows of: an address, a column of the words or one of _NOT_COLUMNS, and a second address."""
    terms: NDArray[np.uint32]
    """Each feature's atoms, padded to one width."""
    factors: FeatureKeys
    """What each term's value is multiplied by: 0 for padding."""
    bases: FeatureKeys
    is_conjunction: NDArray[np.bool_]
    splits: Integers
    """Rows of: an address whose FEATS are split, and the key that its parts count from."""
    first_part: int
    """The column of the words in which the parts start."""
    small_keys: int
    """FeatureKeys below this are dense enough to index an array."""
    items: Integers
    values: FeatureKeys
    keys: FeatureKeys


def compile_features(
    model: Sequence[Feature],
    origins: Sequence[str],
    sizes: Mapping[str, int],
    columns: Sequence[str],
    width: int,
) -> Extractor:
    """An extractor for words with these columns, and so many more for parts as make `width`.

    `sizes` has the number of values of each column, of a part, and of `deprel`. A feature with few
    combinations of values numbers them. Any other hashes them to 64 bits.
    """
    sizes = {**sizes, **_FIXED_SIZES}
    features = [feature for feature in model if feature[0].attribute != SPLIT]
    split = [feature[0].address for feature in model if feature[0].attribute == SPLIT]
    atoms = list(dict.fromkeys(atom for feature in features for atom in feature))
    ends = [*(end for atom in atoms for end in (atom.address, atom.other) if end), *split]
    addresses = list(dict.fromkeys(part for end in ends for part in _on_the_way(end)))
    terms = np.zeros((len(features), max(map(len, features), default=1)), np.uint32)
    factors, bases = np.zeros(terms.shape, np.uint64), np.zeros(len(features), np.uint64)
    small_keys = 0
    for row, feature in enumerate(features):
        counts = [sizes[atom.attribute] for atom in feature]
        terms[row, : len(feature)] = [atoms.index(atom) for atom in feature]
        if math.prod(counts) <= _MOST_SMALL_KEYS:
            bases[row] = small_keys
            factors[row, : len(feature)] = [
                math.prod(counts[:term]) for term in range(len(feature))
            ]
            small_keys += math.prod(counts)
        else:
            bases[row] = _odd_number(row, -1)
            factors[row, : len(feature)] = [_odd_number(row, term) for term in range(len(feature))]
    splits = []
    for address in split:
        splits.append((addresses.index(address), small_keys))
        small_keys += sizes[SPLIT]
    codes = {**{name: index for index, name in enumerate(columns)}, **_NOT_COLUMNS}
    atom_rows = [
        (addresses.index(address), codes[attribute], addresses.index(other or address))
        for attribute, address, other in atoms
    ]
    starts = [
        (place, origins.index(address.origin), address.position)
        for place, address in enumerate(addresses)
        if not address.steps
    ]
    links = [
        (place, addresses.index(_on_the_way(address)[-2]), address.steps[-1])
        for place, address in enumerate(addresses)
        if address.steps
    ]
    return Extractor(
        np.array(starts, np.int32).reshape(-1, 3),
        np.array(links, np.int32).reshape(-1, 3),
        np.array(atom_rows, np.int32).reshape(-1, 3),
        terms,
        factors,
        bases,
        np.array([len(feature) > 1 for feature in features], np.bool_),
        np.array(splits, np.int32).reshape(-1, 2),
        len(columns),
        small_keys,
        np.zeros(len(addresses), np.int32),
        np.zeros(len(atoms), np.uint64),
        np.zeros(len(features) + len(splits) * (width - len(columns)), np.uint64),
    )


@step
def extract(
    extractor: Extractor, steps: Steps, configuration: Configuration, words: Integers
) -> int:
    """Put a configuration's keys at the start of `extractor.keys`, and give their number.

    `words` has a row of values for each word of the sentence.
    """
    find_values(extractor, steps, configuration, words)
    count = 0
    for feature in range(len(extractor.bases)):
        count = put_key(extractor, feature, count)
    for split in range(len(extractor.splits)):
        count = put_parts(extractor, split, words, count)
    return count


@step
def find_values(
    extractor: Extractor, steps: Steps, configuration: Configuration, words: Integers
) -> None:
    """Fill in the extractor's item for each address, and its value for each atom."""
    links, items, values = extractor.links, extractor.items, extractor.values
    steps.locate(configuration, extractor.starts, items)
    for link in range(len(links)):
        items[links[link, 0]] = _follow(configuration, items[links[link, 1]], links[link, 2])

    for atom in range(len(values)):
        item, column = items[extractor.atoms[atom, 0]], extractor.atoms[atom, 1]
        if column <= _ARC:
            values[atom] = _relation(configuration, column, item, items[extractor.atoms[atom, 2]])
        elif item <= ROOT:
            values[atom] = NULL
        elif column >= 0:
            values[atom] = words[item - 1, column]
        elif column == _LABEL:
            values[atom] = (label_of(configuration, item) + 1) & LABEL
        elif column >= _RIGHT_VALENCY:
            number = valency(configuration, item, column == _RIGHT_VALENCY)
            values[atom] = 1 + min(number, _MOST_VALENCY)
        else:
            values[atom] = 1 + label_set(configuration, item, column == _RIGHT_LABELS)


@step
def put_key(extractor: Extractor, feature: int, count: int) -> int:
    """Put a feature's key after the first `count` of the keys, and give their new number.

    As in MaltParser, a null value is a feature like any other, but a conjunction of nothing else is
    left out.
    """
    values = extractor.values
    offset = values[extractor.terms[feature, 0]] * extractor.factors[feature, 0]
    if extractor.is_conjunction[feature]:
        for term in range(1, extractor.terms.shape[1]):
            offset += values[extractor.terms[feature, term]] * extractor.factors[feature, term]
        if offset == 0:
            return count
    extractor.keys[count] = extractor.bases[feature] + offset
    return count + 1


@step
def put_parts(extractor: Extractor, split: int, words: Integers, count: int) -> int:
    """Likewise, a key for each part of the FEATS that a `split` feature reads."""
    item, base = extractor.items[extractor.splits[split, 0]], extractor.splits[split, 1]
    for column in range(extractor.first_part, words.shape[1]):
        part = words[item - 1, column] if item > ROOT else NULL
        if part == NULL and column > extractor.first_part:
            break
        extractor.keys[count] = base + part
        count += 1
    return count


@step
def _follow(configuration: Configuration, item: int, link: int) -> int:
    """Where a link leads from an item, or NONE."""
    if link == Link.LDEP or link == Link.RDEP:
        return outermost(configuration, item, link == Link.RDEP)
    if link == Link.LDEP2 or link == Link.RDEP2:
        return next_outermost(configuration, item, link == Link.RDEP2)
    if link == Link.HEAD:
        return head_of(configuration, item)
    neighbour = item - 1 if link == Link.PRED else item + 1
    return neighbour if item > ROOT and ROOT < neighbour <= sentence_length(configuration) else NONE


@step
def _relation(configuration: Configuration, relation: int, first: int, second: int) -> int:
    if first == NONE or second == NONE:
        return NULL
    if relation == _ARC:
        if head_of(configuration, first) == second:
            return 1
        return 2 if head_of(configuration, second) == first else NULL
    value = NULL
    for start in DISTANCES:
        value += first != ROOT and second != ROOT and abs(first - second) >= start
    return value


def _on_the_way(address: Address) -> list[Address]:
    return [
        address._replace(steps=address.steps[:taken]) for taken in range(len(address.steps) + 1)
    ]


def _odd_number(feature: int, term: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{feature} {term}".encode()).digest()[:8]) | 1
