"""Take a system through one sentence in plain Python, and keep every configuration.

Each function gives a row for each move: the items at each origin before it, the `move`, and the
`head` and `dependent` of its arc.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.systems.configuration import NONE, ROOT, Configuration, head_of, load_tree, reset
from arcbias.systems.oracles import OUTSIDE_CLASS
from arcbias.systems.registry import SYSTEMS
from arcbias.systems.steps import joined_steps
from arcbias.systems.system import Variant


def replay(variant: Variant, heads: Sequence[int]) -> pl.DataFrame:
    """The moves of the oracle for a tree."""
    SYSTEMS.ensure_checked(system := variant.system)
    steps, words = joined_steps(system), len(heads)
    tree = [*(head or words + 1 for head in heads), ROOT] if variant.has_dummy else heads
    gold = variant.new_gold(len(tree))
    load_tree(gold, np.array(tree, np.int32), np.zeros(len(tree), np.int32))
    steps.prepare(gold)
    moves, end = _follow(variant, len(tree), lambda now: steps.advise(now, gold)[0])
    is_missed = (head and head_of(end, word) != head for word, head in enumerate(heads, 1))
    if steps.permitted(end) or any(is_missed):
        raise ArcbiasError(
            f"{system.name} cannot build this tree: it is outside the system's class"
        )
    return moves


def random_moves(variant: Variant, words: int, generator: np.random.Generator) -> pl.DataFrame:
    """The moves of a random walk, drawn as the compiled one draws them."""
    SYSTEMS.ensure_checked(system := variant.system)
    permitted = joined_steps(system).permitted

    def choose(configuration: Configuration) -> int:
        moves = [move for move in sorted(system.moves) if permitted(configuration) >> move & 1]
        return int(moves[int(generator.random() * len(moves))])

    return _follow(variant, words + variant.has_dummy, choose)[0]


def listed_moves(variant: Variant, words: int, names: Iterable[str]) -> pl.DataFrame:
    """The moves that a parser has made."""
    moves = map(variant.system.move_names.index, names)
    return _follow(variant, words + variant.has_dummy, lambda _: next(moves))[0]


def _follow(
    variant: Variant, length: int, choose: Callable[[Configuration], int]
) -> tuple[pl.DataFrame, Configuration]:
    system, configuration = variant.system, variant.new_configuration(length)
    steps = joined_steps(system)
    reset(configuration, length)
    steps.start(configuration)
    rows = []
    while steps.permitted(configuration) and (move := choose(configuration)) != OUTSIDE_CLASS:
        lists = [
            list(
                takewhile(
                    lambda item: item != NONE,
                    (origin(configuration, at) for at in range(length + 1)),
                )
            )
            for origin in system.origins.values()
        ]
        arc = [None if item == NONE else item for item in system.arc(configuration, move)]
        rows.append((*lists, system.move_names[move], *arc))
        steps.make(configuration, move, 0)
    schema: dict[str, Any] = {**dict.fromkeys(system.origins, pl.List(pl.Int32)), "move": pl.String}
    schema |= {"head": pl.Int32, "dependent": pl.Int32}
    return pl.DataFrame(rows, schema, orient="row"), configuration
