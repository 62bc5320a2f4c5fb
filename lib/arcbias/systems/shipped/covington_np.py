"""Covington (2001), non-projective: each word is compared with every item that it could link to.

It has the projective system's moves and oracle, and differs in which left item comes next.
"""

from arcbias._core.jit import step
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    Tree,
    buffer,
    has_head,
    head_of,
    root_is_left,
    sentence_length,
    set_work,
    top_of_tree,
    work,
)
from arcbias.systems.shipped import covington
from arcbias.systems.shipped.covington import Move, compare_with, left_item


@step
def apply(configuration: Configuration, move: int) -> None:
    right = buffer(configuration, 0)
    left = NONE if move == Move.SHIFT else left_item(configuration, 1)
    while left >= ROOT and not _could_link(configuration, left, right):
        left -= 1
    compare_with(configuration, left)


@step
def _could_link(configuration: Configuration, left: int, right: int) -> bool:
    if has_head(configuration, left) and has_head(configuration, right):
        return False
    return top_of_tree(configuration, left) != top_of_tree(configuration, right)


@step
def cost(configuration: Configuration, gold: Tree, move: int) -> int:
    left = left_item(configuration, 0)
    head, dependent = covington.arc(configuration, move)
    following = NONE if move == Move.SHIFT else left - 1
    after = _least_loss(configuration, gold, following, head, dependent)
    return after - _least_loss(configuration, gold, left, NONE, NONE)


@step
def _least_loss(
    configuration: Configuration, gold: Tree, left: int, head: int, dependent: int
) -> int:
    """With this left item, and with one more arc (Gómez-Rodríguez & Fernández-González 2015).

    Give each word with no head its gold one, if the two are still to be compared. The loss is the
    words that then lack their gold head, and one more for each cycle.
    """
    right, last, loss = buffer(configuration, 0), sentence_length(configuration), 0
    for word in range(1, last + 1):
        own, wanted = (
            head if word == dependent else head_of(configuration, word),
            head_of(gold, word),
        )
        first, second = min(word, wanted), max(word, wanted)
        is_ahead = second > right or (second == right and first <= left)
        if own == NONE and is_ahead and (wanted != ROOT or root_is_left(configuration)):
            own = wanted
        loss += own != wanted
        set_work(gold, word, own)
    # Each walk up the heads leaves its own mark, below NONE. One that meets it has gone round.
    for word in range(1, last + 1):
        at, mark = word, NONE - word
        while at > ROOT and work(gold, at) >= NONE:
            above = work(gold, at)
            set_work(gold, at, mark)
            at = above
        loss += at > ROOT and work(gold, at) == mark
    return loss


def workspace(words: int) -> int:
    return words + 1


SYSTEM = covington.SYSTEM.changed(
    name="covington-np",
    projective=False,
    apply=apply,
    cost=cost,
    workspace=workspace,
    features=covington.SYSTEM.features + "deprel(r0)  upos(r0)+deprel(r0)  upos(lc0)  upos(rc0)",
    scans=True,
)
