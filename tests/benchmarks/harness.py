"""Measure a function's CPU time and memory in a process of its own."""

import multiprocessing
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from arcbias._core.jit import Kernel


class Measurement(NamedTuple):
    seconds: float
    peak_mib: float
    result: Any


class Figure(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool = True


def at_least(what, ratio, target):
    return Figure(what, f"{ratio:.1f}x", f"at least {target}x", ratio >= target)


def at_most(what, ratio, target):
    return Figure(what, f"{ratio:.2f}x", f"at most {target}x", ratio <= target)


def memory_under(what, mib, target):
    return Figure(what, f"{mib:,.0f} MiB", f"under {target:,} MiB", mib < target)


def measure(function, *arguments, warm_up, environment=None):
    """User and system time of all threads and child processes.

    The function is first called with the arguments `warm_up`, which leaves imports and the loading
    of kernels out of the time. They are in the memory.
    """
    with (
        mock.patch.dict(os.environ, environment or {}),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        return process.submit(_measure, function, arguments, warm_up).result()


def repeated(function, *arguments, warm_up):
    """Five measurements, the quickest first, so that the third is the median.

    On a virtual machine, memory that the host has to hand over can double the time of one.
    """
    return sorted(measure(function, *arguments, warm_up=warm_up) for _ in range(5))


def _measure(function, arguments, warm_up):
    # A small warm-up would leave the simple kernels as Python, and their loading in the time.
    Kernel._stays_python = lambda *_: False
    if warm_up is not None:
        function(*warm_up)
    before = _cpu_seconds()
    result = function(*arguments)
    return Measurement(_cpu_seconds() - before, _own_peak_mib(), result)


def _cpu_seconds():
    return sum(os.times()[:4])


def peak_mib(process="self"):
    """Linux only."""
    status = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def _own_peak_mib():
    # On Linux, ru_maxrss starts from the size of the parent process.
    if sys.platform == "linux":
        return peak_mib()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
