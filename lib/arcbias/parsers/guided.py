"""Steer any transition system towards arcs that are given, whichever learner chooses its moves.

The guided system permits only the moves that lose the fewest given arcs. It learns what a move
loses by making it on a copy, so it needs nothing that a user's system lacks. An arc that is lost
all the same, as a crossing one is in a projective system, is put in when the parse is done.
"""

from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Numbers, routine, step
from arcbias.learning.vocabularies import Vocabulary
from arcbias.parsers.correcting import CORRECTED, cells_for, correcting
from arcbias.parsers.lifting import LABEL
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    buffer_size,
    copy_row,
    has_head,
    head_of,
    note,
    root_is_left,
    root_is_right,
    sentence_length,
    set_note,
    set_work,
    work,
)
from arcbias.systems.features import parse_feature
from arcbias.systems.habits import absence_in, habits_of
from arcbias.systems.registry import steps_of
from arcbias.systems.steps import Steps, one_of, recompiled
from arcbias.systems.system import System, Variant

GIVEN_HEAD, GIVEN_LABEL = "given_head", "given_deprel"
_HEAD, _LABEL, _AWAITED, _AWAITED_ON_LEFT, _NOTES = range(5)
"""Rows of notes. An item *awaits* its given dependents that have no head yet."""
_NEXT_WORD, _COPY_SIZE, _FIRST_ARC = range(3)
"""Cells of the workspace, which goes on with each word's head and label, and room for a copy."""
_REORDERS = 1 << 30
"""The loss of a swap. It loses no arc, and yet is no way out where another move is barred."""


class GivenArcs(NamedTuple):
    """Each word's head and label, or NONE where it is free. Both are empty if all words are."""

    heads: Integers
    labels: Integers
    corrections: Numbers = np.empty((0, 2), np.int64)
    """The CORRECTED columns, which a trace gives in the place of arcs."""

    @classmethod
    def of(cls, words: pl.DataFrame, labels: Vocabulary) -> "GivenArcs":
        if CORRECTED[0] in words:
            return NO_GIVEN_ARCS._replace(corrections=words.select(CORRECTED).to_numpy())
        if GIVEN_HEAD not in words:
            return NO_GIVEN_ARCS
        known = labels.positions(words[GIVEN_LABEL].fill_null(""))
        heads = words[GIVEN_HEAD].fill_null(NONE).to_numpy(writable=True)
        return cls(heads, np.where(known < len(labels), known, NONE).astype(np.int32))

    def of_rows(self, rows: np.ndarray) -> Self:
        own: list[Any] = [each[rows] if len(each) else each for each in self]
        return type(self)(*own)


NO_GIVEN_ARCS = GivenArcs(np.empty(0, np.int32), np.empty(0, np.int32))


class Walk(NamedTuple):
    """A system's steps, and room for the configurations that they work on."""

    steps: Steps
    configuration: Configuration


def walk_for(variant: Variant, longest: int, given: GivenArcs) -> Walk:
    """Each call of `start` on the configuration takes the next sentence's share of `given`."""
    if len(given.corrections):
        cells = cells_for(given.corrections)
        steps, notes, size = correcting(variant.system), 0, 0
    elif len(given.heads):
        steps, notes = _guided(variant.system), _NOTES
        size = len(variant.new_configuration(longest, notes))
        cells = np.append([0, size], np.column_stack(given[:2]))
    else:
        return Walk(steps_of(variant.system), variant.new_configuration(longest))
    configuration = variant.new_configuration(longest, notes, len(cells) + size)
    configuration[-len(cells) :] = cells[::-1]
    return Walk(steps, configuration)


