"""The configuration that every system works on: a stack, a buffer, and the arcs built so far.

An *item* is a word's position, from 1, or ROOT. A configuration is one flat row of integers, so a
copy of the row is a copy of all of it. A gold tree is a row of the same kind, and the functions
that ask about arcs take either.

The row starts with a header. Then come a record for NONE and for each item, and then the system's
scratch rows and notes. A gold tree may end with a workspace. A record holds an item plus one, so
that a row of zeros has no arcs.
"""

import numpy as np

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers, step

ROOT = 0
"""The item that stands before the first word, and heads the tree. Words count from 1."""
NONE = -1
"""What stands for an item or a label that is not there."""
NO_ARC = (NONE, NONE)
"""What a system's `arc` gives for a move that builds none."""

Configuration = Integers
"""The state of a parse: a stack, a buffer, and the arcs so far. Steps reach it by the functions."""
Tree = Integers
"""A gold tree. A function that takes one also takes a configuration, for its arcs so far."""

ROOT_POSITIONS = ("left", "none", "right")
_ON_THE_LEFT, _ON_THE_RIGHT = ROOT_POSITIONS.index("left"), ROOT_POSITIONS.index("right")

_ROOT_POSITION, _OPTIONS, _SCRATCH_ROWS, _ROWS, _WORKSPACE = range(5)
_LENGTH, _STACK_SIZE, _BUFFER_SIZE, _MOVES_MADE, _HEADER = range(5, 10)
_STACK, _BUFFER, _HEAD, _LABEL, _ANCESTOR = range(5)
# Each of these fields is for the left side of a head, and the next one for its right side.
_OUTERMOST, _NEXT_OUTERMOST, _VALENCY, _LABEL_SET, _RECORD = range(5, 14, 2)
_LABELS_IN_A_SET = 31


def new_row(
    longest: int, root: str, options: int, scratch_rows: int, note_rows: int, workspace: int = 0
) -> Integers:
    """Room for a sentence of up to `longest` words. `options` has a bit for each that is on."""
    rows = scratch_rows + note_rows
    row = np.zeros(_HEADER + (longest + 2) * (_RECORD + rows) + workspace, np.int32)
    row[:_LENGTH] = ROOT_POSITIONS.index(root), options, scratch_rows, rows, workspace
    return row


@step
def reset(configuration: Configuration, length: int) -> None:
    """Put the root on the stack and all words in the buffer, and clear everything else."""
    used = configuration[_LENGTH : _HEADER + (length + 2) * (_RECORD + configuration[_ROWS])]
    for cell in range(len(used)):
        used[cell] = 0
    configuration[_LENGTH] = configuration[_BUFFER_SIZE] = length
    configuration[_STACK_SIZE] = 1
    for place in range(length):
        _set(configuration, place, _BUFFER, length - place)


@step
def load_tree(gold: Tree, heads: Integers, labels: Integers) -> None:
    """Make a row the gold tree of one sentence."""
    reset(gold, len(heads))
    for word in range(len(heads)):
        attach(gold, _number(heads, word), word + 1, _number(labels, word))


@step
def sentence_length(configuration: Configuration) -> int:
    """The number of words. With the root on the right, the last one is a dummy for it."""
    return _number(configuration, _LENGTH)


@step
def root_is_left(configuration: Configuration) -> bool:
    """Whether ROOT may head a word, as it may under the default setting `root = "left"`."""
    return _number(configuration, _ROOT_POSITION) == _ON_THE_LEFT


@step
def root_is_right(configuration: Configuration) -> bool:
    """Whether the last word stands for the root. No move that gives it a head is then offered."""
    return _number(configuration, _ROOT_POSITION) == _ON_THE_RIGHT


@step
def is_on(configuration: Configuration, option: int) -> bool:
    """Whether the user has turned on one of the system's `options`."""
    return _number(configuration, _OPTIONS) >> (option + 0) & 1 == 1


@step
def stack(configuration: Configuration, depth: int) -> int:
    """The item at a depth of the stack, whose top is at 0. NONE if the stack is not that deep."""
    place = stack_size(configuration) - 1 - depth
    return _get(configuration, place, _STACK) if place >= 0 else NONE


@step
def buffer(configuration: Configuration, position: int) -> int:
    """The item at a position of the buffer, whose front is at 0. NONE if it is not that long."""
    place = buffer_size(configuration) - 1 - position
    return _get(configuration, place, _BUFFER) if place >= 0 else NONE


