"""Join a system's steps into those that kernels call, and compile them for that system."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import FirstClass, Integers, step
from arcbias.systems.configuration import (
    NONE,
    ROOT,
    Configuration,
    Tree,
    attach,
    count_move,
    has_head,
    head_of,
    label_of,
    root_is_right,
    sentence_length,
)
from arcbias.systems.system import System

ROW, _ROWS = "int32[::1]", "int32[:, ::1]"


class Steps(NamedTuple):
    """All that a learner needs of a system."""

    start: Callable[[Configuration], None]
    permitted: Callable[[Configuration], int]
    """A number with a bit set for each move that is permitted. It is 0 once the parse has ended."""
    make: Callable[[Configuration, int, int], None]
    """Make a move. The last argument labels its arc, if it builds one."""
    arc: Callable[[Configuration, int], tuple[int, int]]
    """The head and the dependent that a move would join."""
    locate: Callable[[Configuration, Integers, Integers], None]
    """For each row of a cell, an origin's number and a position, put that item in that cell."""
    prepare: Callable[[Tree], None]
    advise: Callable[[Configuration, Tree], tuple[int, int]]
    """The oracle's move, and the gold label of its arc or NONE."""


_STEPS = FirstClass(
    Steps,
    start=f"void({ROW})",
    permitted=f"int64({ROW})",
    make=f"void({ROW}, int64, int64)",
    arc=f"UniTuple(int64, 2)({ROW}, int64)",
    locate=f"void({ROW}, {_ROWS}, {ROW})",
    prepare=f"void({ROW})",
    advise=f"UniTuple(int64, 2)({ROW}, {ROW})",
)


class Costs(NamedTuple):
    """What a dynamic oracle needs besides."""

    weigh: Callable[[Configuration, Tree, int, Integers], None]
    """For each permitted move, fill a row with its cost, and the label that its arc should have.

    That label is NONE unless the arc is a gold one.
    """


_COSTS = FirstClass(Costs, weigh=f"void({ROW}, {ROW}, int64, {_ROWS})")


def compile_costs(system: System) -> Costs:
    """For a system that has passed its check. If it has no cost, every move is free."""
    cost, arc, moves = system.cost or _no_cost, system.arc, len(system.moves)

    def weigh(configuration: Configuration, gold: Tree, permitted: int, table: Integers) -> None:
        for move in range(moves):
            if permitted >> move & 1:
                head, dependent = arc(configuration, move)
                is_gold = dependent != NONE and head_of(gold, dependent) == head
                table[move, 0] = cost(configuration, gold, move)
                table[move, 1] = label_of(gold, dependent) if is_gold else NONE

    with system.explaining_compilation():
        costs: Costs = _COSTS.compiled(system.digest, weigh=weigh)
    return costs


@step
def _no_cost(configuration: Configuration, gold: Tree, move: int) -> int:
    return 0


def compile_steps(system: System) -> Steps:
    """Call it only for a system that has passed its check."""
    with system.explaining_compilation():
        steps: Steps = _STEPS.compiled(system.digest, **joined_steps(system)._asdict())
    return steps


def recompiled(system: System, steps: Steps, purpose: str, **others: Callable[..., Any]) -> Steps:
    """A system's compiled steps, with others in the place of some."""
    with system.explaining_compilation():
        own: Steps = _STEPS.compiled(f"{purpose}_{system.digest}", steps, **others)
    return own


def joined_steps(system: System) -> Steps:
    """As new Python functions, which can be run as they are or compiled."""
    own_start, own_prepare, oracle = system.start, system.prepare, system.oracle
    is_final, permits, arc, apply = system.is_final, system.permits, system.arc, system.apply
    moves, item_at = len(system.moves), one_of(system.origins)

    def start(configuration: Configuration) -> None:
        own_start(configuration)

    def permitted(configuration: Configuration) -> int:
        if is_final(configuration):
            return 0
        bits = 0
        for move in range(moves):
            if permits(configuration, move):
                bits |= 1 << move
        if root_is_right(configuration):
            for move in range(moves):
                if bits >> move & 1 and arc(configuration, move)[1] == sentence_length(
                    configuration
                ):
                    bits ^= 1 << move
        if bits == 0:
            raise ArcbiasError("the parse has not ended, and the system permits no move")
        return bits

    def make(configuration: Configuration, move: int, label: int) -> None:
        head, dependent = arc(configuration, move)
        if dependent != NONE:
            length = sentence_length(configuration)
            if not (ROOT < dependent <= length and ROOT <= head <= length):
                raise ArcbiasError("an arc must go from the root or a word to a word")
            if has_head(configuration, dependent):
                raise ArcbiasError("the system gives a word a second head")
            attach(configuration, head, dependent, label)
        apply(configuration, move)
        count_move(configuration)

    def ends(configuration: Configuration, move: int) -> tuple[int, int]:
        head, dependent = arc(configuration, move)
        is_word = ROOT < dependent <= sentence_length(configuration)
        return (head + 0, dependent + 0) if is_word else (NONE, NONE)

    def locate(configuration: Configuration, wanted: Integers, items: Integers) -> None:
        for row in range(len(wanted)):
            item = item_at(configuration, wanted[row, 1] + 0, wanted[row, 2] + 0)
            is_item = ROOT <= item <= sentence_length(configuration)
            items[wanted[row, 0]] = item if is_item else NONE

    def prepare(gold: Tree) -> None:
        own_prepare(gold)

    def advise(configuration: Configuration, gold: Tree) -> tuple[int, int]:
        move = oracle(configuration, gold) + 0
        if not 0 <= move < moves:
            return NONE, NONE
        return move, label_of(gold, arc(configuration, move)[1])

    return Steps(start, permitted, make, ends, locate, prepare, advise)


def one_of(origins: Mapping[str, Callable[[Configuration, int], int]]) -> Callable[..., Any]:
    """A step that takes an origin's number, and calls that origin."""
    (_, first), *rest = origins.items()
    if not rest:
        return step(lambda configuration, number, position: first(configuration, position))
    others = one_of(dict(rest))
    return step(
        lambda configuration, number, position: (
            others(configuration, number - 1, position)
            if number
            else first(configuration, position)
        )
    )
