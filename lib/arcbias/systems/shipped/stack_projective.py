"""Stack-projective (Nivre 2009): bottom-up, with arcs between the top two stack items."""

from enum import IntEnum

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NO_ARC,
    NONE,
    ROOT,
    Configuration,
    Tree,
    buffer,
    head_of,
    pop,
    remove,
    shift,
    stack,
)
from arcbias.systems.oracles import (
    OUTSIDE_CLASS,
    buffer_is_empty,
    has_last_dependent,
    only_root_remains,
)
from arcbias.systems.shipped.stack_loss import least_loss, workspace
from arcbias.systems.system import System


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2


@step
def permits(configuration: Configuration, move: int) -> bool:
    if move == Move.LEFT:
        return stack(configuration, 1) > ROOT
    if move == Move.RIGHT:
        return stack(configuration, 1) != NONE
    return not buffer_is_empty(configuration)


@step
def arc(configuration: Configuration, move: int) -> tuple[int, int]:
    s1, s0 = stack(configuration, 1), stack(configuration, 0)
    if move == Move.LEFT:
        return s0, s1
    return (s1, s0) if move == Move.RIGHT else NO_ARC


@step
def apply(configuration: Configuration, move: int) -> None:
    if move == Move.LEFT:
        remove(configuration, 1)
    elif move == Move.RIGHT or buffer_is_empty(configuration):
        # As the fallback, Shift is made with an empty buffer. In MaltParser it then pops the stack.
        pop(configuration)
    else:
        shift(configuration)


@step
def oracle(configuration: Configuration, gold: Tree) -> int:
    s1, s0 = stack(configuration, 1), stack(configuration, 0)
    if s1 != NONE and head_of(gold, s1) == s0:
        return Move.LEFT
    if s1 != NONE and head_of(gold, s0) == s1 and has_last_dependent(configuration, gold, s0):
        return Move.RIGHT
    return OUTSIDE_CLASS if buffer_is_empty(configuration) else Move.SHIFT


@step
def cost(configuration: Configuration, gold: Tree, move: int) -> int:
    before = least_loss(configuration, gold, stack(configuration, 0), 1, 0)
    if move == Move.SHIFT:
        return least_loss(configuration, gold, buffer(configuration, 0), 0, 1) - before
    head, dependent = arc(configuration, move)
    return (head_of(gold, dependent) != head) + least_loss(configuration, gold, head, 2, 0) - before


SYSTEM = System(
    "stack-projective",
    moves=Move,
    projective=True,
    is_final=only_root_remains,
    permits=permits,
    arc=arc,
    apply=apply,
    oracle=oracle,
    cost=cost,
    workspace=workspace,
    fallback=Move.SHIFT,
    origins={"s": stack, "n": buffer},
    targets=("s1", "s0"),
    features="""
        upos(s2)  upos(s1)  upos(s0)  upos(n0)  upos(n1)  upos(n2)  upos(s1)+upos(s0)
        upos(s2)+upos(s1)+upos(s0)  upos(s1)+upos(s0)+upos(n0)
        upos(s0)+upos(n0)+upos(n1)  upos(n0)+upos(n1)+upos(n2)
        deprel(ldep(s0))  deprel(rdep(s0))  deprel(ldep(s1))  deprel(rdep(s1))
        upos(s0)+deprel(ldep(s0))+deprel(rdep(s0))  upos(s1)+deprel(ldep(s1))+deprel(rdep(s1))
        form(s0)  form(s1)  form(n0)
    """,
)