@step
def stack_size(configuration: Configuration) -> int:
    """The number of items on the stack, ROOT included."""
    return _number(configuration, _STACK_SIZE)


@step
def buffer_size(configuration: Configuration) -> int:
    """The number of words in the buffer."""
    return _number(configuration, _BUFFER_SIZE)


@step
def push(configuration: Configuration, item: int) -> None:
    """Put an item on top of the stack."""
    if stack_size(configuration) > sentence_length(configuration):
        raise ArcbiasError("the stack would hold more items than the sentence has")
    _set(configuration, stack_size(configuration), _STACK, item)
    configuration[_STACK_SIZE] += 1


@step
def pop(configuration: Configuration) -> int:
    """Take the top item off the stack, and give it."""
    if stack_size(configuration) == 0:
        raise ArcbiasError("an item is taken from an empty stack")
    configuration[_STACK_SIZE] -= 1
    return _get(configuration, stack_size(configuration), _STACK)


@step
def remove(configuration: Configuration, depth: int) -> int:
    """Take the item at a depth out of the stack, and give it. Those above it stay in order."""
    item, size = stack(configuration, depth), stack_size(configuration)
    if depth >= size:
        raise ArcbiasError("an item is taken from below the bottom of the stack")
    for place in range(size - depth, size):
        _set(configuration, place - 1, _STACK, _get(configuration, place, _STACK))
    configuration[_STACK_SIZE] -= 1
    return item


@step
def take(configuration: Configuration) -> int:
    """Take the front word out of the buffer, and give it."""
    if buffer_size(configuration) == 0:
        raise ArcbiasError("a word is taken from an empty buffer")
    configuration[_BUFFER_SIZE] -= 1
    return _get(configuration, buffer_size(configuration), _BUFFER)


@step
def put_back(configuration: Configuration, item: int) -> None:
    """Make an item the front of the buffer."""
    if buffer_size(configuration) > sentence_length(configuration):
        raise ArcbiasError("the buffer would hold more items than the sentence has")
    _set(configuration, buffer_size(configuration), _BUFFER, item)
    configuration[_BUFFER_SIZE] += 1


@step
def shift(configuration: Configuration) -> None:
    """Move the front of the buffer to the top of the stack."""
    push(configuration, take(configuration))


@step
def scratch(configuration: Configuration, row: int, cell: int) -> int:
    """A number in one of the rows that the system asked for with `scratch`.

    Rows and cells count from 0. A row has two cells more than the sentence has words, and they
    start as zeros.
    """
    return _number(configuration, _place(configuration, row, cell))


@step
def set_scratch(configuration: Configuration, row: int, cell: int, value: int) -> None:
    """Change a number in a scratch row. Only `start` and `apply` may."""
    configuration[_place(configuration, row, cell)] = value


@step
def note(gold: Tree, row: int, cell: int) -> int:
    """A number in one of the rows that the system asked for with `notes`."""
    return scratch(gold, _number(gold, _SCRATCH_ROWS) + row, cell)


@step
def set_note(gold: Tree, row: int, cell: int, value: int) -> None:
    """Change a number in a row of notes. Only `prepare` may."""
    set_scratch(gold, _number(gold, _SCRATCH_ROWS) + row, cell, value)


@step
def work(gold: Tree, cell: int) -> int:
    """A number in the `workspace` of a system's cost. A cell holds anything until it is set."""
    return _number(gold, _in_workspace(gold, cell))


@step
def set_work(gold: Tree, cell: int, value: int) -> None:
    """Change a number in the workspace. Only `cost` may."""
    gold[_in_workspace(gold, cell)] = value


@step
def _in_workspace(gold: Tree, cell: int) -> int:
    if not 0 <= cell < _number(gold, _WORKSPACE):
        raise ArcbiasError("the system's cost uses more workspace than it has asked for")
    return len(gold) - 1 - cell


@step
def copy_row(source: Configuration, target: Configuration) -> None:
    """Make one configuration the same as another."""
    for cell in range(_HEADER + (sentence_length(source) + 2) * (_RECORD + source[_ROWS])):
        target[np.uint32(cell)] = source[np.uint32(cell)]


@step
def _place(tree: Tree, row: int, cell: int) -> int:
    cells = sentence_length(tree) + 2
    if not (0 <= cell < cells and 0 <= row < _number(tree, _ROWS)):
        raise ArcbiasError("the system uses a scratch cell or a note that it has not asked for")
    return _HEADER + cells * (_RECORD + row) + cell


