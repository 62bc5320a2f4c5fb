"""Covington (2001), projective: each word is compared with items to its left.

The right word is the front of the buffer, and a scratch cell holds the left item. The stack is not
used.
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
    has_head,
    head_of,
    is_on,
    root_is_left,
    scratch,
    set_scratch,
    take,
    top_of_tree,
)
from arcbias.systems.oracles import (
    buffer_is_empty,
    is_linked_before,
)
from arcbias.systems.system import System


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2
    NO_ARC = 3


class Option(IntEnum):
    ALLOW_SHIFT = 0


@step
def left_item(configuration: Configuration, position: int) -> int:
    """The left item at position 0, and then the items before it."""
    return max(scratch(configuration, 0, 0) - position, NONE)


@step
def compare_with(configuration: Configuration, left: int) -> None:
    """Make `left` the left item. Given NONE, advance: the right word becomes the left item."""
    if left == NONE or (left == ROOT and not root_is_left(configuration)):
        left = take(configuration)
    set_scratch(configuration, 0, 0, left)


@step
def start(configuration: Configuration) -> None:
    compare_with(configuration, ROOT)


@step
def permits(configuration: Configuration, move: int) -> bool:
    if move == Move.LEFT:
        left = left_item(configuration, 0)
        return left != ROOT and not has_head(configuration, left)
    if move == Move.RIGHT:
        return not has_head(configuration, buffer(configuration, 0))
    return move == Move.NO_ARC or is_on(configuration, Option.ALLOW_SHIFT)


@step
def arc(configuration: Configuration, move: int) -> tuple[int, int]:
    left, right = left_item(configuration, 0), buffer(configuration, 0)
    if move == Move.LEFT:
        return right, left
    return (left, right) if move == Move.RIGHT else NO_ARC


@step
def apply(configuration: Configuration, move: int) -> None:
    left, right = left_item(configuration, 0), buffer(configuration, 0)
    if move == Move.LEFT:
        while left >= ROOT and top_of_tree(configuration, left) == right:
            left -= 1
    else:
        left = head_of(configuration, left) if move == Move.NO_ARC else NONE
    compare_with(configuration, left)


@step
def oracle(configuration: Configuration, gold: Tree) -> Move:
    left, right = left_item(configuration, 0), buffer(configuration, 0)
    if head_of(gold, left) == right:
        return Move.LEFT
    if head_of(gold, right) == left:
        return Move.RIGHT
    if is_on(configuration, Option.ALLOW_SHIFT) and not is_linked_before(gold, right, left):
        return Move.SHIFT
    return Move.NO_ARC


@step
def left_context(configuration: Configuration, position: int) -> int:
    """From the left, the words between the two whose head is not in that stretch."""
    return _context(configuration, position, 1)


@step
def right_context(configuration: Configuration, position: int) -> int:
    """The same words, from the right."""
    return _context(configuration, position, -1)


@step
def _context(configuration: Configuration, position: int, direction: int) -> int:
    left, right = left_item(configuration, 0), buffer(configuration, 0)
    word = (left if direction > 0 else right) + direction
    while left < word < right:
        if not left <= head_of(configuration, word) <= right:
            if position == 0:
                return word
            position -= 1
        word += direction
    return NONE


SYSTEM = System(
    "covington",
    moves=Move,
    projective=True,
    start=start,
    is_final=buffer_is_empty,
    permits=permits,
    arc=arc,
    apply=apply,
    oracle=oracle,
    options=Option,
    roots=("left", "right", "none"),
    scratch=1,
    origins={"l": left_item, "r": buffer, "lc": left_context, "rc": right_context},
    targets=("l0", "r0"),
    features="""
        upos(l1)  upos(l0)  upos(r0)  upos(r1)  upos(r2)  upos(r3)  upos(l0)+upos(r0)
        upos(l1)+upos(l0)+upos(r0)  upos(l0)+upos(r0)+upos(r1)
        upos(r0)+upos(r1)+upos(r2)  upos(r1)+upos(r2)+upos(r3)
        deprel(l0)  deprel(ldep(l0))  deprel(rdep(l0))  deprel(ldep(r0))
        upos(l0)+deprel(ldep(l0))+deprel(rdep(l0))  upos(l0)+deprel(l0)  upos(r0)+deprel(ldep(r0))
        form(l0)  form(r0)  form(r1)  form(head(l0))
    """,
)
