"""Arc-eager (Nivre 2003): a right dependent is attached as soon as it is seen."""

from enum import IntEnum

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NO_ARC,
    ROOT,
    Configuration,
    Tree,
    buffer,
    has_head,
    head_of,
    is_on,
    pop,
    shift,
    stack,
)
from arcbias.systems.oracles import (
    buffer_is_empty,
    can_head_from_stack,
    dependents_in_buffer,
    dependents_on_stack,
    is_linked_before,
    pass_the_root,
)
from arcbias.systems.system import System


class Move(IntEnum):
    SHIFT = 0
    REDUCE = 1
    LEFT = 2
    RIGHT = 3


class Option(IntEnum):
    ALLOW_REDUCE = 0


@step
def permits(configuration: Configuration, move: int) -> bool:
    s0 = stack(configuration, 0)
    if move == Move.LEFT:
        return s0 != ROOT and not has_head(configuration, s0)
    if move == Move.REDUCE:
        may_go = has_head(configuration, s0) or is_on(configuration, Option.ALLOW_REDUCE)
        return s0 != ROOT and may_go
    return True


@step
def arc(configuration: Configuration, move: int) -> tuple[int, int]:
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    if move == Move.LEFT:
        return b0, s0
    return (s0, b0) if move == Move.RIGHT else NO_ARC


@step
def apply(configuration: Configuration, move: int) -> None:
    if move == Move.LEFT or move == Move.REDUCE:
        pop(configuration)
        pass_the_root(configuration)
    else:
        shift(configuration)


@step
def oracle(configuration: Configuration, gold: Tree) -> Move:
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    if head_of(gold, s0) == b0:
        return Move.LEFT
    if head_of(gold, b0) == s0:
        return Move.RIGHT
    if permits(configuration, Move.REDUCE) and is_linked_before(gold, b0, s0):
        return Move.REDUCE
    return Move.SHIFT


@step
def cost(configuration: Configuration, gold: Tree, move: int) -> int:
    """The gold arcs that a move puts out of reach (Goldberg & Nivre 2012)."""
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    if move == Move.LEFT or move == Move.REDUCE:
        nearest_lost = b0 + 1 if move == Move.LEFT else b0
        loses_head = not has_head(configuration, s0) and head_of(gold, s0) >= nearest_lost
        return dependents_in_buffer(configuration, gold, s0) + loses_head
    head = head_of(gold, b0)
    loses_head = can_head_from_stack(configuration, head)
    if move == Move.RIGHT:
        loses_head = head != s0 and (loses_head or head > b0)
    return dependents_on_stack(configuration, gold, b0) + loses_head


SYSTEM = System(
    "arc-eager",
    moves=Move,
    projective=True,
    start=pass_the_root,
    is_final=buffer_is_empty,
    permits=permits,
    arc=arc,
    apply=apply,
    oracle=oracle,
    cost=cost,
    options=Option,
    roots=("left", "right", "none"),
    features="""
        upos(s1)  upos(s0)  upos(b0)  upos(b1)  upos(b2)  upos(b3)  upos(s0)+upos(b0)
        upos(s1)+upos(s0)+upos(b0)  upos(s0)+upos(b0)+upos(b1)
        upos(b0)+upos(b1)+upos(b2)  upos(b1)+upos(b2)+upos(b3)
        deprel(s0)  deprel(ldep(s0))  deprel(rdep(s0))  deprel(ldep(b0))
        upos(s0)+deprel(ldep(s0))+deprel(rdep(s0))  upos(s0)+deprel(s0)  upos(b0)+deprel(ldep(b0))
        form(s0)  form(b0)  form(b1)  form(head(s0))
    """,
)
