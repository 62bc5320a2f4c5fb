"""Find a request's matches, as tables with a column of numbers for each node.

It starts from the node that the fewest words fit, and joins one more at a time. The candidates for
a node are always a range of some sorted array, so a join's size is known before it is made. A large
one is made in batches, and one that would take too long is not made at all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Flags, Integers
from arcbias.matching import request as r
from arcbias.matching.conditions import condition
from arcbias.matching.features import holds
from arcbias.matching.forest import Forest, at

MOST_AT_ONCE, MOST_PER_WORD = 100_000_000, 5000
"""Of candidates to try: in any stretch of text, and how many more each of its words allows."""
_BATCH = 250_000
_MATCH = "the match"
_HEAD, _NEIGHBOUR, _DEPENDENT, _DESCENDANT, _ANYWHERE = range(5)
"""How a new node is reached from those before it, the narrowest way first."""


@dataclass
class Step:
    """How one more node is joined."""

    forest: Forest
    node: str
    fits: Flags
    way: int
    origin: str
    distance: int = 0
    conditions: list[pl.Expr] = field(default_factory=list)

    @cached_property
    def _sorted(self) -> tuple[Integers, Integers]:
        """The nodes that fit, and what they are sorted by."""
        nodes = np.flatnonzero(self.fits).astype(np.int32)
        if self.way == _ANYWHERE:
            return nodes, nodes
        keys = (self.forest.head if self.way == _DEPENDENT else self.forest.preorder)[nodes]
        order = np.argsort(keys, kind="stable")
        return nodes[order], keys[order]

    def joined(self, matches: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Each match with each candidate, in batches."""
        forest, origins = self.forest, matches[self.origin].to_numpy()
        if self.way in (_HEAD, _NEIGHBOUR):
            nodes = forest.head[origins] if self.way == _HEAD else origins + self.distance
            nodes = nodes.clip(0, len(forest) - 1)
            is_kept = self.fits[nodes] & (forest.anchor[nodes] == matches[r.SENTENCE].to_numpy())
            yield matches.with_columns(pl.Series(self.node, nodes)).filter(is_kept)
            return
        if self.way == _DEPENDENT:
            bounds = origins, origins + 1
        elif self.way == _DESCENDANT:
            bounds = forest.preorder[origins], forest.subtree_end[origins]
        else:
            bounds = origins, forest.starts[forest.sentence[origins] + 1]
        candidates, keys = self._sorted
        starts, ends = (np.searchsorted(keys, each) for each in bounds)
        totals = np.cumsum(sizes := ends - starts)
        cuts = np.searchsorted(totals, np.arange(0, totals[-1], _BATCH), "right")
        for first, last in pairwise(np.unique([*cuts, len(matches)]).tolist()):
            rows = np.repeat(np.arange(first, last, dtype=np.uint32), sizes[first:last])
            places = np.arange(totals[first] - sizes[first], totals[last - 1])
            places += np.repeat((ends - totals)[first:last], sizes[first:last])
            yield matches[rows].with_columns(pl.Series(self.node, candidates[places]))


