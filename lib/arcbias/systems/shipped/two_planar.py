"""2-planar (Gómez-Rodríguez & Nivre 2010): the planar system with two stacks, and Switch.

Each stack builds the arcs of one *plane*, and two arcs can cross only if their planes differ. The
oracle leaves an arc's plane open until it, or one that crossings tie it to, is built. Since its
choices thus depend on its earlier ones, it plans them all before the first move.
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
    head_of,
    moves_made,
    note,
    outermost,
    pop,
    push,
    scratch,
    sentence_length,
    set_note,
    set_scratch,
    stack,
    stack_size,
    take,
)
from arcbias.systems.oracles import (
    buffer_is_empty,
)
from arcbias.systems.shipped import planar

_OPEN, _NEITHER = 2, 3
"""Besides the planes 0 and 1."""
_STATE = 2
"""The scratch row after the two stacks, each of which holds its size and then its words."""
_ACTIVE, _HAS_SWITCHED = range(2)
_PLANE, _LOOKED_AT, _IS_BUILT, _PLAN = range(4)
"""Rows of notes. An arc is known by its dependent."""
_MOST_MOVES_PER_WORD = 8


class Move(IntEnum):
    SHIFT = 0
    REDUCE = 1
    LEFT = 2
    RIGHT = 3
    SWITCH = 4


@step
def active(configuration: Configuration, depth: int) -> int:
    return _on_stack(configuration, _active_plane(configuration), depth)


@step
def inactive(configuration: Configuration, depth: int) -> int:
    return _on_stack(configuration, 1 - _active_plane(configuration), depth)


@step
def _active_plane(configuration: Configuration) -> int:
    return scratch(configuration, _STATE, _ACTIVE)


@step
def _on_stack(configuration: Configuration, plane: int, depth: int) -> int:
    words = scratch(configuration, plane, 0)
    if depth < words:
        return scratch(configuration, plane, words - depth)
    return ROOT if depth == words else NONE


@step
def permits(configuration: Configuration, move: int) -> bool:
    if move == Move.SWITCH:
        return not scratch(configuration, _STATE, _HAS_SWITCHED)
    s0, b0 = active(configuration, 0), buffer(configuration, 0)
    return planar.permits_between(configuration, move, s0, b0)


@step
def arc(configuration: Configuration, move: int) -> tuple[int, int]:
    s0, b0 = active(configuration, 0), buffer(configuration, 0)
    if move == Move.LEFT:
        return b0, s0
    return (s0, b0) if move == Move.RIGHT else NO_ARC


@step
def apply(configuration: Configuration, move: int) -> None:
    plane = _active_plane(configuration)
    set_scratch(configuration, _STATE, _HAS_SWITCHED, 1 if move == Move.SWITCH else 0)
    if move == Move.SWITCH:
        set_scratch(configuration, _STATE, _ACTIVE, 1 - plane)
    elif move == Move.REDUCE:
        words = scratch(configuration, plane, 0)
        set_scratch(configuration, plane, words, 0)
        set_scratch(configuration, plane, 0, words - 1)
    elif move == Move.SHIFT:
        word = take(configuration)
        for each in range(2):
            words = scratch(configuration, each, 0) + 1
            set_scratch(configuration, each, 0, words)
            set_scratch(configuration, each, words, word)


@step
def oracle(configuration: Configuration, gold: Tree) -> int:
    cell, row = divmod(moves_made(configuration), _MOST_MOVES_PER_WORD)
    return note(gold, _PLAN + row, cell)


@step
def plan_moves(gold: Tree) -> None:
    """Play the whole derivation on the gold tree's own stacks, and note its moves."""
    for word in range(sentence_length(gold) + 1):
        set_note(gold, _PLANE, word, _OPEN)
    made = 0
    while not buffer_is_empty(gold):
        move = _next_move(gold) + 0
        cell, row = divmod(made, _MOST_MOVES_PER_WORD)
        set_note(gold, _PLAN + row, cell, move)
        apply(gold, move)
        made += 1


@step
def _next_move(gold: Tree) -> Move:
    s0, i0, b0, plane = active(gold, 0), inactive(gold, 0), buffer(gold, 0), _active_plane(gold)
    dependent = _missing_arc(gold, s0, b0)
    if dependent != NONE:
        set_note(gold, _IS_BUILT, dependent, 1)
        _assign(gold, dependent, plane)
        return Move.LEFT if dependent == s0 else Move.RIGHT
    if _missing_arc(gold, i0, b0) != NONE:
        return Move.SWITCH
    if _is_linked_on(gold, plane, b0, s0) or _is_linked_on(gold, _OPEN, b0, s0):
        return Move.REDUCE
    return Move.SWITCH if _is_linked_on(gold, 1 - plane, b0, i0) else Move.SHIFT


@step
def _missing_arc(gold: Tree, first: int, second: int) -> int:
    """The gold arc between two items, if there is one and it is not yet built, or else NONE."""
    if head_of(gold, first) == second and not note(gold, _IS_BUILT, first):
        return first
    if head_of(gold, second) == first and not note(gold, _IS_BUILT, second):
        return second
    return NONE


@step
def _is_linked_on(gold: Tree, plane: int, word: int, before: int) -> bool:
    """Whether a word has a gold arc on a plane to an item before another."""
    if outermost(gold, word, False) != NONE:
        for item in range(outermost(gold, word, False), before):
            if head_of(gold, item) == word and note(gold, _PLANE, item) == plane:
                return True
    return bool(head_of(gold, word) < before and note(gold, _PLANE, word) == plane)


@step
def _assign(gold: Tree, first: int, plane: int) -> None:
    """Put an arc on a plane, those that cross it on the other, and so on, depth first.

    An arc that would need both goes on neither. Which one that is depends on the order, which is
    MaltParser's: in three rounds, the crossing arcs of earlier words with an earlier head, those
    with a later head, and the rest. The path is kept on the ordinary stack, above the root.
    """
    length = sentence_length(gold)
    _visit(gold, first, plane)
    while stack_size(gold) > 1:
        word = stack(gold, 0)
        looked_at = note(gold, _LOOKED_AT, word)
        if looked_at == 3 * length:
            pop(gold)
            continue
        round_, other = looked_at // length, looked_at % length + 1
        set_note(gold, _LOOKED_AT, word, looked_at + 1)
        head, others_head = head_of(gold, word), head_of(gold, other)
        its_round = 1 if others_head > head else 0 if other < word else 2
        if round_ == its_round and _cross(word, head, other, others_head):
            own_plane = (plane + stack_size(gold)) % 2
            if note(gold, _PLANE, other) == own_plane:
                set_note(gold, _PLANE, other, _NEITHER)
            elif note(gold, _PLANE, other) == _OPEN:
                _visit(gold, other, 1 - own_plane)


@step
def _visit(gold: Tree, word: int, plane: int) -> None:
    set_note(gold, _PLANE, word, plane)
    set_note(gold, _LOOKED_AT, word, 0)
    push(gold, word)


@step
def _cross(a: int, b: int, c: int, d: int) -> bool:
    a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
    return a < c < b < d or c < a < d < b


SYSTEM = planar.SYSTEM.changed(
    name="2-planar",
    moves=Move,
    projective=False,
    permits=permits,
    arc=arc,
    apply=apply,
    scratch=3,
    notes=_PLAN + _MOST_MOVES_PER_WORD,
    prepare=plan_moves,
    oracle=oracle,
    origins={"s": active, "b": buffer, "i": inactive},
    features=planar.SYSTEM.features + "  upos(i0)  upos(i1)  upos(i0)+upos(i1)",
)