@step
def head_of(tree: Tree, item: int) -> int:
    """An item's head, or NONE if it has none."""
    return _get(tree, item, _HEAD) - 1


@step
def has_head(tree: Tree, item: int) -> bool:
    """Whether an item has a head."""
    return head_of(tree, item) != NONE


@step
def label_of(tree: Tree, item: int) -> int:
    """The number of the label on the arc to an item, or NONE."""
    return _get(tree, item, _LABEL) - 1


@step
def outermost(tree: Tree, head: int, on_right: bool) -> int:
    """An item's farthest dependent on one side, or NONE."""
    return _get(tree, head, _OUTERMOST + on_right) - 1


@step
def next_outermost(tree: Tree, head: int, on_right: bool) -> int:
    """An item's second farthest dependent on one side, or NONE."""
    return _get(tree, head, _NEXT_OUTERMOST + on_right) - 1


@step
def valency(tree: Tree, head: int, on_right: bool) -> int:
    """The number of an item's dependents on one side."""
    return _get(tree, head, _VALENCY + on_right)


@step
def label_set(tree: Tree, head: int, on_right: bool) -> int:
    """The labels of an item's dependents on one side, as bits. Labels 31 apart share a bit."""
    return _get(tree, head, _LABEL_SET + on_right)


@step
def top_of_tree(tree: Tree, item: int) -> int:
    """The item with no head that this one descends from. Two items that share it are connected."""
    while _get(tree, item, _ANCESTOR):
        above = _get(tree, item, _ANCESTOR) - 1
        # Later calls get there in half the time.
        if _get(tree, above, _ANCESTOR):
            _set(tree, item, _ANCESTOR, _get(tree, above, _ANCESTOR))
        item = _get(tree, item, _ANCESTOR) - 1
    return item


@step
def attach(tree: Tree, head: int, dependent: int, label: int) -> None:
    """Add an arc. A system only names its arcs, and arcbias adds them."""
    _set(tree, dependent, _HEAD, head + 1)
    _set(tree, dependent, _ANCESTOR, head + 1)
    side = dependent > head
    _set(tree, dependent, _LABEL, label + 1)
    _set(tree, head, _VALENCY + side, valency(tree, head, side) + 1)
    if label != NONE:
        labels = label_set(tree, head, side) | 1 << label % _LABELS_IN_A_SET
        _set(tree, head, _LABEL_SET + side, labels)
    first, second = outermost(tree, head, side), next_outermost(tree, head, side)
    if first == NONE or (dependent > first) == side:
        _set(tree, head, _OUTERMOST + side, dependent + 1)
        _set(tree, head, _NEXT_OUTERMOST + side, first + 1)
    elif second == NONE or (dependent > second) == side:
        _set(tree, head, _NEXT_OUTERMOST + side, dependent + 1)


@step
def moves_made(configuration: Configuration) -> int:
    """The number of moves that have led to a configuration."""
    return _number(configuration, _MOVES_MADE)


@step
def count_move(configuration: Configuration) -> None:
    """Note that a move was made. No sound system comes near the limit."""
    configuration[_MOVES_MADE] += 1
    if moves_made(configuration) > 10 * (sentence_length(configuration) + 2) ** 2:
        raise ArcbiasError("the moves of the transition system never end")


def essence(row: Integers) -> tuple[object, ...]:
    """All that a row says, apart from its labels and the way in which it was reached."""
    end = _HEADER + (sentence_length(row) + 2) * _RECORD
    records = row[_HEADER:end].reshape(-1, _RECORD)[1:]
    others = row[end : len(row) - row[_WORKSPACE]]
    lists = (records[: row[_STACK_SIZE], _STACK], records[: row[_BUFFER_SIZE], _BUFFER])
    return tuple(part.tobytes() for part in (*lists, records[:, _HEAD], others))


@step
def _number(row: Integers, cell: int) -> int:
    return np.int64(row[np.uint32(cell)])  # type: ignore[return-value]


@step
def _get(row: Integers, item: int, field: int) -> int:
    # An unsigned index spares Numba the test for one that counts from the end.
    return np.int64(row[np.uint32(_HEADER + (item + 1) * _RECORD + field)])  # type: ignore[return-value]


@step
def _set(row: Integers, item: int, field: int, value: int) -> None:
    row[np.uint32(_HEADER + (item + 1) * _RECORD + field)] = value
