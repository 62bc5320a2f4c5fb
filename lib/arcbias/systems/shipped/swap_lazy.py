"""Swap with the lazy oracle (Nivre, Kuhlmann & Hall 2009), which moves whole phrases.

A *component* is a subtree that gets built when no Swap is made. The oracle puts a Swap off while s0
and b0 are in the same one.
"""

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NONE,
    Configuration,
    Tree,
    buffer,
    head_of,
    note,
    remove,
    sentence_length,
    set_note,
    shift,
    stack,
    stack_size,
    valency,
)
from arcbias.systems.oracles import buffer_is_empty
from arcbias.systems.shipped import swap_eager
from arcbias.systems.shipped.swap_eager import Move

_COMPONENT, _MISSING = 1, 2
"""Rows of notes: the head of each item's component, and the dependents that it still lacks."""


@step
def find_components(gold: Tree) -> None:
    swap_eager.number_in_order(gold)
    for word in range(1, sentence_length(gold) + 1):
        set_note(gold, _COMPONENT, word, word)
        set_note(gold, _MISSING, word, valency(gold, word, False) + valency(gold, word, True))
    while not buffer_is_empty(gold):
        shift(gold)
        while stack_size(gold) > 1:
            s1, s0 = stack(gold, 1), stack(gold, 0)
            dependent, other = (s1, s0) if head_of(gold, s1) == s0 else (s0, s1)
            if head_of(gold, dependent) != other or note(gold, _MISSING, dependent):
                break
            remove(gold, 1 if dependent == s1 else 0)
            set_note(gold, _COMPONENT, dependent, other)
            set_note(gold, _MISSING, other, note(gold, _MISSING, other) - 1)
    for word in range(1, sentence_length(gold) + 1):
        top = note(gold, _COMPONENT, word)
        while note(gold, _COMPONENT, top) != top:
            top = note(gold, _COMPONENT, top)
        set_note(gold, _COMPONENT, word, top)


@step
def oracle(configuration: Configuration, gold: Tree) -> Move:
    s0, b0 = stack(configuration, 0), buffer(configuration, 0)
    can_wait = b0 != NONE and note(gold, _COMPONENT, b0) == note(gold, _COMPONENT, s0)
    if swap_eager.is_out_of_order(configuration, gold) and not can_wait:
        return Move.SWAP
    return swap_eager.arc_or_shift(configuration, gold)


SYSTEM = swap_eager.SYSTEM.changed(
    name="swap-lazy", notes=3, prepare=find_components, oracle=oracle
)
