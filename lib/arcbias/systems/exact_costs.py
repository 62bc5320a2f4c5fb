"""The cost of each move by exhaustive search, which a system's own `cost` is tested against."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arcbias.systems.configuration import NONE, Configuration, essence, reset
from arcbias.systems.steps import joined_steps
from arcbias.systems.system import Variant


class Edge(NamedTuple):
    """A move, with its arc, and the number of the configuration that it leads to."""

    move: int
    head: int
    dependent: int
    target: int


class Node(NamedTuple):
    """A configuration, some moves that reach it, and those that it permits."""

    configuration: Configuration
    path: tuple[int, ...]
    edges: list[Edge]


def every_configuration(variant: Variant, words: int) -> list[Node]:
    """All that can be reached in a sentence. Each comes after those that it leads to."""
    steps, system, length = joined_steps(variant.system), variant.system, words + variant.has_dummy
    nodes: list[Node] = []
    numbers: dict[object, int] = {}

    def visit(configuration: Configuration, path: tuple[int, ...]) -> int:
        if (key := essence(configuration)) not in numbers:
            permitted, edges = steps.permitted(configuration), []
            for move in (move for move in range(len(system.moves)) if permitted >> move & 1):
                steps.make(following := configuration.copy(), move, 0)
                head, dependent = map(int, system.arc(configuration, move))
                edges.append(Edge(move, head, dependent, visit(following, (*path, move))))
            numbers[key] = len(nodes)
            nodes.append(Node(configuration, path, edges))
        return numbers[key]

    reset(first := variant.new_configuration(length), length)
    steps.start(first)
    visit(first, ())
    return nodes


def exact_costs(nodes: Sequence[Node], heads: Sequence[int]) -> Iterator[tuple[Node, int, int]]:
    """For a gold tree: each configuration, each move that it permits, and that move's cost."""
    most: list[int] = []
    for node in nodes:
        gains = [
            most[target] + (dependent != NONE and heads[dependent - 1] == head)
            for _, head, dependent, target in node.edges
        ]
        most.append(max(gains, default=0))
        for edge, gain in zip(node.edges, gains, strict=True):
            yield node, edge.move, most[-1] - gain
