"""Make trees projective for a parser to learn, and undo that in its output.

This is pseudo-projective parsing (Nivre & Nilsson 2005), with the treatment of covered roots, and
it breaks ties as MaltParser does. What must be undone is marked in the bits above a word's label.
"""

from typing import Literal, NamedTuple

import numpy as np

from arcbias._core.jit import Flags, Integers, Offsets, lean_kernel, step
from arcbias.systems.configuration import NONE, ROOT
from arcbias.treebank.trees import Shape, longest_sentence, measure_sentence, room_for_shapes

Scheme = Literal["none", "baseline", "head", "path", "head+path"]
CoveredRoots = Literal["none", "left", "right", "head"]

_BITS = 10
LABEL = (1 << _BITS) - 1
"""The bits of the label itself. The next ten have that of a lifted word's true head."""
LIFTED, ON_PATH, COVERED = (1 << 2 * _BITS + place for place in range(3))

_TRUE_HEAD = LABEL << _BITS
_MARKS = {
    "none": 0,
    "baseline": 0,
    "head": LIFTED | _TRUE_HEAD,
    "path": LIFTED | ON_PATH,
    "head+path": LIFTED | _TRUE_HEAD | ON_PATH,
}
_LEFT_END, _RIGHT_END, _HEAD_END = range(3)
_ENDS = {"left": _LEFT_END, "right": _RIGHT_END, "head": _HEAD_END}


class Lifting(NamedTuple):
    """How trees are changed for a parser to learn."""

    scheme: Scheme = "none"
    covered_roots: CoveredRoots = "none"

    def lift(self, heads: Integers, labels: Integers, offsets: Offsets) -> None:
        """Change heads, and mark labels, in place."""
        end, lifts = _ENDS.get(self.covered_roots, NONE), self.scheme != "none"
        if lifts or end != NONE:
            room = room_for_shapes(len(heads), longest_sentence(offsets))
            _lift(heads, labels, offsets, end, lifts, heads.copy(), *room)
            kept = np.where(labels & COVERED, LABEL | COVERED, LABEL | _MARKS[self.scheme])
            labels &= kept.astype(np.int32)

    def lower(self, heads: Integers, labels: Integers, offsets: Offsets) -> None:
        """Give marked words their true heads and take the marks off, in place."""
        if labels.max(initial=NONE) <= LABEL:
            return
        labelled = labels != NONE
        heads[labelled & (labels & COVERED != 0)] = ROOT
        if marks := _MARKS[self.scheme]:
            # The label that no word has stands in for NONE.
            marked = np.where(labelled, labels, LABEL).astype(np.int32)
            room = np.empty((2, longest_sentence(offsets) + 1), np.int32)
            _lower(heads, marked, offsets, bool(marks & _TRUE_HEAD), bool(marks & ON_PATH), *room)
        labels[labelled] &= LABEL


def make_projective(heads: Integers, offsets: Offsets, is_chosen: Flags) -> None:
    """Lift the crossing arcs of the chosen sentences, in place and with no marks."""
    lengths = np.diff(offsets)
    lifted = heads[rows := np.repeat(is_chosen, lengths)]
    starts = np.concatenate([[0], lengths[is_chosen].cumsum()])
    Lifting("baseline").lift(lifted, np.zeros_like(lifted), starts)
    heads[rows] = lifted


