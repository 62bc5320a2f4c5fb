"""Covington (2001), non-projective: each word is compared with every item that it could link to.

It has the projective system's moves and oracle, and differs in which left item comes next.
"""

from arcbias._core.jit import step
from arcbias.systems.configuration import NONE, ROOT, Configuration, buffer, has_head, top_of_tree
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


SYSTEM = covington.SYSTEM.changed(
    name="covington-np",
    projective=False,
    apply=apply,
    features=covington.SYSTEM.features + "deprel(r0)  upos(r0)+deprel(r0)  upos(lc0)  upos(rc0)",
    scans=True,
)
