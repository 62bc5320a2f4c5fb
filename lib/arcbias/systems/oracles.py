"""Questions that several systems ask: of a configuration, and of the gold tree beside it."""

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    Tree,
    buffer,
    buffer_size,
    has_head,
    head_of,
    outermost,
    root_is_left,
    shift,
    stack,
    stack_size,
    valency,
)

OUTSIDE_CLASS = NONE
"""What an oracle gives in place of a move, once it sees that no moves can build the tree."""


@step
def buffer_is_empty(configuration: Configuration) -> bool:
    """Whether every word has been read. Arc-eager ends there."""
    return buffer_size(configuration) == 0


@step
def only_root_remains(configuration: Configuration) -> bool:
    """Whether the buffer is empty and the stack has one item. Bottom-up systems end there."""
    return buffer_is_empty(configuration) and stack_size(configuration) == 1


@step
def pass_the_root(configuration: Configuration) -> None:
    """Shift if ROOT is on top of the stack and may head no word, since no other move is left."""
    if not root_is_left(configuration) and stack(configuration, 0) == ROOT:  # noqa: SIM102
        if not buffer_is_empty(configuration):
            shift(configuration)


@step
def is_due(configuration: Configuration, gold: Tree, head: int, dependent: int) -> bool:
    """Whether an arc is in the gold tree, and its dependent already has all its own dependents.

    Either item may be NONE, and then it is not.
    """
    return (
        head != NONE
        and head_of(gold, dependent) == head
        and valency(configuration, dependent, False) == valency(gold, dependent, False)
        and valency(configuration, dependent, True) == valency(gold, dependent, True)
    )


@step
def has_last_dependent(configuration: Configuration, gold: Tree, word: int) -> bool:
    """Whether a word has its farthest gold dependent on the right, or should have none there."""
    return outermost(configuration, word, True) == outermost(gold, word, True)


@step
def is_linked_before(gold: Tree, word: int, item: int) -> bool:
    """Whether a word's gold head, or one of its gold dependents, stands to the left of an item.

    ROOT counts as a head only where it may take dependents. Arc-eager's oracle reduces on this.
    """
    head = head_of(gold, word)
    has_head_there = head < item and (head != ROOT or root_is_left(gold))
    return has_head_there or NONE < outermost(gold, word, False) < item


@step
def dependents_in_buffer(configuration: Configuration, gold: Tree, item: int) -> int:
    """The number of an item's gold dependents there. The buffer must be the end of the sentence."""
    count = 0
    if not buffer_is_empty(configuration):
        for word in range(buffer(configuration, 0), outermost(gold, item, True) + 1):
            count += head_of(gold, word) == item
    return count


@step
def dependents_on_stack(configuration: Configuration, gold: Tree, item: int) -> int:
    """The number of an item's gold dependents that are on the stack and have no head yet."""
    count = 0
    for depth in range(stack_size(configuration)):
        word = stack(configuration, depth)
        count += head_of(gold, word) == item and not has_head(configuration, word)
    return count


@step
def can_head_from_stack(configuration: Configuration, item: int) -> bool:
    """Whether an item is on the stack. ROOT counts only where it may take dependents."""
    if item == ROOT:
        return root_is_left(configuration)
    for depth in range(stack_size(configuration)):  # noqa: SIM110
        if stack(configuration, depth) == item:
            return True
    return False
