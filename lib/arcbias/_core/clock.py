"""Measure the CPU time of some work, apart from any compiling that it sets off."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event


class Stopwatch(event.Listener):  # type: ignore[misc]
    """It stands still while Numba compiles a kernel, or loads one."""

    def __init__(self) -> None:
        self.seconds, self._pauses = 0.0, 1

    def on_start(self, _: object = None) -> None:
        self.seconds += 0 if self._pauses else _cpu_seconds()
        self._pauses += 1

    def on_end(self, _: object = None) -> None:
        self._pauses -= 1
        self.seconds -= 0 if self._pauses else _cpu_seconds()


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    """Its `seconds` can be read once the block has ended."""
    with event.install_listener("numba:compiler_lock", watch := Stopwatch()):
        watch.on_end()
        yield watch
        watch.on_start()


def _cpu_seconds() -> float:
    """Of all threads, and of the programs that have been run to their end."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
