"""What else must change in a sentence, so that it stays a tree when one suspect is changed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

_UNKNOWN_RELATION = "dep"


class Change(NamedTuple):
    id: int
    head: int
    deprel: str


def further_changes(
    words: pl.DataFrame, parses: Sequence[pl.DataFrame], suspects: pl.DataFrame
) -> list[list[Change]]:
    """For each of the `suspects`, which has its `row` in `words`, `pred_head` and `pred_deprel`.

    The changes come from the tree of the first parser that has the suggested arc.
    """
    ids, lengths, heads = (words[name].to_numpy() for name in ("id", "sentence_length", "head"))
    theirs = [(each["head"].to_numpy(), each["deprel"].to_numpy()) for each in parses]
    changes = []
    for row, head, deprel in suspects["row", "pred_head", "pred_deprel"].iter_rows():
        word = int(ids[row])
        own = slice(row - word + 1, row - word + 1 + lengths[row])
        voter = next(each for each in theirs if (each[0][row], each[1][row]) == (head, deprel))
        changes.append(_completed(heads[own], word, voter[0][own], voter[1][own]))
    return changes


def _completed(
    annotated: np.ndarray, word: int, parsed: np.ndarray, labels: np.ndarray
) -> list[Change]:
    """Take the parser's arcs, one at a time, where there is a cycle or a root too many."""
    heads, wanted = [0, *annotated.tolist()], [0, *parsed.tolist()]
    roots, changes = heads.count(0) - 1, {}
    heads[word], waiting = wanted[word], [word]
    while waiting:
        cycle = _cycle_through(heads, waiting[-1])
        spare = [each for each in range(1, len(heads)) if not heads[each]] if not cycle else []
        faulty = cycle or (spare if len(spare) > roots else [])
        if (other := next((each for each in faulty if heads[each] != wanted[each]), None)) is None:
            waiting.pop()
            continue
        heads[other] = wanted[other]
        changes[other] = Change(other, heads[other], labels[other - 1])
        waiting.append(other)
    # A parse may have more roots than the treebank's sentence.
    first, *others = sorted(
        (each for each in range(1, len(heads)) if not heads[each]), key=lambda each: each != word
    )
    for other in others[roots - 1 :]:
        changes[other] = Change(other, first, _UNKNOWN_RELATION)
    return sorted(changes.values())


def _cycle_through(heads: Sequence[int], word: int) -> list[int]:
    path, head = [word], heads[word]
    while head and head not in path:
        path.append(head)
        head = heads[head]
    return path[path.index(head) :] if head else []