@cache
def _guided(system: System) -> Steps:
    own_start, own_permitted, own_make, arc, *_ = plain = steps_of(system)
    moves, item_at = len(system.moves), one_of(system.origins)
    addresses = (
        parse_feature(f"form({each})", tuple(system.origins))[0].address for each in system.targets
    )
    left, right = ((list(system.origins).index(each.origin), each.position) for each in addresses)
    (is_eager, forgets), is_projective = habits_of(system), system.projective

    def start(configuration: Configuration) -> None:
        _load(configuration, is_projective)
        own_start(configuration)

    def make(configuration: Configuration, move: int, label: int) -> None:
        own_make(configuration, move, _noted(configuration, arc(configuration, move)[1], label))

    is_gone = routine(absence_in(system))

    @routine
    def loss(configuration: Configuration, move: int) -> int:
        head, dependent = arc(configuration, move)
        lost, size = _misfit(configuration, head, dependent), work(configuration, _COPY_SIZE)
        if dependent != NONE and note(configuration, _HEAD, dependent) == head:
            # A given arc is built at once, unless its dependent may still be due dependents.
            lost -= is_eager or dependent < head
        elif dependent != NONE and is_projective:
            lost += _shuts_out_an_arc(configuration, head, dependent)
        after = configuration[size : 2 * size]
        copy_row(configuration, after)
        own_make(after, move, _noted(after, dependent, NONE + 0))
        if dependent == NONE and buffer_size(after) > buffer_size(configuration):
            return _REORDERS
        leaver = dependent if dependent != NONE else item_at(configuration, left[0], left[1])
        if forgets and leaver > ROOT and is_gone(after, leaver):
            lost += note(after, _AWAITED, leaver) + _lacks_its_head(after, leaver)
        front = item_at(configuration, right[0], right[1])
        if front > ROOT and buffer_size(after) < buffer_size(configuration):
            is_too_late = is_eager and note(after, _HEAD, front) < front
            lost += note(after, _AWAITED_ON_LEFT, front)
            lost += is_too_late and _lacks_its_head(after, front)
        return lost

    def permitted(configuration: Configuration) -> int:
        own, best, least, is_free = own_permitted(configuration), 0, _REORDERS, True
        for move in range(moves):
            if own >> move & 1:
                lost = loss(configuration, move)
                is_free &= lost == 0 or lost == _REORDERS
                if lost <= least:
                    best, least = best * (lost == least) | 1 << move, lost
        return own if is_free else best

    return recompiled(system, plain, "guided", start=start, permitted=permitted, make=make)


@step
def _load(configuration: Configuration, is_projective: bool) -> None:
    """Note the next sentence's arcs. Of two that cross, a projective system gets the shorter."""
    length, first = sentence_length(configuration), work(configuration, _NEXT_WORD)
    set_work(configuration, _NEXT_WORD, first + length)
    before = _FIRST_ARC + 2 * (first - 1)
    for word in range(1, length + 1):
        head = work(configuration, before + 2 * word)
        for other in range(min(word, head) + 1, max(word, head) if is_projective else 0):
            end = work(configuration, before + 2 * other) if head != NONE else NONE
            is_outside = end != NONE and not min(word, head) <= end <= max(word, head)
            head = NONE if is_outside and abs(end - other) <= abs(head - word) else head
        set_note(configuration, _HEAD, word, head)
        set_note(configuration, _LABEL, word, work(configuration, before + 2 * word + 1))
        _await(configuration, word, 1)


@step
def _await(configuration: Configuration, word: int, change: int) -> None:
    head = note(configuration, _HEAD, word)
    if head != NONE:
        for row in range(_AWAITED, _AWAITED + 1 + (word < head)):
            set_note(configuration, row, head, note(configuration, row, head) + change)


@step
def _noted(configuration: Configuration, dependent: int, label: int) -> int:
    """Note that a word gets its head now, and give its label. A given arc is never a lifted one."""
    if dependent == NONE:
        return label
    _await(configuration, dependent, -1)
    if note(configuration, _LABEL, dependent) != NONE:
        return note(configuration, _LABEL, dependent)
    return (
        label & LABEL if label != NONE and note(configuration, _HEAD, dependent) != NONE else label
    )


@step
def _lacks_its_head(configuration: Configuration, word: int) -> bool:
    head = note(configuration, _HEAD, word)
    return head >= (ROOT if root_is_left(configuration) else 1) and not has_head(
        configuration, word
    )


@step
def _shuts_out_an_arc(configuration: Configuration, head: int, dependent: int) -> bool:
    """Whether no projective tree has both this arc and some given one."""
    low, high = min(head, dependent), max(head, dependent)
    for word in range(1, sentence_length(configuration) + 1):
        own = note(configuration, _HEAD, word)
        if own > ROOT and not has_head(configuration, word):
            first, last = min(word, own), max(word, own)
            crosses = first < low < last < high or low < first < high < last
            if crosses or (own == dependent and first < head < last):
                return True
    return False


@step
def _misfit(configuration: Configuration, head: int, dependent: int) -> int:
    """1 if an arc is not the given one, takes the given root's place, or would close a cycle."""
    if dependent == NONE:
        return 0
    if note(configuration, _HEAD, dependent) != NONE:
        return int(note(configuration, _HEAD, dependent) != head)
    root = sentence_length(configuration) if root_is_right(configuration) else ROOT
    if head == root:
        return int(note(configuration, _AWAITED, root) > 0)
    for _ in range(sentence_length(configuration) * (note(configuration, _AWAITED, dependent) > 0)):
        if head <= ROOT or head == dependent:
            break
        is_built = has_head(configuration, head)
        head = head_of(configuration, head) if is_built else note(configuration, _HEAD, head)
    return int(head == dependent)
