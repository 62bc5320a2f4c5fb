"""Follow an oracle through one sentence in plain Python, and keep every configuration."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.systems.configuration import NONE, ROOT, head_of, load_tree, reset
from arcbias.systems.oracles import OUTSIDE_CLASS
from arcbias.systems.registry import ensure_checked
from arcbias.systems.steps import joined_steps
from arcbias.systems.system import Variant


def replay(variant: Variant, heads: Sequence[int]) -> pl.DataFrame:
    """For each move, the items at each origin before it, the `move`, its `head` and `dependent`."""
    ensure_checked(system := variant.system)
    steps, words = joined_steps(system), len(heads)
    tree = [*(head or words + 1 for head in heads), ROOT] if variant.has_dummy else heads
    configuration, gold = variant.new_configuration(len(tree)), variant.new_gold(len(tree))
    load_tree(gold, np.array(tree, np.int32), np.zeros(len(tree), np.int32))
    steps.prepare(gold)
    reset(configuration, len(tree))
    steps.start(configuration)
    rows = []
    while steps.permitted(configuration):
        move, label = steps.advise(configuration, gold)
        if move == OUTSIDE_CLASS:
            break
        lists = [
            list(
                takewhile(
                    lambda item: item > NONE,
                    (origin(configuration, at) for at in range(len(tree) + 1)),
                )
            )
            for origin in system.origins.values()
        ]
        arc = [None if item == NONE else item for item in system.arc(configuration, move)]
        rows.append((*lists, system.move_names[move], *arc))
        steps.make(configuration, move, label)
    built = [head_of(configuration, word) for word in range(1, words + 1)]
    is_missed = (
        own != gold_head and head for own, gold_head, head in zip(built, tree, heads, strict=False)
    )
    if steps.permitted(configuration) or any(is_missed):
        raise ArcbiasError(
            f"{system.name} cannot build this tree: it is outside the system's class"
        )
    schema: dict[str, Any] = {**dict.fromkeys(system.origins, pl.List(pl.Int32)), "move": pl.String}
    return pl.DataFrame(rows, {**schema, "head": pl.Int32, "dependent": pl.Int32}, orient="row")
