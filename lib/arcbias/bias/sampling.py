"""Walk a transition system at random, and count the arcs that it builds.

A move takes only nanoseconds, so the loop over one sentence is compiled for each system. The loops
over sentences are compiled once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from arcbias._core.jit import FirstClass, Integers, lean_kernel, step
from arcbias.bias.counts import ROOT_ARC, UNATTACHED, WORD_ARC, Counts, count_table, no_counts
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    head_of,
    reset,
    root_is_right,
    sentence_length,
)
from arcbias.systems.registry import SYSTEMS
from arcbias.systems.steps import ROW, joined_steps
from arcbias.systems.system import System, Variant

Generator = np.random.Generator


class Walk(NamedTuple):
    """Takes a configuration that has been reset to the end of a parse."""

    walk: Callable[[Configuration, Generator], None]


class CreditingWalk(NamedTuple):
    """The same, and it credits each arc that was permitted on the way."""

    credit: Callable[[Configuration, Generator, Counts], None]


_WALK = FirstClass(Walk, walk=f"void({ROW}, npy_rng)")
_CREDIT = FirstClass(CreditingWalk, credit=f"void({ROW}, npy_rng, float64[:, :, ::1])")
_COMPILED: dict[tuple[str, bool], Any] = {}


def count_arcs(variant: Variant, lengths: ArrayLike, generator: Generator) -> pl.DataFrame:
    """Walk once for each of `lengths`, and count the arcs by `length`, `kind` and `displacement`.

    A word on the root, or with no head, has its displacement from the root's position.
    """
    distinct, trees = np.unique(np.asarray(lengths, np.int64), return_counts=True)
    longest = int(distinct.max(initial=0))
    counts = np.zeros((len(distinct), UNATTACHED + 1, 2 * longest + 1), np.int64)
    walk, configuration = _walk_of(variant.system), variant.new_configuration(longest + 1)
    _count_arcs(walk, configuration, distinct, trees, generator, counts)
    return count_table(counts, distinct)


def credit_arcs(variant: Variant, length: int, trees: int, generator: Generator) -> Counts:
    """What some walks can be expected to build among the first word, the first two, and so on.

    The last row is thus the whole sentence's. If the system is incremental and the root is not on
    the right, each of the others is that of a shorter sentence.

    At each step, every permitted arc is credited with its chance, whichever move is then chosen.
    That has the mean of counting the arcs built, and a fraction of the variance.
    """
    gains, configuration = no_counts(length, length), variant.new_configuration(length + 1)
    _credit_arcs(
        _walk_of(variant.system, is_crediting=True), configuration, trees, generator, gains
    )
    return gains.cumsum(axis=0)


def random_heads(variant: Variant, length: int, trees: int, generator: Generator) -> Integers:
    """A row for each random tree, with each word's head, or NONE where the walk gave it none."""
    heads, configuration = (
        np.empty((trees, length), np.int32),
        variant.new_configuration(length + 1),
    )
    _random_heads(_walk_of(variant.system), configuration, generator, heads)
    heads[heads > length] = ROOT
    return heads


def _walk_of(system: System, is_crediting: bool = False) -> Any:
    if (key := (system.digest, is_crediting)) not in _COMPILED:
        SYSTEMS.ensure_checked(system)
        with system.explaining_compilation():
            _COMPILED[key] = _compile(system, is_crediting)
    return _COMPILED[key]


def _compile(system: System, is_crediting: bool) -> Any:
    steps = joined_steps(system)
    start, permitted_moves, make = step(steps.start), step(steps.permitted), step(steps.make)
    arc, moves = system.arc, len(system.moves)

    def walk(configuration: Configuration, generator: Generator) -> None:
        start(configuration)
        permitted = permitted_moves(configuration)
        while permitted:
            make(configuration, _choose(permitted, moves, generator), NONE)
            permitted = permitted_moves(configuration)

    def credit(configuration: Configuration, generator: Generator, gains: Counts) -> None:
        length, root = len(gains), _root_position(configuration)
        start(configuration)
        permitted = permitted_moves(configuration)
        while permitted:
            chance = 1 / _number_of(permitted, moves)
            for move in range(moves):
                if permitted >> move & 1:
                    head, dependent = arc(configuration, move)
                    if dependent != NONE:
                        row = min(max(head, dependent), length) - 1
                        gains[row, _kind(head, root), length + head - dependent] += chance
            make(configuration, _choose(permitted, moves, generator), NONE)
            permitted = permitted_moves(configuration)

    if is_crediting:
        return _CREDIT.compiled(system.digest, credit=credit)
    return _WALK.compiled(system.digest, walk=walk)


@lean_kernel
def _random_heads(
    walk: Walk, configuration: Configuration, generator: Generator, heads: Integers
) -> None:
    for tree in range(len(heads)):
        reset(configuration, heads.shape[1] + root_is_right(configuration))
        walk.walk(configuration, generator)
        for word in range(heads.shape[1]):
            heads[tree, word] = head_of(configuration, word + 1)


@lean_kernel
def _credit_arcs(
    walk: CreditingWalk,
    configuration: Configuration,
    trees: int,
    generator: Generator,
    gains: Counts,
) -> None:
    """Row i of `gains` gets what the first i + 1 words have, and the first i do not."""
    length = len(gains)
    for _ in range(trees):
        reset(configuration, length + root_is_right(configuration))
        walk.credit(configuration, generator, gains)
        root = _root_position(configuration)
        for word in range(1, length + 1):
            gains[word - 1, UNATTACHED, length + root - word] += 1
            head = head_of(configuration, word)
            if head != NONE:
                gains[min(max(word, head), length) - 1, UNATTACHED, length + root - word] -= 1


@lean_kernel
def _count_arcs(
    walk: Walk,
    configuration: Configuration,
    lengths: NDArray[np.int64],
    trees: NDArray[np.int64],
    generator: Generator,
    counts: NDArray[np.int64],
) -> None:
    middle = counts.shape[2] // 2
    for row in range(len(lengths)):
        for _ in range(trees[row]):
            reset(configuration, lengths[row] + root_is_right(configuration))
            walk.walk(configuration, generator)
            root = _root_position(configuration)
            for word in range(1, lengths[row] + 1):
                head = head_of(configuration, word)
                counts[
                    row, _kind(head, root), middle + (root if head == NONE else head) - word
                ] += 1


@step
def _root_position(configuration: Configuration) -> int:
    return sentence_length(configuration) if root_is_right(configuration) else ROOT


@step
def _kind(head: int, root: int) -> int:
    return UNATTACHED if head == NONE else ROOT_ARC if head == root else WORD_ARC


@step
def _choose(permitted: int, moves: int, generator: Generator) -> int:
    """Any of the permitted moves, each as likely as the others."""
    choice, chosen = int(generator.random() * _number_of(permitted, moves)), 0
    for move in range(moves - 1):
        choice -= permitted >> move & 1
        chosen += choice >= 0
    return chosen


@step
def _number_of(permitted: int, moves: int) -> int:
    count = 0
    for move in range(moves):
        count += permitted >> move & 1
    return count
