"""The maximum spanning tree, by Chu, Liu and Edmonds, in time that is square in the length."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers, kernel
from arcbias.learning.weights import Floats

_MORE_THAN_ANY_TREE = 1e9


def best_tree(scores: ArrayLike, *, single_root: bool = False) -> Integers:
    """The heads of the tree whose arcs have the highest sum of scores. Its arcs may cross.

    For a sentence of n words, `scores` has n rows of n + 1 numbers. Row 0 is the first word's, and
    its column h scores the head h, where 0 is the root. A score of `-inf` forbids an arc wherever
    a tree can do without it. With `single_root`, just one word has the head 0.
    """
    given = np.asarray(scores, np.float64)
    if given.ndim != 2 or given.shape[1] != len(given) + 1:
        raise ArcbiasError(f"scores should have n rows of n + 1 numbers, and not {given.shape}")
    is_forbidden = given == -np.inf
    if not (np.isfinite(given) | is_forbidden).all():
        raise ArcbiasError("a score is NaN or infinite")
    own = np.where(is_forbidden, 0, given)
    more_than_any_tree = 1 + 2 * np.abs(own).max(axis=1, initial=0).sum()
    own -= is_forbidden * more_than_any_tree
    own[:, 0] -= single_root * more_than_any_tree * (len(own) + 1)
    return spanning_tree(np.vstack((np.zeros(len(own) + 1), own)))[1:]


@kernel
def fitting_tree(scores: NDArray[np.float64], given: Integers, margins: Floats) -> Integers:
    """The words' heads in the best tree that has the `given` ones, where those are not negative.

    Each word's margin is the lead of its head over the best other. Either array may be empty.
    """
    for word in range(len(given)):
        if given[word] >= 0:
            scores[word + 1, given[word]] += _MORE_THAN_ANY_TREE
    heads = spanning_tree(scores)[1:]
    for word in range(len(margins)):
        for other in range(len(scores)):
            if other != heads[word] and other != word + 1:
                lead = scores[word + 1, heads[word]] - scores[word + 1, other]
                margins[word] = min(margins[word], lead)
    return heads


@kernel
def spanning_tree(scores: NDArray[np.float64]) -> Integers:
    """The heads with the highest sum of `scores[dependent, head]`. Place 0 is the root's.

    Each node takes its best arc. A cycle of those becomes a new node, which later does the same.
    """
    size = len(scores)
    gain = np.empty((2 * size, size))  # Of entering a node from a word,
    entry = np.empty((2 * size, size), np.int32)  # and the word at which that arc ends.
    for word in range(size):
        for head in range(size):
            gain[word, head], entry[word, head] = scores[word, head], word
    source = np.zeros(2 * size, np.int32)
    inside = np.zeros(2 * size, np.int32)
    outermost = np.arange(size)

    node, nodes = 1, size
    while node < nodes:
        for head in range(1, size):
            if outermost[head] != node and gain[node, head] > gain[node, source[node]]:
                source[node] = head
        member = outermost[source[node]]
        while 0 < member < node:
            member = outermost[source[member]]
        if member == node:
            gain[nodes] = -np.inf
            while not inside[member]:
                inside[member] = nodes
                for head in range(size):
                    exchange = gain[member, head] - gain[member, source[member]]
                    if exchange > gain[nodes, head]:
                        gain[nodes, head], entry[nodes, head] = exchange, entry[member, head]
                member = outermost[source[member]]
            for word in range(size):
                if inside[outermost[word]]:
                    outermost[word] = nodes
            nodes += 1
        node += 1

    heads = np.zeros(size, np.int32)
    is_entered = np.zeros(nodes, np.bool_)
    for node in range(nodes - 1, 0, -1):
        if not is_entered[node]:
            member = entry[node, source[node]]
            heads[member] = source[node]
            while member != node:
                is_entered[member], member = True, inside[member]
    return heads
