"""Beam search, and global training with max-violation updates (Huang, Fayong & Guo 2012).

The beam holds the best few derivations of one length. One that has ended goes on with an *idle*
move, which has weights of its own (Zhu et al. 2013). A beam of one is a greedy search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers, by_reference, lean_kernel, routine, step
from arcbias.learning.table import is_crowded
from arcbias.learning.weights import Floats
from arcbias.parsers.examples import Examples
from arcbias.parsers.features.encoding import EncodedWords
from arcbias.parsers.margins import Trace, note_margins, note_move
from arcbias.parsers.perceptron.scoring import (
    Dropout,
    Scorer,
    forget,
    reinforce,
    score_classes,
    thin,
)
from arcbias.systems.configuration import NONE, Configuration, copy_row, head_of, label_of, reset
from arcbias.systems.steps import Steps

_FIRST_MOVES = 256


@by_reference
class Beam(NamedTuple):
    """Room for a search. Items and candidates are in the order of their scores, the best first."""

    rows: Integers
    """Configurations: one for each item, and lastly one for the gold derivation."""
    row_of: Integers
    """For each item, and in a second row for each candidate."""
    totals: NDArray[np.float64]
    """Likewise."""
    permitted: NDArray[np.int64]
    """For each row."""
    choices: Integers
    """For each candidate, the item that it extends and its class."""
    children: Integers
    """For each item, the number of its candidates."""
    free: Integers
    history: Integers
    """The `choices` at each move so far."""
    path: Integers
    """The classes of one derivation."""
    is_cut: Flags
    """One flag: whether the last search stopped because those two were too short."""


def new_beam(configuration: Configuration, width: int) -> Beam:
    return Beam(
        np.tile(configuration, (width + 1, 1)),
        np.zeros((2, width), np.int32),
        np.zeros((2, width)),
        np.zeros(width + 1, np.int64),
        np.zeros((width, 2), np.int32),
        np.zeros(width, np.int32),
        np.zeros(width, np.int32),
        np.empty((_FIRST_MOVES, width, 2), np.int32),
        np.empty(_FIRST_MOVES, np.int32),
        np.zeros(1, np.bool_),
    )


def lengthened(beam: Beam) -> Beam:
    """With room for longer derivations."""
    history = np.empty((4 * len(beam.path), *beam.history.shape[1:]), np.int32)
    return beam._replace(history=history, path=np.empty(len(history), np.int32))


def decode(
    scorer: Scorer, beam: Beam, sentences: EncodedWords, margins: Floats, trace: Trace
) -> tuple[Integers, Integers]:
    """Each word's head and label: NONE where it was given none."""
    (heads, labels), done = np.empty((2, len(sentences.words)), np.int32), 0
    while True:
        done = _decode(scorer, beam, sentences, done, margins, trace, heads, labels)
        if not beam.is_cut[0]:
            return heads, labels
        beam = lengthened(beam)


@lean_kernel
def _decode(
    scorer: Scorer,
    beam: Beam,
    sentences: EncodedWords,
    done: int,
    margins: Floats,
    trace: Trace,
    heads: Integers,
    labels: Integers,
) -> int:
    """Go on after the sentences that are `done`, until a search is cut. Gives their new number."""
    is_replayed = len(margins) > 0 or len(trace.moves) > 0
    for sentence in range(done, len(sentences.offsets) - 1):
        first, end = sentences.offsets[sentence], sentences.offsets[sentence + 1]
        forget(scorer)
        words = sentences.words[first:end]
        moves = _search(scorer, beam, words, heads[:0], is_replayed)
        if beam.is_cut[0]:
            return sentence
        best = beam.rows[beam.row_of[0, 0]]
        for word in range(end - first):
            heads[first + word], labels[first + word] = (
                head_of(best, word + 1),
                label_of(best, word + 1),
            )
        for item in range(1, len(beam.children) * (len(margins) > 0)):
            _note_rival(beam, item, margins[first:end])
        # The search has left the last row at the sentence's start.
        configuration, classes = beam.rows[-1], scorer.classes[1:-1]
        for chosen in beam.path[:moves]:
            if chosen <= len(classes):
                score_classes(scorer, configuration, words)
                rivals = classes, scorer.scores[1:], chosen - 1
                note_margins(scorer.steps, configuration, *rivals, margins[first:])
                note_move(trace, first, scorer.steps.permitted(configuration), *rivals)
                scorer.steps.make(configuration, classes[chosen - 1, 0], classes[chosen - 1, 1])
    return len(sentences.offsets) - 1


