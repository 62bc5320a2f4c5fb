"""What a request says, once it has been read.

A word has one edge that leads to it, so an edge's label is a feature of its dependent. What is said
of a whole sentence is said of the node SENTENCE, which is its anchor.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

SENTENCE = "the sentence"
LABEL, TYPE, SUBTYPE = "the label", "the label's part 1", "the label's part 2"
META = "meta."
"""How the name of a sentence's feature starts."""
PROJECTIVE, TREE = "is projective", "is a tree"
"""Features that a sentence has if it is so."""


class Regex(NamedTuple):
    written: str
    pattern: str
    """For Polars. It covers the whole value."""


class Has(NamedTuple):
    """A node has a feature, with one of some values or, if it `differs`, with none of them."""

    feature: str
    values: tuple[str, ...] | Regex | None = None
    """None is any value."""
    differs: bool = False


@dataclass(frozen=True)
class Not:
    test: "Test"


@dataclass(frozen=True)
class AllOf:
    tests: tuple["Test", ...]


@dataclass(frozen=True)
class AnyOf:
    tests: tuple["Test", ...]


@dataclass(frozen=True)
class HasDependent:
    test: "Test"


Test = Has | Not | AllOf | AnyOf | HasDependent
"""What is true or false of each node by itself."""


class Attribute(NamedTuple):
    node: str
    feature: str


class Distance(NamedTuple):
    """The position of `end` minus that of `start`."""

    start: str
    end: str
    is_signed: bool = True


Term = Attribute | Distance | int


class Comparison(NamedTuple):
    left: Term
    operator: str
    right: Term


@dataclass(frozen=True)
class Edge:
    head: str
    dependent: str


@dataclass(frozen=True)
class Dominance:
    ancestor: str
    descendant: str


class Spans(NamedTuple):
    """How two edges lie. In `covers`, the second is a node, as an edge from itself to itself."""

    kind: Literal["cross", "within", "apart", "covers"]
    first: Edge
    second: Edge


Relation = Comparison | Edge | Dominance | Spans


def nodes_of(part: Relation | Term) -> set[str]:
    match part:
        case Comparison(left, _, right) | Spans(_, left, right):
            return nodes_of(left) | nodes_of(right)
        case Edge(first, second) | Dominance(first, second) | Distance(first, second):
            return {first, second}
        case Attribute(node):
            return {node}
    return set()


@dataclass
class Block:
    nodes: list[str] = field(default_factory=list)
    """Those that it brings in, in the order of their first mention."""
    edges: dict[str, Edge] = field(default_factory=dict)
    """Those that have a name."""
    tests: list[tuple[str, Test]] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)


class FirstPresent(NamedTuple):
    attributes: tuple[Attribute, ...]


class WordOrder(NamedTuple):
    nodes: tuple[str, ...]


class Link(NamedTuple):
    """The label of the edge between two nodes."""

    edge: Edge
    is_either_way: bool


KeyPart = FirstPresent | Distance | WordOrder | Link | Block
"""A block stands for whether it holds."""


@dataclass(frozen=True)
class Request:
    pattern: Block
    required: list[Block]
    forbidden: list[Block]
    key: list[KeyPart]
    features: list[Has]
    """Every feature that it reads, with any values that it asks for."""
    text: str
    """On one line, and without its comments."""
