"""Run the command line, and watch its processes."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import psutil

from tests.benchmarks.harness import Measurement, peak_mib

SECONDS_BETWEEN_PAUSES = 15
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@contextmanager
def held_still(ancestor):
    with ExitStack() as stack:
        with suppress(psutil.Error):
            for process in (ancestor, *ancestor.children(recursive=True)):
                process.suspend()
                stack.callback(process.resume)
        yield


class Watched(NamedTuple):
    seconds: float
    """By the clock."""
    client_mib: float
    worker_mib: float
    """The peak of the largest."""


def cost_of(*line, folder=None, environment=None):
    """The CPU time of a program and its children, and the peak memory of the largest.

    A small process starts it, since a child's peak counts from the size of its parent.
    """
    line = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, line)]
    environment = os.environ | (environment or {})
    done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (line[4:], done.stderr)
    seconds, kib = map(float, done.stdout.split())
    return Measurement(seconds, kib / 1024, None)


def watched(*arguments, between=None):
    """Now and then it is held still while `between` is called, and that time does not count."""
    began, peaks, last_pause = time.monotonic(), {}, time.monotonic()
    line = [sys.executable, "-m", "arcbias", *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as client:
        while client.poll() is None:
            with suppress(psutil.Error, OSError, StopIteration):
                for process in (client, *client.children(recursive=True)):
                    peaks[process.pid] = peak_mib(process.pid)
            # Each look takes some milliseconds from the workers.
            time.sleep(0.1 if time.monotonic() - began < 60 else 0.5)
            if between and (now := time.monotonic()) > last_pause + SECONDS_BETWEEN_PAUSES:
                with held_still(client):
                    between()
                began += (last_pause := time.monotonic()) - now
    assert client.returncode == 0, line
    return Watched(time.monotonic() - began, peaks.pop(client.pid), max(peaks.values(), default=0))
