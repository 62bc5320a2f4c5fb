"""What a piece of work is expected to take."""

from collections.abc import Iterable
from typing import NamedTuple

MIB = 1 << 20
GIB = 1 << 30


class Cost(NamedTuple):
    """What a task is expected to take.

    It orders the tasks, keeps them within the memory budget, and gives `--dry-run` its estimate.
    """

    seconds: float
    """Its CPU time, on the machine that docs/explanation/benchmarks.md describes."""
    memory: float = 0
    """The bytes that it adds to an idle worker, those of a child process included."""
    threads: int = 1
    """The cores that it keeps busy."""


def in_turn(costs: Iterable[Cost]) -> Cost:
    """Of several pieces of work, done one after the other."""
    seconds, memory, threads = zip(*costs, strict=True)
    return Cost(sum(seconds), max(memory), max(threads))
