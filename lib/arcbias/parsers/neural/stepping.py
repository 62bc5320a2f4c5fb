"""Take a batch of sentences through a system's moves, in one call of compiled code.

The network has already made a *row* of numbers for each place under each address. A configuration
then only picks some rows, which are its *looks*, and its scores are sums of those. Adding them up
here spares a call to PyTorch for each move, and a GPU a wait.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Integers, Numbers, by_reference, kernel, routine, step
from arcbias.learning.weights import Floats
from arcbias.parsers.examples import Examples, class_cost
from arcbias.parsers.features.extraction import Extractor, find_values
from arcbias.parsers.margins import Trace, note_margins, note_move
from arcbias.systems.configuration import (
    NONE,
    Configuration,
    Tree,
    head_of,
    label_of,
    load_tree,
    reset,
    sentence_length,
)
from arcbias.systems.steps import Costs, Steps

FORBIDDEN, WRONG, RIGHT = range(3)
"""What a class can be in a configuration."""
PAIR = 2
"""The first looks are at the two targets. Their rows are multiplied, and all others are added."""


@by_reference
class Walker(NamedTuple):
    """A system, with what the network looks at in its configurations and chooses from."""

    steps: Steps
    extractor: Extractor
    """Its atoms are the *facts*: labels so far, and how the targets stand to each other."""
    addresses: Integers
    """For each look at a word, which of the extractor's items it is."""
    first_facts: Integers
    """For each atom, the row of its first value."""
    classes: Integers
    """Rows of a move and a label."""
    configuration: Configuration


class Scorer(NamedTuple):
    """The network's numbers for one batch."""

    rows: Floats
    """Those of the facts, and then those of each place under each address."""
    first_place: int
    weights: Floats
    """From each hidden number to each class."""
    biases: Floats


class Teacher(NamedTuple):
    """With `is_dynamic`, a move is right if it costs least, and else if it is the examples's."""

    examples: Examples
    costs: Costs
    gold: Tree
    is_dynamic: bool
    exploration: float
    """The chance of following the network's own choice, right or wrong."""


@kernel
def parse_batch(
    walker: Walker,
    scorer: Scorer,
    rows: Numbers,
    starts: Numbers,
    lengths: Numbers,
    margins: Floats,
    trace: Trace,
) -> tuple[Integers, Integers]:
    """Each word's head and label: NONE where it was given none."""
    steps, configuration, classes = walker.steps, walker.configuration, walker.classes
    heads, labels = np.empty(lengths.sum(), np.int32), np.empty(lengths.sum(), np.int32)
    looks = np.empty(len(walker.addresses) + len(walker.first_facts), np.int64)
    hidden, scores = np.empty(len(scorer.weights), np.float32), np.empty_like(scorer.biases)
    marks, row = np.empty(len(classes), np.int8), 0
    for sentence in range(len(starts)):
        reset(configuration, lengths[sentence])
        steps.start(configuration)
        permitted = steps.permitted(configuration)
        while permitted:
            _mark_permitted(classes, permitted, marks)
            _look(walker, scorer.first_place, starts[sentence], looks)
            _score(scorer, looks, hidden, scores)
            chosen = _best(scores, marks, WRONG)
            note_margins(steps, configuration, classes, scores, chosen, margins[row:])
            note_move(trace, rows[row], permitted, classes, scores, chosen)
            steps.make(configuration, classes[chosen, 0], classes[chosen, 1])
            permitted = steps.permitted(configuration)
        for word in range(1, lengths[sentence] + 1):
            heads[row], labels[row] = head_of(configuration, word), label_of(configuration, word)
            row += 1
    return heads, labels


