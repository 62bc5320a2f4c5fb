"""Hexatags (Amini, Liu & Cotterell 2023), as 8 labels.

A projective tree becomes a binary one, in which each head takes its left dependents from the inside
out, and then its right ones. The words are its leaves, and the inner node between two words stands
for one arc. A label says whether the word is a right child, whether the inner node after it is one,
and whether that node's head is in its right child.
"""

import numpy as np

from arcbias._core.jit import Numbers
from arcbias.encodings.encoding import Encoding

_WORD_IS_RIGHT, _NODE_IS_RIGHT, _HEAD_IS_RIGHT = range(3)


def encode(heads: Numbers, tags: Numbers, labels: Numbers) -> None:
    leftmost, rightmost = np.arange(len(heads)), np.arange(len(heads))
    for word in range(1, len(heads)):
        leftmost[heads[word]] = min(leftmost[heads[word]], word)
        rightmost[heads[word]] = max(rightmost[heads[word]], word)
    for word in range(1, len(heads)):
        head = heads[word]
        labels[word, _WORD_IS_RIGHT] = _is_right_child(heads, leftmost, rightmost, word, word)
        if head:
            gap = _edge(rightmost, word) if word < head else _edge(leftmost, word) - 1
            labels[gap, _NODE_IS_RIGHT] = _is_right_child(heads, leftmost, rightmost, head, word)
            labels[gap, _HEAD_IS_RIGHT] = word < head


def _is_right_child(
    heads: Numbers, leftmost: Numbers, rightmost: Numbers, head: int, last_taken: int
) -> bool:
    """Of the node that a head has grown to. It is on the right of whatever it takes next."""
    if leftmost[head] < last_taken <= head:
        return True
    return bool(rightmost[head] <= max(head, last_taken) and 0 < heads[head] < head)


def _edge(outermost: Numbers, word: int) -> int:
    """The first or the last word of a subtree."""
    while outermost[word] != word:
        word = outermost[word]
    return word


def decode(labels: Numbers, tags: Numbers, heads: Numbers) -> None:
    """The stack has each inner node that lacks its right child, by the word before it.

    The last word completes them all, so any labels spell a tree.
    """
    stack, left_heads = np.zeros(len(heads), np.int64), np.zeros(len(heads), np.int64)
    size = top = 0
    for word in range(1, len(heads)):
        top, is_right_child = word, labels[word, _WORD_IS_RIGHT]
        while size and (is_right_child or word == len(heads) - 1):
            size -= 1
            node = stack[size]
            if labels[node, _HEAD_IS_RIGHT]:
                heads[left_heads[node]] = top
            else:
                heads[top], top = left_heads[node], left_heads[node]
            is_right_child = labels[node, _NODE_IS_RIGHT]
        stack[size], left_heads[word] = word, top
        size += 1
    heads[top] = 0


def ranges(word: int, length: int) -> tuple[tuple[int, int], ...]:
    """The first word and the node after it are left children, and no node follows the last."""
    is_inside = int(1 < word < length)
    return (int(1 < word == length), int(word > 1)), (0, is_inside), (0, int(word < length))


HEXATAGS = Encoding("hexatags", trees="projective", encode=encode, decode=decode, ranges=ranges)
