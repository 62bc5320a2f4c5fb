"""Planar (Gómez-Rodríguez & Nivre 2010): arc-eager, with an arc and a move of the stack set apart.

No two of its arcs cross. Any word may be reduced, so one can be left under an arc with no head.
"""

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    ROOT,
    Configuration,
    Tree,
    buffer,
    has_head,
    head_of,
    pop,
    shift,
    stack,
    top_of_tree,
)
from arcbias.systems.oracles import buffer_is_empty, is_linked_before
from arcbias.systems.shipped import arc_eager
from arcbias.systems.shipped.arc_eager import Move
from arcbias.systems.system import System


@step
def permits(configuration: Configuration, move: int) -> bool:
    return permits_between(configuration, move, stack(configuration, 0), buffer(configuration, 0))


@step
def permits_between(configuration: Configuration, move: int, s0: int, b0: int) -> bool:
    if move == Move.LEFT or move == Move.RIGHT:
        dependent = s0 if move == Move.LEFT else b0
        if dependent == ROOT or has_head(configuration, dependent):
            return False
        return top_of_tree(configuration, s0) != top_of_tree(configuration, b0)
    return move == Move.SHIFT or s0 != ROOT


@step
def apply(configuration: Configuration, move: int) -> None:
    if move == Move.REDUCE:
        pop(configuration)
    elif move == Move.SHIFT:
        shift(configuration)


@step
def oracle(configuration: Configuration, gold: Tree) -> Move:
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    if head_of(gold, s0) == b0 and not has_head(configuration, s0):
        return Move.LEFT
    if head_of(gold, b0) == s0 and not has_head(configuration, b0):
        return Move.RIGHT
    return Move.REDUCE if is_linked_before(gold, b0, s0) else Move.SHIFT


SYSTEM = System(
    "planar",
    moves=Move,
    projective=True,
    is_final=buffer_is_empty,
    permits=permits,
    arc=arc_eager.arc,
    apply=apply,
    oracle=oracle,
    features=arc_eager.SYSTEM.features + "upos(head(b0))  arc(s0,b0)",
)
