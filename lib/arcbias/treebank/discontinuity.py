"""How far trees are from being projective: their crossings, gaps and interleaved subtrees.

All trees of a table are taken at once, by rows. The time goes by the number of words, crossings and
gaps, so a long sentence costs no more than its share.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias._core.jit import Flags, Offsets, simple_kernel, step
from arcbias.treebank.arcs import head_rows, sentence_offsets
from arcbias.treebank.trees import preorder_ranks


class Discontinuity(NamedTuple):
    """A value for each word."""

    crossings: Offsets
    """The arcs that cross the word's own, and start further right."""
    is_ill_nested: Flags
    """Whether one of those lies in a subtree that has no word in common with its head's."""
    gaps: Offsets
    """In its subtree."""


class _Forest(NamedTuple):
    head: Offsets
    """Its row. A root has its own."""
    rank: Offsets
    size: Offsets


def discontinuity(words: pl.DataFrame) -> Discontinuity:
    heads, rows = head_rows(words), np.arange(len(words))
    ranks = preorder_ranks(words["head"].to_numpy(writable=True), sentence_offsets(words))
    forest = _Forest(heads, ranks, words["subtree_size"].to_numpy().astype(np.int64))
    left, right = np.minimum(rows, heads), np.maximum(rows, heads)
    arcs = np.flatnonzero(heads != rows)
    outermost_first = arcs[np.argsort(left[arcs] * len(words) - right[arcs], kind="stable")]
    ending = np.bincount(right[arcs], minlength=len(words))
    return Discontinuity(*_crossings(forest, outermost_first, ending), _gaps(forest))


@simple_kernel(microseconds=10)
def _crossings(forest: _Forest, arcs: Offsets, ending: Offsets) -> tuple[Offsets, Flags]:
    """Sweep from left to right with a stack of the open arcs, each known by its dependent.

    An arc crosses just those that lie above it on the stack and stay open when it ends. Two
    subtrees interleave just if two arcs cross, and neither's head dominates the other's.
    """
    crossings, is_ill_nested = np.zeros_like(ending), np.zeros(len(ending), np.bool_)
    stack, staying = np.empty_like(arcs), np.empty_like(arcs)
    top = opened = 0
    for word in range(len(ending)):
        ended = above = 0
        while ended < ending[word]:
            top -= 1
            arc, head = stack[top], forest.head[stack[top]]
            if max(arc, head) > word:
                staying[above] = arc
                above += 1
                continue
            ended += 1
            crossings[arc] = above
            for place in range(above):
                other = forest.head[staying[place]]
                if not (_dominates(forest, head, other) or _dominates(forest, other, head)):
                    is_ill_nested[arc] = True
        for place in range(above - 1, -1, -1):
            stack[top] = staying[place]
            top += 1
        while opened < len(arcs) and min(arcs[opened], forest.head[arcs[opened]]) == word:
            stack[top] = arcs[opened]
            top, opened = top + 1, opened + 1
    return crossings, is_ill_nested


@simple_kernel(microseconds=5)
def _gaps(forest: _Forest) -> Offsets:
    """A word starts a new stretch of each subtree that has it, and lacks the word before it."""
    gaps = np.full(len(forest.head), -1)
    for word in range(len(gaps)):
        ancestor = word
        while word == 0 or not _dominates(forest, ancestor, word - 1):
            gaps[ancestor] += 1
            if forest.head[ancestor] == ancestor:
                break
            ancestor = forest.head[ancestor]
    return gaps


@step
def _dominates(forest: _Forest, ancestor: int, word: int) -> bool:
    return 0 <= forest.rank[word] - forest.rank[ancestor] < forest.size[ancestor]  # type: ignore[no-any-return]