@dataclass
class Matcher:
    """For one piece of the data."""

    forest: Forest
    _plans: dict[int, tuple[list[pl.Expr], list[Step]]] = field(default_factory=dict)
    _allowed: int = MOST_AT_ONCE
    _reached: int = 0

    def matches(self, request: r.Request) -> Iterator[pl.DataFrame]:
        """In batches, in the order of the sentences. The column SENTENCE has each one's anchor."""
        pattern, forest = request.pattern, self.forest
        fitting = self._fitting(pattern)
        first = min(pattern.nodes, key=lambda node: np.count_nonzero(fitting[node]), default=None)
        nodes = np.flatnonzero(fitting.pop(first) if first else ~forest.is_word).astype(np.int32)
        matches = pl.DataFrame({first or r.SENTENCE: nodes, r.SENTENCE: forest.anchor[nodes]})
        for batch in self._extended(matches, *self._plan(pattern, fitting, matches.columns)):
            for blocks, is_wanted in ((request.required, True), (request.forbidden, False)):
                for block in blocks:
                    batch = batch.filter(self.can_extend(batch, block) == is_wanted)
            yield batch

    def can_extend(self, matches: pl.DataFrame, block: r.Block) -> Flags:
        if id(block) not in self._plans:
            self._plans[id(block)] = self._plan(block, self._fitting(block), matches.columns)
        found = np.zeros(len(matches), np.bool_)
        for batch in self._extended(matches.with_row_index(_MATCH), *self._plans[id(block)]):
            found[batch[_MATCH].to_numpy()] = True
        return found

    def _fitting(self, block: r.Block) -> dict[str, Flags]:
        nodes = dict.fromkeys([*block.nodes, *(node for node, _ in block.tests)])
        tests = {node: tuple(test for own, test in block.tests if own == node) for node in nodes}
        return {node: holds(self.forest, r.AllOf(each)) for node, each in tests.items()}

    def _plan(
        self, block: r.Block, fitting: dict[str, Flags], given: Sequence[str]
    ) -> tuple[list[pl.Expr], list[Step]]:
        """The conditions on the nodes that are given, and a step for each of the others."""
        bound, waiting = list(given), list(block.relations)

        def now_decided() -> list[pl.Expr]:
            ready = [each for each in waiting if r.nodes_of(each) <= {*bound}]
            waiting[:] = [each for each in waiting if not r.nodes_of(each) <= {*bound}]
            return [condition(self.forest, each) for each in ready]

        first = [at(fitting[node], pl.col(node)) for node in bound if node in fitting]
        first, steps = first + now_decided(), []
        counts = {node: np.count_nonzero(flags) for node, flags in fitting.items()}
        while left := [node for node in block.nodes if node not in bound]:
            ways = (
                Step(self.forest, node, fitting[node], *way)
                for node in left
                for way in _ways_to(node, bound, waiting)
            )
            steps.append(step := min(ways, key=lambda each: (each.way, counts[each.node])))
            others = filter(_takes_a_node, bound) if _takes_a_node(step.node) else ()
            step.conditions = [pl.col(step.node) != pl.col(each) for each in others]
            bound.append(step.node)
            step.conditions += now_decided()
        return first, steps

    def _extended(
        self, matches: pl.DataFrame, conditions: Sequence[pl.Expr], steps: Sequence[Step]
    ) -> Iterator[pl.DataFrame]:
        if conditions:
            matches = matches.filter(conditions)
        if not len(matches):
            return
        if not steps:
            yield matches
            return
        for batch in steps[0].joined(matches):
            self._spend(batch)
            yield from self._extended(batch, steps[0].conditions, steps[1:])

    def _spend(self, batch: pl.DataFrame) -> None:
        reached = max(self._reached, batch[r.SENTENCE][0] if len(batch) else 0)
        gained = (reached - self._reached) * MOST_PER_WORD
        self._allowed = min(self._allowed + gained, MOST_AT_ONCE) - len(batch)
        self._reached = reached
        if self._allowed < 0:
            raise too_many([each for each in batch.columns if each not in (r.SENTENCE, _MATCH)])


def too_many(nodes: Sequence[str], cause: str = "too many candidates to try") -> ArcbiasError:
    advice = "narrow it"
    if len(nodes) > 1:
        advice = (
            f"each of the nodes {', '.join(sorted(nodes))} multiplies them. Join them by edges,"
            f" as in {nodes[0]} -> {nodes[-1]}, or narrow them"
        )
    return ArcbiasError(f"the request has {cause}: {advice}, as in {nodes[-1]} [upos=NOUN]")


def _takes_a_node(name: str) -> bool:
    """Whether no other name may have the same node."""
    return name != r.SENTENCE and not name.endswith("$")


def _ways_to(
    node: str, bound: Sequence[str], relations: Sequence[r.Relation]
) -> Iterator[tuple[int, str, int]]:
    """Each with the node that it starts from, and any distance from that."""
    yield _ANYWHERE, r.SENTENCE, 0
    for relation in relations:
        match relation:
            case r.Edge(head, dependent) if head == node and dependent in bound:
                yield _HEAD, dependent, 0
            case r.Edge(head, dependent) if dependent == node and head in bound:
                yield _DEPENDENT, head, 0
            case r.Dominance(ancestor, descendant) if descendant == node and ancestor in bound:
                yield _DESCENDANT, ancestor, 0
            case r.Comparison(r.Distance(start, end, True), "=", int(distance)):
                if end == node and start in bound:
                    yield _NEIGHBOUR, start, distance
                elif start == node and end in bound:
                    yield _NEIGHBOUR, end, -distance
