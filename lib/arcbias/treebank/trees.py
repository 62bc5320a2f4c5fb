"""Tree algorithms, as functions of a list of heads.

The kernels take the heads of many sentences in one array: each counts from 1 within its sentence,
and 0 is the root.
"""

from typing import NamedTuple

import numpy as np

from arcbias._core.jit import Flags, Integers, Offsets, by_reference, routine, simple_kernel


@by_reference
class Shape(NamedTuple):
    """Where each word stands in its tree."""

    depth: Integers
    subtree_size: Integers
    is_nonprojective: Flags


def longest_sentence(offsets: Offsets) -> int:
    return int(np.diff(offsets).max(initial=0))


def word_ids(offsets: Offsets) -> Integers:
    """Each word's place in its sentence, from 1."""
    return (np.arange(offsets[-1]) - np.repeat(offsets[:-1] - 1, np.diff(offsets))).astype(np.int32)


def greatest_in_sentence(claims: Integers, offsets: Offsets) -> Integers:
    """For each word, the id of the first word of its sentence that has the greatest claim."""
    # The id is in the low bits, so that the first of equal claims is the greatest.
    best = np.maximum.reduceat((claims.astype(np.int64) << 32) - word_ids(offsets), offsets[:-1])
    return np.repeat((-best).astype(np.int32), np.diff(offsets))


def are_trees(ids: Integers, heads: Integers) -> bool:
    """Whether each sentence's ids count from 1, and its heads lie in it and make no cycle."""
    offsets = np.append(np.flatnonzero(ids == 1), len(ids))
    if ids[0] != 1 or not ((ids[1:] == ids[:-1] + 1) | (ids[1:] == 1)).all() or heads.min() < 0:
        return False
    is_inside = np.maximum.reduceat(heads, offsets[:-1]) <= np.diff(offsets)
    return bool(is_inside.all()) and not cycle_starts(heads, offsets).any()


def cycle_starts(heads: Integers, offsets: Offsets) -> Flags:
    """Mark one word of each cycle."""
    starts = np.zeros(len(heads), np.bool_)
    _mark_cycles(heads, offsets, np.zeros(len(heads), np.int32), starts)
    return starts


@simple_kernel(microseconds=2)
def _mark_cycles(heads: Integers, offsets: Offsets, reached_from: Integers, starts: Flags) -> None:
    for sentence in range(len(offsets) - 1):
        before = offsets[sentence] - 1
        for origin in range(1, offsets[sentence + 1] - before):
            word = origin
            while word != 0 and reached_from[before + word] == 0:
                reached_from[before + word] = origin
                word = heads[before + word]
            if word != 0 and reached_from[before + word] == origin:
                starts[before + word] = True


def measure_shape(heads: Integers, offsets: Offsets) -> Shape:
    """The depth and subtree size of each word, and whether the arc to it is non-projective."""
    shape, scratch = room_for_shapes(len(heads), longest_sentence(offsets))
    _measure_shapes(heads, offsets, shape, scratch)
    return shape


def room_for_shapes(words: int, longest: int) -> tuple[Shape, Integers]:
    """With the scratch that `measure_sentence` needs."""
    shape = Shape(np.empty(words, np.int32), np.empty(words, np.int32), np.empty(words, np.bool_))
    return shape, np.empty((9, longest + 2), np.int32)


@simple_kernel(microseconds=10)
def _measure_shapes(heads: Integers, offsets: Offsets, shape: Shape, scratch: Integers) -> None:
    for sentence in range(len(offsets) - 1):
        measure_sentence(heads, offsets[sentence], offsets[sentence + 1], shape, scratch)


@routine
def measure_sentence(
    heads: Integers, first: int, last: int, shape: Shape, scratch: Integers
) -> None:
    """Fill in the rows from `first` to before `last`.

    An arc is non-projective if a word under it does not descend from its head: that is, if the
    dependent lies outside the unbroken run of descendants around the head.
    """
    head, depth, size, rank = scratch[0], scratch[1], scratch[2], scratch[3]
    preorder, run_start, run_end = scratch[4], scratch[5], scratch[6]
    before, length = first - 1, last - first
    _traverse(heads, before, length, head, preorder, scratch[7], scratch[8])

    depth[0] = 0
    for index in range(1, length + 1):
        word = preorder[index]
        rank[word], size[word], depth[word] = index, 1, depth[head[word]] + 1

    size[0] = 0
    for index in range(length, 0, -1):
        word = preorder[index]
        size[head[word]] += size[word]
        start = end = word
        while start > 1 and 0 < rank[start - 1] - index < size[word]:
            start = run_start[start - 1]
        while end < length and 0 < rank[end + 1] - index < size[word]:
            end = run_end[end + 1]
        run_start[word], run_end[word] = start, end

    run_start[0], run_end[0] = 0, length
    for word in range(1, length + 1):
        shape.depth[before + word] = depth[word]
        shape.subtree_size[before + word] = size[word]
        covered = run_start[head[word]] <= word <= run_end[head[word]]
        shape.is_nonprojective[before + word] = not covered


def preorder_ranks(heads: Integers, offsets: Offsets) -> Offsets:
    """Number all words so that the descendants of each come straight after it."""
    ranks = np.empty(len(heads), np.int64)
    _rank(heads, offsets, ranks, np.empty((4, longest_sentence(offsets) + 2), np.int32))
    return ranks


@simple_kernel(microseconds=5)
def _rank(heads: Integers, offsets: Offsets, ranks: Offsets, scratch: Integers) -> None:
    head, preorder = scratch[0], scratch[1]
    for sentence in range(len(offsets) - 1):
        before = offsets[sentence] - 1
        length = offsets[sentence + 1] - offsets[sentence]
        _traverse(heads, before, length, head, preorder, scratch[2], scratch[3])
        for index in range(1, length + 1):
            ranks[before + preorder[index]] = before + index


@routine
def _traverse(
    heads: Integers,
    before: int,
    length: int,
    head: Integers,
    preorder: Integers,
    next_child: Integers,
    next_sibling: Integers,
) -> None:
    """Copy a sentence's heads to `head`, and list the root and the words in preorder."""
    for word in range(length + 1):
        next_child[word] = 0
    for word in range(length, 0, -1):
        head[word] = heads[before + word]
        next_sibling[word] = next_child[head[word]]
        next_child[head[word]] = word
    word = preorder[0] = 0
    for index in range(1, length + 1):
        while next_child[word] == 0:
            word = head[word]
        child = next_child[word]
        next_child[word] = next_sibling[child]
        word = preorder[index] = child
