"""An arc's *margin*: by how much it beat the nearest choice that would have changed it."""

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, routine
from arcbias.learning.weights import Floats
from arcbias.systems.configuration import ROOT, Configuration
from arcbias.systems.steps import Steps

CONFIDENCE = "confidence"
"""A parser is asked for it by a column of this name, which is null."""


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