def without_rare_marks(labels: Integers) -> Integers:
    """Each marked label is a class to be scored at every move, and a rare one is never learnt.

    Rare is once in 10,000 words. In a small treebank, it is up to three times.
    """
    _, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
    fewest = max(min(4, len(labels) // 3000), len(labels) // 10_000)
    return np.where(counts[which] < fewest, labels & LABEL, labels)


@lean_kernel
def _lift(
    heads: Integers,
    labels: Integers,
    offsets: Offsets,
    end: int,
    lifts: bool,
    given: Integers,
    shape: Shape,
    scratch: Integers,
) -> None:
    """Of the arcs that cross, the one goes first that was the shortest among the `given` heads."""
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1]
        head, label = heads[first:last], labels[first:last]
        if end != NONE:
            _attach_covered_roots(head, label, end)
        while lifts:
            measure_sentence(heads, first, last, shape, scratch)
            row, least = NONE, len(head) + 1
            for other in range(len(head)):
                distance = abs(given[first + other] - other - 1)
                if shape.is_nonprojective[first + other] and distance < least:
                    row, least = other, distance
            if row == NONE:
                break
            above = head[row] - 1
            if not label[row] & LIFTED:
                label[row] |= LIFTED | (label[above] & LABEL) << _BITS
            label[above] |= ON_PATH
            head[row] = head[above]


@step
def _attach_covered_roots(head: Integers, label: Integers, end: int) -> None:
    """A root that lies under an arc, with all its descendants, goes to one end of that arc."""
    for word in range(1, len(head) + 1):
        governor = head[word - 1]
        left, right = min(word, governor), max(word, governor)
        for under in range(left + 1, right if governor != ROOT else 0):
            if head[under - 1] == ROOT and _lies_between(head, under, left, right):
                head[under - 1] = (
                    governor if end == _HEAD_END else right if end == _RIGHT_END else left
                )
                label[under - 1] |= COVERED


@step
def _lies_between(head: Integers, root: int, left: int, right: int) -> bool:
    for word in range(1, len(head) + 1):
        if not left < word < right:
            ancestor = word
            while head[ancestor - 1] != ROOT:
                ancestor = head[ancestor - 1]
            if ancestor == root:
                return False
    return True


@lean_kernel
def _lower(
    heads: Integers,
    labels: Integers,
    offsets: Offsets,
    by_head: bool,
    by_path: bool,
    queue: Integers,
    waiting: Integers,
) -> None:
    """Go through each tree from the top, and again for as long as that finds a word its head."""
    for sentence in range(len(offsets) - 1):
        head = heads[offsets[sentence] : offsets[sentence + 1]]
        label = labels[offsets[sentence] : offsets[sentence + 1]]
        moved = True
        while moved and _has_lifted(label):
            moved, top, waiting[0] = False, 1, ROOT
            while top:
                top, word = top - 1, int(waiting[top - 1])
                if word != ROOT and label[word - 1] & LIFTED:
                    found = _true_head(head, label, word, by_head, by_path, queue)
                    if found != NONE:
                        head[word - 1], moved = found, True
                        label[word - 1] &= ~LIFTED
                # Dependents get their turn from the outside in, those on the left first.
                for place in range(word + 1, len(head) + max(word, 1)):
                    below = place if place <= len(head) else len(head) + word - place
                    if head[below - 1] == word:
                        waiting[top], top = below, top + 1


@step
def _has_lifted(label: Integers) -> bool:
    marks = 0
    for each in label:
        marks |= each
    return bool(marks & LIFTED)


@step
def _true_head(
    head: Integers, label: Integers, word: int, by_head: bool, by_path: bool, queue: Integers
) -> int:
    """Search breadth-first below a word's head: for the label that it names, or a path's end."""
    wanted = label[word - 1] >> _BITS & LABEL
    second_best, turn = NONE, 0
    end = _enqueue(head, label, head[word - 1], word, by_path, queue, 0)
    while turn < end:
        candidate, before = int(queue[turn]), end
        end = _enqueue(head, label, candidate, word, by_path, queue, end)
        if not by_head or label[candidate - 1] & LABEL == wanted:
            if not by_path or end == before:
                return candidate
            if second_best == NONE:
                second_best = candidate
        turn += 1
    return second_best


@step
def _enqueue(
    head: Integers, label: Integers, item: int, word: int, by_path: bool, queue: Integers, end: int
) -> int:
    """Add an item's dependents, those nearest to `word` first, and give the queue's new end."""
    last = end
    for dependent in range(1, len(head) + 1):
        if head[dependent - 1] == item:
            queue[last] = dependent
            last += 1
    for place in range(end, last):
        nearest = place
        for other in range(place + 1, last):
            if abs(queue[other] - word) < abs(queue[nearest] - word):
                nearest = other
        dependent, queue[nearest] = queue[nearest], queue[place]
        if dependent != word and (not by_path or label[dependent - 1] & ON_PATH):
            queue[end] = dependent
            end += 1
    return end
