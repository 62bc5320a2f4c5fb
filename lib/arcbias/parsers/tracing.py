"""The moves that a trained parser makes, each with its margin and its cost."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Flags, Integers, Numbers, Offsets, kernel
from arcbias.parsers.correcting import CORRECTED
from arcbias.parsers.examples import make_buildable
from arcbias.parsers.margins import Trace
from arcbias.parsers.roots import with_dummy_root
from arcbias.parsers.transition import TransitionParser
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    Tree,
    buffer_size,
    load_tree,
    reset,
    stack_size,
)
from arcbias.systems.registry import costs_of, steps_of
from arcbias.systems.steps import Costs, Steps
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import known_where, texts
from arcbias.treebank.trees import longest_sentence

TracingPredictor = Callable[[pl.DataFrame, Trace], pl.DataFrame]
_STACK, _BUFFER, _HEAD, _DEPENDENT, _COST, _FACTS = range(6)


class Gold(NamedTuple):
    """The trees as the parser would learn them: lifted if need be, and with any dummy root."""

    heads: Integers
    offsets: Offsets
    is_costed: Flags
    """For each sentence."""

    @classmethod
    def of(cls, parser: TransitionParser, heads: pl.Series, ids: pl.Series) -> Self:
        """A sentence that has a null among its `heads` gets no costs."""
        words = pl.DataFrame({"id": ids, "head": heads})
        is_known = np.logical_and.reduceat(
            heads.is_not_null().to_numpy(), sentence_offsets(words)[:-1]
        )
        words = words.fill_null(ROOT)
        words = with_dummy_root(words, "_") if parser.variant.has_dummy else words
        own, offsets = words["head"].to_numpy().copy(), sentence_offsets(words)
        if (is_costed := is_known & bool(parser.system.cost)).any():
            parser.lifting.lift(own, labels := np.zeros_like(own), offsets)
            make_buildable(parser.variant, own, labels, offsets)
        return cls(own, offsets, is_costed)


def traced(
    parser: TransitionParser,
    predict: TracingPredictor,
    words: pl.DataFrame,
    gold: Gold,
    is_corrected: bool,
) -> pl.DataFrame:
    """A row for each move. Its `row` is that of its sentence's first word."""
    parse, trace, bounds = _parsed(parser, predict, words, gold.offsets)
    facts, corrections = _facts(parser, gold, trace, bounds)
    firsts = sentence_offsets(words)
    if is_corrected:
        columns = map(pl.Series, CORRECTED, corrections.repeat(np.diff(firsts), 0).T)
        parse, trace, bounds = _parsed(parser, predict, words.hstack([*columns]), gold.offsets)
        facts, _ = _facts(parser, gold, trace, bounds)

    counts = np.diff(bounds)
    first, length = firsts[:-1].repeat(counts), np.diff(firsts).repeat(counts)
    head, dependent, cost = facts[:, _HEAD], facts[:, _DEPENDENT], facts[:, _COST]
    row = np.where(has_arc := dependent != NONE, first + dependent - 1, 0).astype(np.uint32)
    of_arcs = (
        pl.Series("head", np.where(head > length, ROOT, head)),
        pl.Series("dependent", dependent),
        parse["deprel"][row],
        parse["head"][row].alias("final_head"),
    )
    return pl.DataFrame(
        [
            pl.Series("row", first.astype(np.uint32)),
            pl.Series("step", np.arange(len(facts)) - bounds[:-1].repeat(counts) + 1, pl.Int32),
            pl.Series("stack", facts[:, _STACK]),
            pl.Series("buffer", facts[:, _BUFFER]),
            texts("move", parser.system.move_names, trace.moves[:, 1]),
            *(known_where(has_arc, each) for each in of_arcs),
            known_where(np.isfinite(trace.margins), pl.Series("margin", trace.margins, pl.Float64)),
            known_where(cost != NONE, pl.Series("cost", cost)),
        ]
    )


def _parsed(
    parser: TransitionParser, predict: TracingPredictor, words: pl.DataFrame, offsets: Offsets
) -> tuple[pl.DataFrame, Trace, Offsets]:
    """The parse, its moves in the order of the sentences, and where each sentence's start."""
    lengths = np.diff(offsets)
    room = int((4 * lengths + parser.system.scans * lengths**2 // 2).sum())
    parse = predict(words, trace := Trace.with_room(room))
    if (count := trace.made[0]) > len(trace.moves):
        parse = predict(words, trace := Trace.with_room(count))
    order = trace.moves[:count, 0].argsort(kind="stable")
    trace = trace._replace(moves=trace.moves[order], margins=trace.margins[order])
    return parse, trace, trace.moves[:, 0].searchsorted(offsets)


def _facts(
    parser: TransitionParser, gold: Gold, trace: Trace, bounds: Offsets
) -> tuple[Integers, Numbers]:
    variant, longest = parser.variant, longest_sentence(gold.offsets)
    rows = variant.new_configuration(longest), variant.new_gold(longest, bool(gold.is_costed.any()))
    weighed = np.zeros((len(variant.system.moves), 2), np.int32)
    system = steps_of(variant.system), costs_of(variant.system)
    return _follow(*system, *rows, weighed, gold, trace.moves, bounds)


@kernel
def _follow(
    steps: Steps,
    costs: Costs,
    configuration: Configuration,
    tree: Tree,
    weighed: Integers,
    gold: Gold,
    moves: Integers,
    bounds: Offsets,
) -> tuple[Integers, Numbers]:
    """Each move's facts, and for each sentence the correction of its first costly move."""
    facts = np.full((len(moves), _FACTS), NONE, np.int32)
    corrections = np.zeros((len(bounds) - 1, 2), np.int64)
    for sentence in range(len(bounds) - 1):
        heads = gold.heads[gold.offsets[sentence] : gold.offsets[sentence + 1]]
        if gold.is_costed[sentence]:
            load_tree(tree, heads, np.zeros_like(heads))
            steps.prepare(tree)
        reset(configuration, len(heads))
        steps.start(configuration)
        for row in range(bounds[sentence], bounds[sentence + 1]):
            move = moves[row, 1] + 0
            facts[row, _STACK] = stack_size(configuration)
            facts[row, _BUFFER] = buffer_size(configuration)
            facts[row, _HEAD], facts[row, _DEPENDENT] = steps.arc(configuration, move)
            if gold.is_costed[sentence]:
                costs.weigh(configuration, tree, 1 << move, weighed)
                facts[row, _COST] = weighed[move, 0]
            if facts[row, _COST] > 0 and not corrections[sentence, 1]:
                permitted = steps.permitted(configuration)
                costs.weigh(configuration, tree, permitted, weighed)
                corrections[sentence, 0] = row - bounds[sentence]
                for other in range(len(weighed)):
                    corrections[sentence, 1] |= permitted & (weighed[other, 0] == 0) << other
            steps.make(configuration, move, moves[row, 2] + 0)
    return facts, corrections
