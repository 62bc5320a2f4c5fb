"""Arc-standard (Nivre 2004): bottom-up, with arcs between the stack and the buffer."""

from enum import IntEnum

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NO_ARC,
    ROOT,
    Configuration,
    Tree,
    buffer,
    head_of,
    pop,
    put_back,
    shift,
    stack,
    take,
)
from arcbias.systems.oracles import (
    buffer_is_empty,
    has_last_dependent,
    pass_the_root,
)
from arcbias.systems.system import System


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2


@step
def permits(configuration: Configuration, move: int) -> bool:
    return move != Move.LEFT or stack(configuration, 0) != ROOT


@step
def arc(configuration: Configuration, move: int) -> tuple[int, int]:
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    if move == Move.LEFT:
        return b0, s0
    return (s0, b0) if move == Move.RIGHT else NO_ARC


@step
def apply(configuration: Configuration, move: int) -> None:
    if move == Move.LEFT:
        pop(configuration)
    elif move == Move.RIGHT:
        take(configuration)
        if stack(configuration, 0) != ROOT:
            put_back(configuration, pop(configuration))
    else:
        shift(configuration)
    pass_the_root(configuration)


@step
def oracle(configuration: Configuration, gold: Tree) -> Move:
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    if head_of(gold, s0) == b0:
        return Move.LEFT
    if head_of(gold, b0) == s0 and has_last_dependent(configuration, gold, b0):
        return Move.RIGHT
    return Move.SHIFT


SYSTEM = System(
    "arc-standard",
    moves=Move,
    projective=True,
    start=pass_the_root,
    is_final=buffer_is_empty,
    permits=permits,
    arc=arc,
    apply=apply,
    oracle=oracle,
    roots=("left", "right", "none"),
    features="""
        upos(s1)  upos(s0)  upos(b0)  upos(b1)  upos(b2)  upos(b3)  upos(s0)+upos(b0)
        upos(s1)+upos(s0)+upos(b0)  upos(s0)+upos(b0)+upos(b1)
        upos(b0)+upos(b1)+upos(b2)  upos(b1)+upos(b2)+upos(b3)
        deprel(ldep(s0))  deprel(rdep(s0))  deprel(ldep(b0))  deprel(rdep(b0))
        upos(s0)+deprel(ldep(s0))+deprel(rdep(s0))  upos(b0)+deprel(ldep(b0))+deprel(rdep(b0))
        form(s0)  form(b0)  form(b1)  form(head(s0))
    """,
)
