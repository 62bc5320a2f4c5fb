"""Steer a greedy parser past one move of each sentence: there it must take one of some others."""

from functools import cache

import numpy as np

from arcbias._core.jit import Numbers
from arcbias.systems.configuration import (
    Configuration,
    moves_made,
    sentence_length,
    set_work,
    work,
)
from arcbias.systems.registry import steps_of
from arcbias.systems.steps import Steps, recompiled
from arcbias.systems.system import System

CORRECTED = ("corrected step", "corrected moves")
"""On a sentence's first word: how many moves come before, and a bit for each that may be made."""
_NEXT_WORD, _FIRST_WORD, _FIRST_CELL = range(3)
"""Cells of the workspace, which goes on with three for each word. The bits take two of those."""
_HALF = 30


def cells_for(corrections: Numbers) -> Numbers:
    """The workspace for a row of the CORRECTED columns for each word."""
    steps, bits = corrections.T
    return np.append([0, 0], np.column_stack((steps, bits >> _HALF, bits % (1 << _HALF))))


@cache
def correcting(system: System) -> Steps:
    own_start, own_permitted, *_ = plain = steps_of(system)

    def start(configuration: Configuration) -> None:
        first = work(configuration, _NEXT_WORD)
        set_work(configuration, _FIRST_WORD, first)
        set_work(configuration, _NEXT_WORD, first + sentence_length(configuration))
        own_start(configuration)

    def permitted(configuration: Configuration) -> int:
        own, cell = own_permitted(configuration), _FIRST_CELL + 3 * work(configuration, _FIRST_WORD)
        wanted = work(configuration, cell + 1) << _HALF | work(configuration, cell + 2)
        is_due = moves_made(configuration) == work(configuration, cell) and own & wanted != 0
        return own & wanted if is_due else own

    return recompiled(system, plain, "correcting", start=start, permitted=permitted)
