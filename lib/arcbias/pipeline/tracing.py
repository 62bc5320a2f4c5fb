"""Take words through a model as far as its parser, and record that parser's moves."""

from collections.abc import Sequence

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.parsers.parser import Parser
from arcbias.parsers.tracing import Gold, traced
from arcbias.parsers.transition import TransitionParser
from arcbias.pipeline.part import Part
from arcbias.pipeline.parts import ParserPart
from arcbias.treebank.arcs import DOCUMENT

_NAMES = ("treebank", "split", DOCUMENT, "sentence", "sent_id")


def traceable(parser: Parser, parts: Sequence[Part], is_corrected: bool) -> TransitionParser:
    if not isinstance(parser, TransitionParser):
        raise ArcbiasError(f"{parser.default_name} makes no moves, so it has no trace")
    if not parser.can_trace:
        raise ArcbiasError(
            f"{parser.program} does not say which moves it makes. The built-in parser agrees with"
            " it closely, and has a trace"
        )
    if sum("head" in part.writes for part in parts) > 1:
        raise ArcbiasError("a model with specialists has several parsers, and so no one trace")
    if is_corrected and not parser.system.cost:
        raise ArcbiasError(f"{parser.system.name} has no cost, so no move is known to be wrong")
    if is_corrected and getattr(parser, "beam", 1) > 1:
        raise ArcbiasError("a beam follows many derivations, so it has no one move to correct")
    return parser


def trace_of(
    parser: TransitionParser,
    parts: Sequence[Part],
    words: pl.DataFrame,
    shown: pl.DataFrame,
    heads: pl.Series,
    is_corrected: bool,
) -> pl.DataFrame:
    """`shown` has the columns of the words that the parts read, and `heads` are the gold ones."""
    gold = Gold.of(parser, heads, words["id"])
    if is_corrected and not gold.is_costed.all():
        raise ArcbiasError("to correct a move takes the right tree, and some words have no head")
    for part in parts:
        if isinstance(part, ParserPart):
            moves = traced(parser, part.opened, part.shown(shown), gold, is_corrected)
            break
        shown = part.apply(shown)
    names = words.select(pl.selectors.by_name(_NAMES, require_all=False))
    return names[moves["row"]].hstack(moves.drop("row"))
