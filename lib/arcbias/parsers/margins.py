"""A *margin* says by how much a choice beat the nearest other: that of an arc, or of a move."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Numbers, by_reference, routine
from arcbias.learning.weights import Floats
from arcbias.systems.configuration import ROOT, Configuration
from arcbias.systems.steps import Steps

CONFIDENCE = "confidence"
"""A parser is asked for it by a column of this name, which is null."""


@by_reference
class Trace(NamedTuple):
    """Room for the moves of some parses. Those that do not fit are counted all the same."""

    moves: Integers
    """Rows of the place of a sentence's first word, a move and its label."""
    margins: Floats
    made: Numbers
    """One number."""

    @classmethod
    def with_room(cls, moves: int) -> Self:
        return cls(
            np.empty((moves, 3), np.int32), np.empty(moves, np.float32), np.zeros(1, np.int64)
        )


NO_TRACE = Trace.with_room(0)


def new_margins(words: pl.DataFrame) -> Floats:
    """Room for them. It is empty unless they are asked for."""
    return np.full(len(words) * (CONFIDENCE in words), np.inf, np.float32)


def as_confidence(margins: Floats) -> list[pl.Series]:
    return [pl.Series(CONFIDENCE, margins)] if len(margins) else []


@routine
def note_margins(
    steps: Steps,
    configuration: Configuration,
    classes: Integers,
    scores: Floats,
    chosen: int,
    margins: Floats,
) -> None:
    """A close rival casts doubt on the word that it would attach, and on the chosen move's."""
    permitted, move = steps.permitted(configuration) if len(margins) else 0, 0
    while permitted >> move:
        if permitted >> move & 1:
            rival = -np.inf
            for other in range(len(classes)):
                if classes[other, 0] == move and other != chosen:
                    rival = max(rival, scores[other])
            for own in (move, classes[chosen, 0] + 0):
                word = steps.arc(configuration, own)[1]
                if word > ROOT:
                    margins[word - 1] = min(margins[word - 1], scores[chosen] - rival)
        move += 1


@routine
def note_move(
    trace: Trace, first: int, permitted: int, classes: Integers, scores: Floats, chosen: int
) -> None:
    """Its margin is over the best other class that is permitted, and infinite if there is none."""
    rival = -np.inf
    for other in range(len(classes) if len(trace.moves) else 0):
        if other != chosen and permitted >> classes[other, 0] & 1:
            rival = max(rival, scores[other])
    record_move(
        trace, first, classes[chosen, 0] + 0, classes[chosen, 1] + 0, scores[chosen] - rival
    )


@routine
def record_move(trace: Trace, first: int, move: int, label: int, margin: float) -> None:
    row = trace.made[0]
    if row < len(trace.moves):
        trace.moves[row, 0], trace.moves[row, 1], trace.moves[row, 2] = first, move, label
        trace.margins[row] = margin
    if len(trace.moves):
        trace.made[0] += 1
