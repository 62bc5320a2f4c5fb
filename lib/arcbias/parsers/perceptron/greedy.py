"""Train a greedy parser, one decision at a time.

Under the static oracle it follows the one gold derivation. Under the dynamic one (Goldberg & Nivre
2012), any move of least cost is right, and after the first epoch it mostly follows its own moves.
So it learns what to do once it has made a mistake.
"""

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, lean_kernel, step
from arcbias.learning.table import is_crowded
from arcbias.parsers.examples import Examples, class_cost
from arcbias.parsers.features.encoding import EncodedWords
from arcbias.parsers.perceptron.scoring import (
    Dropout,
    Scorer,
    reinforce,
    score_classes,
    thin,
)
from arcbias.systems.configuration import Configuration, Tree, load_tree, reset
from arcbias.systems.steps import Costs

_MARGIN = 10
"""The right class is reinforced until it leads by this much."""


@lean_kernel
def learn_greedily(
    scorer: Scorer,
    sentences: EncodedWords,
    examples: Examples,
    order: NDArray[np.int64],
    moment: int,
    dropout: Dropout,
    generator: np.random.Generator,
    configuration: Configuration,
    costs: Costs,
    gold: Tree,
    weighed: Integers,
    is_dynamic: bool,
    exploration: float,
) -> int:
    """Visit sentences in `order` until the table is crowded. Gives the number that were visited.

    `weighed` is room for the costs.
    """
    steps = scorer.steps
    for done, sentence in enumerate(order):
        if is_crowded(scorer.table):
            return done
        first, end = sentences.offsets[sentence], sentences.offsets[sentence + 1]
        words = sentences.words[first:end]
        thin(scorer, dropout, generator)
        if is_dynamic:
            load_tree(gold, examples.heads[first:end], examples.labels[first:end])
            steps.prepare(gold)
        reset(configuration, len(words))
        steps.start(configuration)
        place, permitted = examples.offsets[sentence], steps.permitted(configuration)
        while permitted and (is_dynamic or place < examples.offsets[sentence + 1]):
            score_classes(scorer, configuration, words)
            if is_dynamic:
                costs.weigh(configuration, gold, permitted, weighed)
                right, wrong = _best_by_cost(scorer, permitted, weighed)
            else:
                right = examples.path[place]
                wrong = _best_other(scorer, permitted, right)
            lead = scorer.scores[right] - scorer.scores[wrong] if wrong else np.inf
            if lead <= _MARGIN:
                for chosen, amount in ((right, 1.0), (wrong, -1.0)):
                    reinforce(scorer, configuration, words, chosen, amount, moment + done)
            taken = wrong if lead < 0 and generator.random() < exploration else right
            steps.make(configuration, scorer.classes[taken, 0], scorer.classes[taken, 1])
            place, permitted = place + 1, steps.permitted(configuration)
    return len(order)


@step
def _best_other(scorer: Scorer, permitted: int, right: int) -> int:
    """The best permitted class but one. 0 if there is none."""
    best = 0
    for candidate in range(1, len(scorer.classes) - 1):
        is_better = not best or scorer.scores[candidate] > scorer.scores[best]
        if is_better and candidate != right and permitted >> scorer.classes[candidate, 0] & 1:
            best = candidate
    return best


@step
def _best_by_cost(scorer: Scorer, permitted: int, weighed: Integers) -> tuple[int, int]:
    """The best class of least cost, and the best other."""
    right, wrong, least = 0, 0, 1 << 30
    for candidate in range(1, len(scorer.classes) - 1):
        move, label = scorer.classes[candidate, 0], scorer.classes[candidate, 1]
        if not permitted >> move & 1:
            continue
        cost = class_cost(weighed, move, label)
        loser = candidate
        if cost < least:
            right, loser, least = candidate, right, cost
        elif cost == least:
            right = candidate if scorer.scores[candidate] > scorer.scores[right] else right
            loser = 0
        if loser and (not wrong or scorer.scores[loser] > scorer.scores[wrong]):
            wrong = loser
    return right, wrong
