"""Relations between nodes as Polars expressions, on a table that has a column for each node."""

import operator

import polars as pl

from arcbias.matching import request as r
from arcbias.matching.features import feature
from arcbias.matching.forest import Forest, at

_OPERATORS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le}
_OPERATORS |= {">": operator.gt, ">=": operator.ge}


def condition(forest: Forest, relation: r.Relation) -> pl.Expr:
    """A comparison with a feature that is absent is null, and so does not hold."""
    match relation:
        case r.Edge(head, dependent):
            is_head = at(forest.head, pl.col(dependent)) == pl.col(head)
            return is_head & (pl.col(head) != pl.col(dependent))
        case r.Dominance(ancestor, descendant):
            first, end = (
                at(each, pl.col(ancestor)) for each in (forest.preorder, forest.subtree_end)
            )
            return at(forest.preorder, pl.col(descendant)).is_between(first, end, "left")
        case r.Comparison(left, sign, right):
            compared: pl.Expr = _OPERATORS[sign](value_of(forest, left), value_of(forest, right))
            return compared
    (start, end), (other_start, other_end) = _span(relation.first), _span(relation.second)
    match relation.kind:
        case "covers":
            return (start < other_start) & (other_start < end)
        case "apart":
            return (end <= other_start) | (other_end <= start)
        case "within":
            is_shorter = end - start < other_end - other_start
            return (other_start <= start) & (end <= other_end) & is_shorter
    goes_in = (start < other_start) & (other_start < end) & (end < other_end)
    return goes_in | ((other_start < start) & (start < other_end) & (other_end < end))


def value_of(forest: Forest, term: r.Term) -> pl.Expr:
    if isinstance(term, r.Attribute):
        return feature(forest, term.feature).at(pl.col(term.node))
    if isinstance(term, r.Distance):
        distance = pl.col(term.end) - pl.col(term.start)
        return distance if term.is_signed else distance.abs()
    return pl.lit(term)


def _span(edge: r.Edge) -> tuple[pl.Expr, pl.Expr]:
    ends = edge.head, edge.dependent
    return pl.min_horizontal(ends), pl.max_horizontal(ends)
