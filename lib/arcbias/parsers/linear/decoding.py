"""Parse greedily: in each configuration, take the best class whose move is permitted."""

import numpy as np

from arcbias._core.jit import Integers, lean_kernel, step
from arcbias.learning.weights import Floats, Rows
from arcbias.parsers.features.encoding import EncodedWords
from arcbias.parsers.features.extraction import Extractor, extract
from arcbias.parsers.linear.weights import Weights, score_keys
from arcbias.parsers.margins import Trace, note_margins, note_move, record_move
from arcbias.systems.configuration import NONE, Configuration, head_of, label_of, reset
from arcbias.systems.steps import Steps

_LAST_RESORTS = ("SHIFT", "NO_ARC", "REDUCE", "RIGHT")


def last_resorts(move_names: list[str]) -> Integers:
    """The order in which moves are taken if a tiny training set never showed a permitted one."""
    ordered = dict.fromkeys([*_LAST_RESORTS, *move_names])
    return np.array([move_names.index(name) for name in ordered if name in move_names], np.int32)


@lean_kernel
def decode(
    steps: Steps,
    configuration: Configuration,
    extractor: Extractor,
    sentences: EncodedWords,
    classes: Integers,
    resorts: Integers,
    weights: Weights,
    margins: Floats,
    trace: Trace,
    rows: Rows,
    scores: Floats,
    heads: Integers,
    labels: Integers,
) -> None:
    """Fill in each word's head and label: NONE where it was given none."""
    for sentence in range(len(sentences.offsets) - 1):
        first = sentences.offsets[sentence]
        words = sentences.words[first : sentences.offsets[sentence + 1]]
        reset(configuration, len(words))
        steps.start(configuration)
        permitted = steps.permitted(configuration)
        while permitted:
            keys = extractor.keys[: extract(extractor, steps, configuration, words)]
            score_keys(weights, keys, rows, scores)
            best = _best(permitted, classes, scores)
            if best == NONE:
                move, label = _last_resort(permitted, resorts), NONE + 0
                record_move(trace, first, move + 0, label, np.inf)
            else:
                move, label = classes[best, 0], classes[best, 1]
                note_margins(steps, configuration, classes, scores, best, margins[first:])
                note_move(trace, first, permitted, classes, scores, best)
            steps.make(configuration, move, label)
            permitted = steps.permitted(configuration)
        for word in range(len(words)):
            heads[first + word] = head_of(configuration, word + 1)
            labels[first + word] = label_of(configuration, word + 1)


@step
def _best(permitted: int, classes: Integers, scores: Floats) -> int:
    best = NONE
    for candidate in range(len(classes)):
        if permitted >> classes[candidate, 0] & 1 and (
            best == NONE or scores[candidate] > scores[best]
        ):
            best = candidate
    return best


@step
def _last_resort(permitted: int, resorts: Integers) -> int:
    place = 0
    while not permitted >> resorts[place] & 1:
        place += 1
    return resorts[place]  # type: ignore[no-any-return]
