"""Measure the CPU time of some work, apart from any compiling that it sets off."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.seconds, self._pauses = 0.0, 1

    def stop(self) -> None:
        self.seconds += 0 if self._pauses else _cpu_seconds()
        self._pauses += 1

    def start(self) -> None:
        self._pauses -= 1
        self.seconds -= 0 if self._pauses else _cpu_seconds()


_RUNNING: list[Stopwatch] = []


@contextmanager
def stopwatch() -> Iterator[Stopwatch]:
    """Its `seconds` can be read once the block has ended."""
    _RUNNING.append(watch := Stopwatch())
    watch.start()
    try:
        yield watch
    finally:
        watch.stop()
        _RUNNING.remove(watch)


@contextmanager
def paused() -> Iterator[None]:
    """No stopwatch counts the time of this block."""
    with ExitStack() as stack:
        for watch in _RUNNING.copy():
            watch.stop()
            stack.callback(watch.start)
        yield


def _cpu_seconds() -> float:
    """Of all threads, and of the programs that have been run to their end."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
