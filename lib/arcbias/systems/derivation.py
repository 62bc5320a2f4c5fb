"""Follow a system's static oracle through sentences."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers, Offsets, by_reference, lean_kernel
from arcbias.systems.configuration import NONE, ROOT, Configuration, Tree, head_of, load_tree, reset
from arcbias.systems.oracles import OUTSIDE_CLASS
from arcbias.systems.registry import steps_of
from arcbias.systems.steps import Steps
from arcbias.systems.system import Variant
from arcbias.treebank.trees import longest_sentence


@by_reference
class Derivations(NamedTuple):
    """The oracle's moves and labels, where each sentence's start, and the heads that result."""

    moves: NDArray[np.int8]
    labels: Integers
    offsets: Offsets
    heads: Integers


def derivations(
    variant: Variant,
    heads: Integers,
    labels: Integers,
    offsets: Offsets,
    with_fallback: bool = True,
) -> Derivations:
    """What the oracle does for each tree. Outside the system's class, it may use the fallback.

    Their number is not known beforehand. A system with over four for a word is followed twice,
    which takes little time, where room for the most that it might make would take much memory.
    """
    longest, system = longest_sentence(offsets), variant.system
    rows = variant.new_configuration(longest), variant.new_gold(longest)
    fallback = NONE if system.fallback is None or not with_fallback else int(system.fallback)
    starts, built, size = np.zeros_like(offsets), np.empty_like(heads), 4 * len(heads)
    while True:
        found = Derivations(np.empty(size, np.int8), np.empty(size, np.int32), starts, built)
        _derive(steps_of(system), *rows, fallback, heads, labels, offsets, found)
        if (moves := int(starts[-1])) <= size:
            return Derivations(found.moves[:moves], found.labels[:moves], starts, built)
        size = moves


def cannot_build(variant: Variant, heads: Integers, labels: Integers, offsets: Offsets) -> Flags:
    """For each tree, whether the oracle's moves give another."""
    built = derivations(variant, heads, labels, offsets, with_fallback=False).heads
    return np.logical_or.reduceat(np.maximum(built, ROOT) != heads, offsets[:-1])


@lean_kernel
def _derive(
    steps: Steps,
    configuration: Configuration,
    gold: Tree,
    fallback: int,
    heads: Integers,
    labels: Integers,
    offsets: Offsets,
    found: Derivations,
) -> None:
    """Moves for which `found` has no room are counted all the same."""
    count = 0
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        load_tree(gold, heads[first:end], labels[first:end])
        steps.prepare(gold)
        reset(configuration, end - first)
        steps.start(configuration)
        permitted = steps.permitted(configuration)
        while permitted:
            move, label = steps.advise(configuration, gold)
            if move == OUTSIDE_CLASS or not permitted >> move & 1:
                move, label = fallback, NONE
            if move == NONE:
                break
            steps.make(configuration, move, label)
            if count < len(found.moves):
                found.moves[count], found.labels[count] = move, label
            count, permitted = count + 1, steps.permitted(configuration)
        found.offsets[sentence + 1] = count
        for word in range(end - first):
            found.heads[first + word] = head_of(configuration, word + 1)
