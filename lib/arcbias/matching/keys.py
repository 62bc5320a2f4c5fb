"""The key of each match, as the text that Grew gives it."""

from collections.abc import Sequence

import polars as pl

from arcbias.matching import request as r
from arcbias.matching.conditions import condition, value_of
from arcbias.matching.matcher import Matcher

UNDEFINED, NO_EDGE = "__undefined__", "__none__"


def key_of(matcher: Matcher, matches: pl.DataFrame, parts: Sequence[r.KeyPart]) -> pl.Expr:
    """Null if the request has no key."""
    texts = [_text(matcher, matches, part).fill_null(UNDEFINED) for part in parts]
    if len(texts) > 1:
        return "(" + pl.concat_str(texts, separator=",") + ")"
    return texts[0] if texts else pl.lit(None, pl.String)


def _text(matcher: Matcher, matches: pl.DataFrame, part: r.KeyPart) -> pl.Expr:
    forest = matcher.forest

    def label(edge: r.Edge) -> pl.Expr:
        text = value_of(forest, r.Attribute(edge.dependent, r.LABEL))
        return pl.when(condition(forest, edge)).then(text)

    match part:
        case r.FirstPresent(attributes):
            return pl.coalesce(value_of(forest, each) for each in attributes)
        case r.WordOrder(nodes):
            return _word_order(nodes)
        case r.Link(edge, is_either_way):
            back = ["-" + label(r.Edge(edge.dependent, edge.head))] if is_either_way else []
            return pl.coalesce(label(edge), *back, pl.lit(NO_EDGE))
        case r.Distance():
            return value_of(forest, part).cast(pl.String)
    does_hold = pl.Series(matcher.can_extend(matches, part))
    return pl.when(does_hold).then(pl.lit("Yes")).otherwise(pl.lit("No"))


def _word_order(nodes: Sequence[str]) -> pl.Expr:
    """Of two names for one node, the one that was written first comes first."""
    ranks = [
        pl.sum_horizontal(
            pl.col(other) <= pl.col(node) if earlier < number else pl.col(other) < pl.col(node)
            for earlier, other in enumerate(nodes)
        )
        for number, node in enumerate(nodes)
    ]

    def spelt(of_matches: pl.Series) -> pl.Series:
        """Each order is spelt once."""
        orders = of_matches.struct.unnest()
        distinct = orders.unique()
        texts = [" << ".join(sorted(nodes, key=row.__getitem__)) for row in distinct.to_dicts()]
        spellings = distinct.with_columns(pl.Series("the text", texts))
        return orders.join(spellings, nodes, "left", maintain_order="left")["the text"]

    return pl.struct(map(pl.Expr.alias, ranks, nodes)).map_batches(spelt, pl.String)