@lean_kernel
def learn_globally(
    scorer: Scorer,
    sentences: EncodedWords,
    examples: Examples,
    order: NDArray[np.int64],
    moment: int,
    dropout: Dropout,
    generator: np.random.Generator,
    beam: Beam,
) -> int:
    """Visit sentences in `order` until the table is crowded or a search is cut.

    Gives the number that were finished.
    """
    steps, idle, configuration = scorer.steps, len(scorer.classes) - 1, beam.rows[-1]
    wrong = beam.path
    for done, sentence in enumerate(order):
        if is_crowded(scorer.table):
            return done
        words = sentences.words[sentences.offsets[sentence] : sentences.offsets[sentence + 1]]
        gold = examples.path[examples.offsets[sentence] : examples.offsets[sentence + 1]]
        if not len(gold):
            continue
        if not beam.is_cut[0]:
            thin(scorer, dropout, generator)
        moves = _search(scorer, beam, words, gold, len(gold) > 0)
        if beam.is_cut[0]:
            return done
        shared = 0
        while shared < min(moves, len(gold)) and wrong[shared] == gold[shared]:
            shared += 1
        for path, amount in ((gold, 1.0), (wrong, -1.0)):
            reset(configuration, len(words))
            steps.start(configuration)
            for time in range(moves):
                chosen = path[time] if time < len(path) else idle
                if time >= shared:
                    reinforce(scorer, configuration, words, chosen, amount, moment + done)
                if chosen != idle:
                    steps.make(configuration, scorer.classes[chosen, 0], scorer.classes[chosen, 1])
    return len(order)


@routine
def _search(scorer: Scorer, beam: Beam, words: Integers, gold: Integers, is_traced: bool) -> int:
    """Leave the best derivation as the beam's first item. If it `is_traced`, put it in `path`.

    Given the `gold` classes, `path` gets those of the wrong derivation that was furthest ahead of
    them at any step, or none if the gold one wins. The result is their number.
    """
    history, path, beam.is_cut[0] = beam.history, beam.path, False
    steps, width, idle = scorer.steps, len(beam.children), len(scorer.classes) - 1
    for row in (0, width):
        reset(beam.rows[row], len(words))
        steps.start(beam.rows[row])
        beam.permitted[row] = steps.permitted(beam.rows[row])
    for item in range(width):
        beam.row_of[0, item], beam.totals[0, item] = 0, 0.0
    items, time, is_going = 1, 0, beam.permitted[0] != 0
    gold_item, gold_total = (0 if len(gold) else NONE), 0.0
    worst, worst_time = 0.0, 0

    while is_going or time < len(gold):
        right = gold[time] if time < len(gold) else idle
        if len(gold) and right == idle and beam.permitted[width]:
            # The oracle could not finish this tree, so nothing is known of what should follow.
            break
        candidates = 0
        for item in range(items):
            row = beam.row_of[0, item]
            score_classes(scorer, beam.rows[row], words)
            if item == gold_item:
                gold_total += scorer.scores[right]
            total = beam.totals[0, item]
            candidates = _offer(beam, scorer, item, total, beam.permitted[row], candidates)
        if len(gold) and gold_item == NONE:
            score_classes(scorer, beam.rows[width], words)
            gold_total += scorer.scores[right]

        if is_traced:
            if time == len(history):
                beam.is_cut[0] = True
                return 0
            earlier, gold_item = gold_item, NONE
            for candidate in range(candidates):
                parent, chosen = beam.choices[candidate, 0], beam.choices[candidate, 1]
                history[time, candidate, 0], history[time, candidate, 1] = parent, chosen
                if parent == earlier and chosen == right:
                    gold_item = candidate
            if not len(gold) or (gold_item != 0 and beam.totals[1, 0] - gold_total >= worst):
                worst, worst_time = beam.totals[1, 0] - gold_total, time + 1
            if right != idle:
                steps.make(beam.rows[width], scorer.classes[right, 0], scorer.classes[right, 1])
                beam.permitted[width] = steps.permitted(beam.rows[width])
        is_going = _advance(steps, scorer, beam, items, candidates)
        items, time = candidates, time + 1

    moves, item = 0 if gold_item == 0 else worst_time, 0
    for back in range(moves - 1, -1, -1):
        item, path[back] = history[back, item, 0], history[back, item, 1]
    return moves


