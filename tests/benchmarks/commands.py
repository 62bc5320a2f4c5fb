"""Run the command line, and watch its processes."""

import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import psutil

from tests.benchmarks.harness import peak_mib

SECONDS_BETWEEN_PAUSES = 15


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
