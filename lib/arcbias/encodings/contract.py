"""The contract test, which every encoding has to pass. It runs the functions as plain Python."""

import hashlib
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from arcbias._core.errors import cause_of
from arcbias._core.jit import Numbers
from arcbias._core.user_code import blamed, place_of
from arcbias.encodings.encoding import Encoding, TreeClass
from arcbias.systems.configuration import NONE, ROOT
from arcbias.systems.contract import Heads, any_tree
from arcbias.systems.definitions import ContractError

_LONGEST_SEARCHED, _TAGS = 5, 3
_LONGER = (*[6, 7, 8] * 100, 14, 20, 40)


def check_contract(encoding: Encoding) -> None:
    """Raise ContractError with the first fault that is found."""
    generator = random.Random(0)
    every = (each for length in range(1, _LONGEST_SEARCHED + 1) for each in all_trees(length))
    for heads in (*every, *(any_tree(length, generator) for length in _LONGER)):
        tags = _tags_for(encoding, len(heads), generator)
        labels = _labels_of(encoding, heads, tags)
        if is_of_class(heads, encoding.trees):
            _check_labels(encoding, heads, labels)
            if (found := _heads_of(encoding, labels, tags)) != heads:
                raise ContractError(
                    f"{place_of(encoding.decode)}: the heads {list(heads)} get the labels"
                    f" {labels[1:].tolist()}, and those are decoded as {list(found)}"
                )
        _heads_of(encoding, _spoilt(encoding, labels, generator), tags)


def behaviour_digest(encoding: Encoding) -> str:
    """A hash of some trees' labels. A model records it, so an edit that keeps those is free."""
    generator = random.Random(0)
    trees = [*all_trees(4), *(any_tree(length, generator) for length in _LONGER[-12:])]
    labels = [
        _labels_of(encoding, heads, _tags_for(encoding, len(heads), generator))[1:].tolist()
        for heads in trees
    ]
    return hashlib.sha256(str(labels).encode()).hexdigest()[:16]


def all_trees(length: int) -> Iterator[Heads]:
    """Those with one root."""
    for heads in product(range(length + 1), repeat=length):
        tops = heads
        for _ in range(length * (heads.count(ROOT) == 1)):
            tops = tuple(each and heads[each - 1] for each in tops)
        if not any(tops) and heads.count(ROOT) == 1:
            yield heads


def is_of_class(heads: Sequence[int], trees: TreeClass) -> bool:
    if heads.count(ROOT) != 1 or trees == "all":
        return heads.count(ROOT) == 1
    spans = enumerate(sorted(sorted(arc) for arc in enumerate(heads, 1)))
    crossing = [(i, j) for (i, (a, b)), (j, (c, d)) in combinations(spans, 2) if a < c < b < d]
    if trees == "projective" or not crossing:
        return not crossing
    # Two planes do unless an arc in one plane forces that same arc into the other.
    from scipy.sparse.csgraph import connected_components

    size = len(heads)
    forces = np.zeros((2 * size, 2 * size), bool)
    for first, second in crossing:
        forces[first, size + second] = forces[second, size + first] = True
    groups = connected_components(forces, directed=False)[1]
    return bool((groups[:size] != groups[size:]).all())


def _tags_for(encoding: Encoding, length: int, generator: random.Random) -> Numbers:
    tags = [generator.randint(1, _TAGS) * encoding.reads_tags for _ in range(length)]
    return np.array([0, *tags])


def _labels_of(encoding: Encoding, heads: Heads, tags: Numbers) -> Numbers:
    labels = np.zeros((len(tags), len(_ranges(encoding, 1, 1))), np.int64)
    _call(
        encoding.encode, f"the heads {list(heads)}", np.array([NONE, *heads]), tags.copy(), labels
    )
    labels[0] = 0
    return labels


def _heads_of(encoding: Encoding, labels: Numbers, tags: Numbers) -> Heads:
    heads = np.full(len(labels), NONE)
    _call(encoding.decode, f"the labels {labels[1:].tolist()}", labels.copy(), tags.copy(), heads)
    return tuple(heads[1:].tolist())


def _check_labels(encoding: Encoding, heads: Heads, labels: Numbers) -> None:
    for word, label in enumerate(labels[1:], 1):
        lowest, highest = _ranges(encoding, word, len(heads)).T
        is_within = ((lowest <= label) & (label <= highest)).all()
        if not is_within or not _call(encoding.permits, "a label", label, word, len(heads)):
            raise ContractError(
                f"{place_of(encoding.permits if is_within else encoding.ranges)}: with the heads"
                f" {list(heads)}, word {word} gets the label {label.tolist()}, which is not"
                " permitted there"
            )


def _spoilt(encoding: Encoding, labels: Numbers, generator: random.Random) -> Numbers:
    """As a poor tagger would give them: each is some word's label, or is within its ranges."""
    spoilt = labels.copy()
    for word in range(1, len(labels)):
        within = [generator.randint(*each) for each in _ranges(encoding, word, len(labels) - 1)]
        spoilt[word] = generator.choice([within, generator.choice(labels[1:])])
    return spoilt


def _ranges(encoding: Encoding, word: int, length: int) -> Numbers:
    given = _call(encoding.ranges, f"word {word} of {length}", word, length)
    is_sound = isinstance(given, tuple | list) and 0 < len(given) == encoding.parts
    if not is_sound or not all(np.shape(each) == (2,) and each[0] <= each[1] for each in given):
        raise ContractError(
            f"{place_of(encoding.ranges)}: ranges should give a pair of the lowest and the highest"
            f" value for each part, as in ((0, 1), (0, 3)), and for word {word} of {length} it"
            f" gives {given!r}"
        )
    return np.array(given, np.int64)


def _call(function: Callable[..., Any], what: str, *arguments: object) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        cause = blamed(error) or f"{place_of(function)}: {cause_of(error)}"
        raise ContractError(f"{cause}, on {what}") from error
