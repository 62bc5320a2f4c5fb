"""The least loss of the stack-projective system, by the table of Goldberg, Sartorio & Satta (2014).

Its gold arcs are not independent: each of two may be within reach, and not both. What is left of a
parse is one tree, which grows from the top of the stack. At each step it takes in the next item on
its left, from the stack, or the next on its right, from the buffer; and either that item or the
tree's head becomes the dependent.

Most words of the buffer need not be looked at, since they can get their gold head before they meet
the tree. The workspace lists the others, and then holds the table.
"""

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    ROOT,
    Configuration,
    Tree,
    buffer_size,
    head_of,
    sentence_length,
    set_work,
    stack,
    stack_size,
    work,
)

_NEVER = 1 << 20


def workspace(words: int) -> int:
    """A list of the words, and a table of up to as many rows and columns."""
    return (words + 2) * (words + 3)


@step
def least_loss(
    configuration: Configuration, gold: Tree, head: int, taken: int, shifted: int
) -> int:
    """The fewest wrong heads from here on, once the tree has a `head` and has taken in some items.

    `taken` are the top items of the stack. With `shifted` 1, it is the first word of the buffer.
    """
    first = sentence_length(configuration) - buffer_size(configuration) + 1 + shifted
    right = _list_right_items(configuration, gold, first, head, taken)
    left = stack_size(configuration) - taken
    # Candidate heads are numbered: the first one, the right items, and then the left items.
    for j in range(right + 1):
        for candidate in range(1 + right + left):
            set_work(gold, _cell(gold, j, candidate), _NEVER)
    set_work(gold, _cell(gold, 0, 0), 0)

    for i in range(left + 1):
        for j in range(right + 1):
            # Row j has the losses with i - 1 left items, and gets those with i.
            if i:
                item = stack(configuration, taken + i - 1)
                _take_in(configuration, gold, head, taken, right, i, j, j, item, right + i)
            if j:
                _take_in(configuration, gold, head, taken, right, i, j - 1, j, work(gold, j - 1), j)
    return work(gold, _cell(gold, right, right + left if left else 0))


@step
def _take_in(
    configuration: Configuration,
    gold: Tree,
    first_head: int,
    taken: int,
    right: int,
    left: int,
    source: int,
    target: int,
    item: int,
    number: int,
) -> None:
    """From one row of the table to another, or within one. `number` is the item's as a head."""
    as_head = _NEVER
    for candidate in range(1 + right + left):
        loss = work(gold, _cell(gold, source, candidate))
        if loss < _NEVER:
            head = first_head
            if candidate > right:
                head = stack(configuration, taken + candidate - right - 1)
            elif candidate:
                head = work(gold, candidate - 1)
            if head != ROOT:
                as_head = min(as_head, loss + (head_of(gold, head) != item))
            loss = _NEVER if item == ROOT else loss + (head_of(gold, item) != head)
        if source != target:
            loss = min(loss, work(gold, _cell(gold, target, candidate)))
        set_work(gold, _cell(gold, target, candidate), loss)
    cell = _cell(gold, target, number)
    set_work(gold, cell, min(as_head, work(gold, cell)))


@step
def _list_right_items(
    configuration: Configuration, gold: Tree, first: int, head: int, taken: int
) -> int:
    """The words from `first` on whose head lies before it, or that have a descendant on the stack.

    Of the tree, only its `head` counts as on the stack. Gives the number of those words.
    """
    last = sentence_length(configuration)
    for word in range(first, last + 1):
        set_work(gold, word, head_of(gold, word) < first)
    for depth in range(taken - 1, stack_size(configuration)):
        ancestor = head_of(gold, head if depth < taken else stack(configuration, depth))
        while ancestor >= first and not work(gold, ancestor):
            set_work(gold, ancestor, 1)
            ancestor = head_of(gold, ancestor)
    count = 0
    for word in range(first, last + 1):
        if work(gold, word):
            set_work(gold, count, word)
            count += 1
    return count


@step
def _cell(gold: Tree, row: int, candidate: int) -> int:
    return (sentence_length(gold) + 2) * (row + 1) + candidate
