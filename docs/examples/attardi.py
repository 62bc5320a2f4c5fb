"""Attardi's system of degree 2, as in Cohen, Gómez-Rodríguez & Satta (2011).

It is stack-projective with two more moves. They join the top of the stack, s0, to the third item,
s2, and leave s1 where it is, so arcs can cross.
"""

from enum import IntEnum

from arcbias.systems import (
    NO_ARC,
    NONE,
    OUTSIDE_CLASS,
    ROOT,
    Configuration,
    System,
    Tree,
    buffer_is_empty,
    is_due,
    only_root_remains,
    remove,
    shift,
    stack,
    step,
)


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2
    LEFT_2 = 3
    RIGHT_2 = 4


@step
def reach(move: int) -> int:
    """How deep in the stack lies the item that an arc joins to s0."""
    return 2 if move == Move.LEFT_2 or move == Move.RIGHT_2 else 1


@step
def is_leftward(move: int) -> bool:
    return move == Move.LEFT or move == Move.LEFT_2


@step
def permits(configuration: Configuration, move: int) -> bool:
    if move == Move.SHIFT:
        return not buffer_is_empty(configuration)
    other = stack(configuration, reach(move))
    return other > ROOT if is_leftward(move) else other != NONE


@step
def arc(configuration: Configuration, move: int) -> tuple[int, int]:
    """The head and the dependent."""
    if move == Move.SHIFT:
        return NO_ARC
    s0, other = stack(configuration, 0), stack(configuration, reach(move))
    return (s0, other) if is_leftward(move) else (other, s0)


@step
def apply(configuration: Configuration, move: int) -> None:
    """arcbias has added the arc, so all that is left is to take its dependent off the stack."""
    if move == Move.SHIFT:
        shift(configuration)
    else:
        remove(configuration, reach(move) if is_leftward(move) else 0)


@step
def oracle(configuration: Configuration, gold: Tree) -> int:
    """Build a gold arc once its dependent has all its own dependents, and otherwise shift."""
    s0, s1, s2 = stack(configuration, 0), stack(configuration, 1), stack(configuration, 2)
    if is_due(configuration, gold, s0, s1):
        return Move.LEFT
    if is_due(configuration, gold, s1, s0):
        return Move.RIGHT
    if is_due(configuration, gold, s0, s2):
        return Move.LEFT_2
    if is_due(configuration, gold, s2, s0):
        return Move.RIGHT_2
    return OUTSIDE_CLASS if buffer_is_empty(configuration) else Move.SHIFT


SYSTEM = System(
    "attardi",
    moves=Move,
    projective=False,
    is_final=only_root_remains,
    permits=permits,
    arc=arc,
    apply=apply,
    oracle=oracle,
)