@step
def _note_rival(beam: Beam, item: int, margins: Floats) -> None:
    """Another parse in the final beam casts doubt on the arcs that it lacks."""
    best, rival = beam.rows[beam.row_of[0, 0]], beam.rows[beam.row_of[0, item]]
    for word in range(1, len(margins) + 1):
        if head_of(best, word) != head_of(rival, word) or label_of(best, word) != label_of(
            rival, word
        ):
            margins[word - 1] = min(margins[word - 1], beam.totals[0, 0] - beam.totals[0, item])


@step
def _offer(
    beam: Beam, scorer: Scorer, item: int, total: float, permitted: int, candidates: int
) -> int:
    """Put an item's good continuations among the candidates. Gives their new number."""
    width, idle = len(beam.children), len(scorer.classes) - 1
    needed = beam.totals[1, width - 1] - total if candidates == width else -np.inf
    for chosen in range(1 if permitted else idle, idle if permitted else idle + 1):
        if scorer.scores[chosen] <= needed:
            continue
        if permitted and not permitted >> scorer.classes[chosen, 0] & 1:
            continue
        own, candidates = total + scorer.scores[chosen], min(candidates + 1, width)
        place = candidates - 1
        while place and beam.totals[1, place - 1] < own:
            beam.totals[1, place] = beam.totals[1, place - 1]
            beam.choices[place, 0] = beam.choices[place - 1, 0]
            beam.choices[place, 1] = beam.choices[place - 1, 1]
            place -= 1
        beam.totals[1, place], beam.choices[place, 0], beam.choices[place, 1] = own, item, chosen
        if candidates == width:
            needed = beam.totals[1, width - 1] - total
    return candidates


@step
def _advance(steps: Steps, scorer: Scorer, beam: Beam, items: int, candidates: int) -> bool:
    """Make the candidates the items. Gives whether any of them has still to end.

    An item's last candidate takes over its row, so only the others cost a copy.
    """
    for item in range(items):
        beam.children[item] = 0
    for candidate in range(candidates):
        beam.children[beam.choices[candidate, 0]] += 1
    free = 0
    for item in range(max(items, candidates)):
        if item >= items or not beam.children[item]:
            beam.free[free] = beam.row_of[0, item] if item < items else item
            free += 1

    is_going = False
    for candidate in range(candidates):
        parent, chosen = beam.choices[candidate, 0], beam.choices[candidate, 1]
        row = beam.row_of[0, parent]
        beam.children[parent] -= 1
        if beam.children[parent]:
            free -= 1
            copy_row(beam.rows[row], beam.rows[beam.free[free]])
            row = beam.free[free]
        if chosen != len(scorer.classes) - 1:
            steps.make(beam.rows[row], scorer.classes[chosen, 0], scorer.classes[chosen, 1])
            beam.permitted[row] = steps.permitted(beam.rows[row])
        beam.row_of[1, candidate] = row
        is_going |= beam.permitted[row] != 0
    for candidate in range(candidates):
        beam.row_of[0, candidate] = beam.row_of[1, candidate]
        beam.totals[0, candidate] = beam.totals[1, candidate]
    return is_going