@kernel
def teach_batch(
    walker: Walker,
    scorer: Scorer,
    teacher: Teacher,
    sentences: Numbers,
    first_rows: Numbers,
    starts: Numbers,
    lengths: Numbers,
    generator: np.random.Generator,
) -> tuple[Numbers, NDArray[np.int8]]:
    """The looks and the classes' marks of each configuration on the way that offers a choice."""
    steps, configuration, classes = walker.steps, walker.configuration, walker.classes
    examples, count = teacher.examples, 0
    looks = np.empty((2 * lengths.sum(), len(walker.addresses) + len(walker.first_facts)), np.int64)
    marks = np.empty((len(looks), len(classes)), np.int8)
    hidden, scores = np.empty(len(scorer.weights), np.float32), np.empty_like(scorer.biases)
    weighed = np.zeros((classes[:, 0].max() + 1, 2), np.int32)
    for number, sentence in enumerate(sentences):
        first, end = first_rows[number], first_rows[number] + lengths[number]
        if teacher.is_dynamic:
            load_tree(teacher.gold, examples.heads[first:end], examples.labels[first:end])
            steps.prepare(teacher.gold)
        reset(configuration, lengths[number])
        steps.start(configuration)
        place, permitted = examples.offsets[sentence], steps.permitted(configuration)
        while permitted and (teacher.is_dynamic or place < examples.offsets[sentence + 1]):
            if count == len(looks):
                looks, marks = np.concatenate((looks, looks)), np.concatenate((marks, marks))
            choices = _mark_permitted(classes, permitted, marks[count])
            _look(walker, scorer.first_place, starts[number], looks[count])
            if teacher.is_dynamic:
                teacher.costs.weigh(configuration, teacher.gold, permitted, weighed)
                _mark_cheapest(classes, weighed, marks[count])
                _score(scorer, looks[count], hidden, scores)
                explores = generator.random() < teacher.exploration
                chosen = _best(scores, marks[count], WRONG if explores else RIGHT)
            else:
                chosen = examples.path[place] - 1
                marks[count, chosen] = RIGHT
            steps.make(configuration, classes[chosen, 0], classes[chosen, 1])
            count += choices > 1
            place, permitted = place + 1, steps.permitted(configuration)
    return looks[:count], marks[:count]


@routine
def _look(walker: Walker, first_place: int, start: int, looks: Numbers) -> None:
    """An address at which there is no word looks at the sentence's end."""
    extractor, width = walker.extractor, len(walker.addresses)
    find_values(extractor, walker.steps, walker.configuration, walker.classes)
    for address in range(width):
        item = extractor.items[walker.addresses[address]]
        place = start + (sentence_length(walker.configuration) + 1 if item == NONE else item)
        looks[address] = first_place + place * width + address
    for fact in range(len(walker.first_facts)):
        looks[width + fact] = walker.first_facts[fact] + np.int64(extractor.values[fact])


@routine
def _score(scorer: Scorer, looks: Numbers, hidden: Floats, scores: Floats) -> None:
    """What `MoveScorer.scores` gives for one configuration."""
    width = scorer.rows.shape[1]
    first, second = scorer.rows[looks[0]], scorer.rows[looks[1]]
    sums, products = hidden[:width], hidden[width:]
    for column in range(width):
        sums[column], products[column] = 0, first[column] * second[column]
    for look in looks[PAIR:]:
        _add(sums, scorer.rows[look], np.float32(1))
    for column in range(width):
        sums[column] = max(sums[column], np.float32(0))
    for column in range(len(scores)):
        scores[column] = scorer.biases[column]
    for unit in range(len(hidden)):
        if hidden[unit]:
            _add(scores, scorer.weights[unit], hidden[unit])


@step
def _add(total: Floats, row: Floats, factor: np.float32) -> None:
    for column in range(len(total)):
        total[column] += factor * row[column]


@step
def _mark_permitted(classes: Integers, permitted: int, marks: NDArray[np.int8]) -> int:
    """Mark them as wrong, and all others as forbidden. Gives their number."""
    count = 0
    for number in range(len(marks)):
        marks[number] = WRONG if permitted >> classes[number, 0] & 1 else FORBIDDEN
        count += marks[number]
    return count


@step
def _mark_cheapest(classes: Integers, weighed: Integers, marks: NDArray[np.int8]) -> None:
    least = 1 << 30
    for number in range(len(marks)):
        if marks[number]:
            least = min(least, class_cost(weighed, classes[number, 0], classes[number, 1]))
    for number in range(len(marks)):
        if marks[number] and class_cost(weighed, classes[number, 0], classes[number, 1]) == least:
            marks[number] = RIGHT


@step
def _best(scores: Floats, marks: NDArray[np.int8], least_mark: int) -> int:
    best = NONE
    for number in range(len(marks)):
        if marks[number] >= least_mark and (best == NONE or scores[number] > scores[best]):
            best = number
    return best
