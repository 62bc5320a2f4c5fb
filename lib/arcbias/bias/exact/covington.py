"""Projective Covington, with or without Shift, in O(n⁴).

The words read so far form adjacent trees. A new word *visits* the last of them and climbs its right
spine. It attaches there; or takes the top as a dependent, and visits the tree before; or *stops*,
and becomes the top of a new tree. The spine that it stopped on is visited again once it has a head.

Shift is one more way to stop, and can be taken anywhere on the spine. So it changes the chance of
each move and of stopping, and nothing else in the recurrence.
"""

import numpy as np

from arcbias.bias.exact.expected import ByLength, Expected, Table, convolved, never_within


def solve(longest: int, allow_shift: bool) -> ByLength:
    # The chance of any one move at the top of a word's tree, and anywhere else.
    at_top, elsewhere = 1 / (3 + allow_shift), 1 / (2 + allow_shift)
    depths = np.arange(2 * longest + 1)
    climbs = elsewhere**depths
    shifts_on_the_way = allow_shift * elsewhere * (np.cumsum(climbs) - climbs)
    stops_in_word_tree = shifts_on_the_way + climbs * (1 - 2 * at_top)
    stops_in_root_tree = shifts_on_the_way + climbs * (1 - elsewhere)

    # From here on, a depth counts the spine's nodes below a given one.
    depths, climbs = depths[: longest + 1], climbs[: longest + 1]
    passed = depths[:, None] + 1 - depths
    attaches = np.where((passed >= 0) & (depths > 0), elsewhere ** (passed.clip(0) + 1), 0)
    attaches_below_top = attaches.copy()
    attaches_below_top[:, 1] = climbs * at_top

    # That a top gets its head k words on. It equals that of the same word attaching to it.
    taken = np.zeros(longest + 1)
    top_visits = _first_visit(longest)
    taken[1] = at_top
    for k in range(2, longest + 1):
        _visit(top_visits, k, attaches_below_top, stops_in_word_tree[depths], taken)
        taken[k] = top_visits[k] @ climbs * at_top
    root_visits = _visits(attaches, stops_in_root_tree[depths], taken)

    stopped = root_visits @ stops_in_root_tree[depths]
    stops_after_top = top_visits @ stops_in_word_tree[depths]
    word_tree_visits = np.zeros_like(root_visits)
    for word in range(2, longest + 1):
        stopped[word] += convolved(stopped, stops_after_top, word)
        word_tree_visits[word] = stopped[1:word] @ top_visits[word - 1 : 0 : -1]

    # [h, k]: that word h attaches on arrival, and later heads the word k places on.
    inner_arcs = np.zeros((longest + 1, longest + 1))
    for arrivals, stops in (
        (root_visits @ attaches, stops_in_root_tree),
        (word_tree_visits @ attaches_below_top, stops_in_word_tree),
    ):
        node_visits = _visits(attaches, stops[depths[:, None] + depths], taken)
        inner_arcs += arrivals @ (node_visits @ climbs * elsewhere).T
    on_root = root_visits @ climbs * elsewhere
    tops_so_far, inner_so_far = np.cumsum(stopped), np.cumsum(inner_arcs, axis=0)

    def expected(length: int) -> Expected:
        words = np.arange(length + 1)
        head_right = taken[words] * tops_so_far[length - words]
        head_left = head_right + inner_so_far[length - words, words]
        unattached = stopped[words] * never_within(taken, length)
        return Expected(head_left, head_right, on_root[words], unattached)

    return expected


def _visits(attaches: Table, stops: Table, taken: Table) -> Table:
    """[k, ..., d]: that the word k after a node visits its tree, with d spine nodes below it.

    `stops` is the chance of stopping at each d. It may have a row for each depth of the node.
    """
    visits = _first_visit(len(taken) - 1, *stops.shape[:-1])
    for k in range(2, len(taken)):
        _visit(visits, k, attaches, stops, taken)
    return visits


def _first_visit(longest: int, *rows: int) -> Table:
    visits = np.zeros((longest + 1, *rows, longest + 1))
    visits[1, ..., 0] = 1
    return visits


def _visit(visits: Table, k: int, attaches: Table, stops: Table, taken: Table) -> None:
    """The word before attached below the node; or an earlier one stopped, and is now taken."""
    returns = np.tensordot(taken[k - 1 : 0 : -1], visits[1:k], axes=1)
    visits[k] = visits[k - 1] @ attaches + stops * returns
