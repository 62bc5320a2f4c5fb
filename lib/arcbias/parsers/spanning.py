"""The maximum spanning tree, by Chu, Liu and Edmonds, in time that is square in the length."""

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, kernel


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
