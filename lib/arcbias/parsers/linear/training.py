"""Train the SVM on the oracle's moves.

Training alternates two steps. A *sweep* replays the derivations, scores all classes, and brings the
working set up to date; then the working set alone is refined. The instances outside it are not
stored but made anew, so memory follows the number of hard decisions and not of all decisions.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, Offsets, by_reference, lean_kernel, step
from arcbias.learning.weights import Floats, Rows
from arcbias.parsers.features.encoding import EncodedWords
from arcbias.parsers.features.extraction import Extractor, extract
from arcbias.parsers.linear.svm import (
    CANDIDATES,
    NEAR,
    WorkingSet,
    admit,
    ascend,
    choose_candidates,
    doubled,
    is_full,
    new_working_set,
    refine,
)
from arcbias.parsers.linear.weights import (
    Weights,
    new_weights,
    room_to_score,
    rows_in_use,
    score_keys,
    score_rows,
)
from arcbias.systems.configuration import Configuration, reset
from arcbias.systems.registry import steps_of
from arcbias.systems.steps import Steps
from arcbias.systems.system import Variant
from arcbias.treebank.trees import longest_sentence

_PASSES = (3, 10, 10, 10, 10, 16)
"""Over the working set, after each sweep. More would bring a parse no closer to MaltParser's."""
_SKIPS_PER_MARGIN = 2
_OUTSIDE = -1


@by_reference
class Instances(NamedTuple):
    """Every decision of the oracle, and what the learner remembers of it."""

    right_class: NDArray[np.int16]
    offsets: Offsets
    member: Integers
    """Its place in the working set, or _OUTSIDE."""
    skips: NDArray[np.uint8]
    """How many more sweeps may pass it by, since its right class was far ahead."""

    @classmethod
    def of(cls, right_class: Integers, offsets: Offsets) -> Self:
        members = np.full(len(right_class), _OUTSIDE, np.int32)
        return cls(right_class.astype(np.int16), offsets, members, np.zeros(len(members), np.uint8))


def learn(
    variant: Variant,
    extractor: Extractor,
    sentences: EncodedWords,
    classes: Integers,
    instances: Instances,
    c: float,
    generator: np.random.Generator,
) -> Weights:
    """The weights that tell each instance's right class from the others."""
    features, small_keys = len(extractor.keys), extractor.small_keys
    no_rows = np.empty(0, np.uint64), np.empty((0, len(classes)), np.float32)
    weights = new_weights(*no_rows, small_keys, room=len(sentences.words) // 2 + features)
    working = new_working_set(features, room=len(sentences.words), c=c)
    configuration = variant.new_configuration(longest_sentence(sentences.offsets))
    (rows, scores), gains = room_to_score(weights, features), np.empty(CANDIDATES, np.float32)
    given = steps_of(variant.system), configuration, extractor, sentences, classes, instances
    for passes in _PASSES:
        order = generator.permutation(len(sentences.offsets) - 1)
        while True:
            done = _sweep(*given, order, weights, working, rows, scores, gains)
            if done == len(order):
                break
            order = order[done:]
            if is_full(working):
                working = doubled(working)
            else:
                weights = new_weights(*rows_in_use(weights), small_keys, room=len(weights.keys))
        refine(working, weights.matrix, passes, generator)
    return weights


@lean_kernel
def _sweep(
    steps: Steps,
    configuration: Configuration,
    extractor: Extractor,
    sentences: EncodedWords,
    classes: Integers,
    instances: Instances,
    order: NDArray[np.int64],
    weights: Weights,
    working: WorkingSet,
    rows: Rows,
    scores: Floats,
    gains: Floats,
) -> int:
    """Visit the sentences in order, until room runs out. Gives the number that were finished."""
    for finished, sentence in enumerate(order):
        words = sentences.words[sentences.offsets[sentence] : sentences.offsets[sentence + 1]]
        reset(configuration, len(words))
        steps.start(configuration)
        for instance in range(instances.offsets[sentence], instances.offsets[sentence + 1]):
            right_class = instances.right_class[instance]
            if instances.skips[instance]:
                instances.skips[instance] -= 1
            elif instances.member[instance] == _OUTSIDE:
                keys = extractor.keys[: extract(extractor, steps, configuration, words)]
                score_keys(weights, keys, rows, scores)
                spare = _margin(scores, len(classes), right_class) - (1 + NEAR)
                if spare >= 0:
                    instances.skips[instance] = min(spare * _SKIPS_PER_MARGIN, len(_PASSES))
                elif is_full(working) or weights.used[0] + len(keys) > len(weights.keys):
                    return finished
                else:
                    instances.member[instance] = admit(working, right_class, keys, weights)
            else:
                member = instances.member[instance]
                score_rows(weights.matrix, working.rows[member, : working.lengths[member]], scores)
            member = instances.member[instance]
            if member > _OUTSIDE:
                count = choose_candidates(working, member, scores, len(classes), gains)
                ascend(working, member, count, gains, weights.matrix)
            steps.make(configuration, classes[right_class, 0], classes[right_class, 1])
    return len(order)


@step
def _margin(scores: Floats, classes: int, right_class: int) -> float:
    """How far the right class is ahead of the best wrong one."""
    own = scores[right_class]
    scores[right_class] = -np.inf
    rival = np.float32(-np.inf)
    for candidate in range(classes):
        if scores[candidate] > rival:
            rival = scores[candidate]
    scores[right_class] = own
    return float(own - rival)
