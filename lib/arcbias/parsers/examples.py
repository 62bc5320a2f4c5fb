"""What an online learner is taught: trees that the system can build, and their moves."""

from typing import NamedTuple

import numpy as np

from arcbias._core.jit import Integers, Offsets, by_reference, step
from arcbias.parsers.classes import find_classes
from arcbias.parsers.lifting import make_projective
from arcbias.systems.configuration import NONE
from arcbias.systems.derivation import cannot_build, derivations
from arcbias.systems.system import Variant


@by_reference
class Examples(NamedTuple):
    """The training trees, and the static oracle's way to each."""

    heads: Integers
    labels: Integers
    path: Integers
    """The classes of the oracle's moves, counted from 1, for one sentence after the other."""
    offsets: Offsets
    """Where each sentence's start."""


def examples_of(
    variant: Variant, heads: Integers, labels: Integers, offsets: Offsets
) -> tuple[Integers, Examples]:
    """The classes, as rows of a move and a label, and the examples. Both arrays are changed.

    A tree that the system cannot build is made projective first. So the static oracle, the dynamic
    one and the beam all learn from the same trees.
    """
    make_buildable(variant, heads, labels, offsets)
    derived = derivations(variant, heads, labels, offsets, with_fallback=False)
    classes, right_class = find_classes(derived, len(variant.system.moves))
    # A move that no tree needed may still be the only one that is permitted.
    unseen = [(move, NONE) for move in sorted(variant.system.moves) if move not in classes[:, 0]]
    classes = np.concatenate([classes, np.array(unseen, np.int32).reshape(-1, 2)])
    return classes, Examples(heads, labels, right_class + 1, derived.offsets)


def make_buildable(variant: Variant, heads: Integers, labels: Integers, offsets: Offsets) -> None:
    is_outside = np.full(len(offsets) - 1, variant.system.projective)
    if not variant.system.projective:
        is_outside = cannot_build(variant, heads, labels, offsets)
    make_projective(heads, offsets, is_outside)


@step
def class_cost(weighed: Integers, move: int, label: int) -> int:
    """From the table that `Costs.weigh` has filled. A gold arc with a wrong label costs 1."""
    return weighed[move, 0] + (weighed[move, 1] != NONE and weighed[move, 1] != label)  # type: ignore[no-any-return]
