"""Arc-hybrid (Kuhlmann, Gómez-Rodríguez & Satta 2011): the top of the stack takes its head from the
front of the buffer, as in arc-eager, or from the item below it, as in stack-projective.

With the root on the right, as in UUParser, that root is never shifted, and the parse ends when it
alone is left.
"""

from enum import IntEnum

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NO_ARC,
    NONE,
    ROOT,
    Configuration,
    Tree,
    buffer,
    buffer_size,
    head_of,
    pop,
    root_is_left,
    root_is_right,
    shift,
    stack,
    stack_size,
)
from arcbias.systems.oracles import (
    OUTSIDE_CLASS,
    buffer_is_empty,
    can_head_from_stack,
    dependents_in_buffer,
    dependents_on_stack,
    is_due,
)
from arcbias.systems.system import System


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2


@step
def is_final(configuration: Configuration) -> bool:
    return stack_size(configuration) == 1 and not _can_shift(configuration)


@step
def _can_shift(configuration: Configuration) -> bool:
    return buffer_size(configuration) > (1 if root_is_right(configuration) else 0)


@step
def permits(configuration: Configuration, move: int) -> bool:
    if move == Move.LEFT:
        return stack(configuration, 0) != ROOT and not buffer_is_empty(configuration)
    if move == Move.RIGHT:
        s1 = stack(configuration, 1)
        return s1 > ROOT or (s1 == ROOT and root_is_left(configuration))
    return _can_shift(configuration)


@step
def arc(configuration: Configuration, move: int) -> tuple[int, int]:
    if move == Move.LEFT:
        return buffer(configuration, 0), stack(configuration, 0)
    return (stack(configuration, 1), stack(configuration, 0)) if move == Move.RIGHT else NO_ARC


@step
def apply(configuration: Configuration, move: int) -> None:
    if move == Move.SHIFT:
        shift(configuration)
    else:
        pop(configuration)


@step
def oracle(configuration: Configuration, gold: Tree) -> int:
    s0 = stack(configuration, 0)
    if is_due(configuration, gold, buffer(configuration, 0), s0):
        return Move.LEFT
    if is_due(configuration, gold, stack(configuration, 1), s0):
        return Move.RIGHT
    return Move.SHIFT if _can_shift(configuration) else OUTSIDE_CLASS


@step
def cost(configuration: Configuration, gold: Tree, move: int) -> int:
    """The gold arcs that a move puts out of reach (Goldberg & Nivre 2013)."""
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    if move == Move.SHIFT:
        head = head_of(gold, b0)
        loses_head = head != s0 and can_head_from_stack(configuration, head)
        return dependents_on_stack(configuration, gold, b0) + loses_head
    head = head_of(gold, s0)
    if move == Move.LEFT:
        is_below = head == stack(configuration, 1) and can_head_from_stack(configuration, head)
        loses_head = is_below or head > b0
    else:
        loses_head = b0 != NONE and head >= b0
    return dependents_in_buffer(configuration, gold, s0) + loses_head


SYSTEM = System(
    "arc-hybrid",
    moves=Move,
    projective=True,
    is_final=is_final,
    permits=permits,
    arc=arc,
    apply=apply,
    oracle=oracle,
    cost=cost,
    roots=("left", "right"),
)
