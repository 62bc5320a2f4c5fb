"""Swap (Nivre 2009): the stack-projective system, and a move that reorders words.

Its oracle swaps as early as it can.
"""

from enum import IntEnum

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    Tree,
    buffer,
    head_of,
    note,
    outermost,
    put_back,
    remove,
    scratch,
    sentence_length,
    set_note,
    set_scratch,
    shift,
    stack,
)
from arcbias.systems.oracles import (
    is_due,
)
from arcbias.systems.shipped import stack_projective


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2
    SWAP = 3


@step
def permits(configuration: Configuration, move: int) -> bool:
    if move == Move.SWAP:
        return ROOT < stack(configuration, 1) < stack(configuration, 0)
    return stack_projective.permits(configuration, move)


@step
def apply(configuration: Configuration, move: int) -> None:
    if move == Move.SWAP:
        put_back(configuration, remove(configuration, 1))
        set_scratch(configuration, 0, 0, _returned(configuration) + 1)
    elif move == Move.SHIFT:
        shift(configuration)
        set_scratch(configuration, 0, 0, max(_returned(configuration) - 1, 0))
    else:
        remove(configuration, 1 if move == Move.LEFT else 0)


@step
def _returned(configuration: Configuration) -> int:
    """How many words at the front of the buffer have come back from the stack."""
    return scratch(configuration, 0, 0)


@step
def lookahead(configuration: Configuration, position: int) -> int:
    """The words of the buffer that have never been shifted."""
    return buffer(configuration, _returned(configuration) + position)


@step
def swapped(configuration: Configuration, position: int) -> int:
    """The words of the buffer that came back from the stack."""
    return buffer(configuration, position) if position < _returned(configuration) else NONE


@step
def number_in_order(gold: Tree) -> None:
    """Note each item's turn, which is between the subtrees of its left and its right dependents."""
    item, candidate, turn = ROOT, ROOT, 0
    while turn <= sentence_length(gold):
        if candidate > max(item, outermost(gold, item, True)):
            item, candidate = head_of(gold, item), item + 1
        elif candidate == item:
            set_note(gold, 0, item, turn)
            candidate, turn = candidate + 1, turn + 1
        elif head_of(gold, candidate) == item:
            item = candidate
            if outermost(gold, item, False) != NONE:
                candidate = outermost(gold, item, False)
        else:
            candidate += 1


@step
def oracle(configuration: Configuration, gold: Tree) -> Move:
    return Move.SWAP if is_out_of_order(configuration, gold) else arc_or_shift(configuration, gold)


@step
def is_out_of_order(configuration: Configuration, gold: Tree) -> bool:
    s1, s0 = stack(configuration, 1), stack(configuration, 0)
    return s1 != NONE and note(gold, 0, s1) > note(gold, 0, s0)


@step
def arc_or_shift(configuration: Configuration, gold: Tree) -> Move:
    s1, s0 = stack(configuration, 1), stack(configuration, 0)
    if is_due(configuration, gold, s0, s1):
        return Move.LEFT
    return Move.RIGHT if is_due(configuration, gold, s1, s0) else Move.SHIFT


SYSTEM = stack_projective.SYSTEM.changed(
    name="swap-eager",
    moves=Move,
    projective=False,
    permits=permits,
    apply=apply,
    scratch=1,
    notes=1,
    prepare=number_in_order,
    oracle=oracle,
    fallback=None,
    origins={"s": stack, "n": lookahead, "swapped": swapped, "b": buffer},
    features=stack_projective.SYSTEM.features + "upos(swapped0)",
)
