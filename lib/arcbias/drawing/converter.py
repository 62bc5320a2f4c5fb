"""Call vl-convert in a process of its own, since its JavaScript engine ends a process on a fault.

That happens wherever `ulimit -v` is set, for the engine reserves far more memory than it uses.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from arcbias._core.costs import GIB
from arcbias._core.errors import ArcbiasError

_SERVER = """
import os, pickle, sys, vl_convert
answers = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
while sys.stdin.buffer.peek(1):
    name, arguments, keys = pickle.load(sys.stdin.buffer)
    try:
        answer = getattr(vl_convert, name)(*arguments, **keys)
    except Exception as error:
        answer = ValueError(str(error))
    pickle.dump(answer, answers)
    answers.flush()
"""
_ONE_AT_A_TIME = threading.Lock()


class CannotDrawError(ArcbiasError):
    """This machine cannot draw figures, whatever they show."""


def convert(function: str, *arguments: Any, **keys: Any) -> Any:
    """What one of vl-convert's functions gives. Its errors come as ValueError."""
    with _ONE_AT_A_TIME:
        server = _server(os.getpid())
        assert server.stdin is not None
        assert server.stdout is not None
        try:
            pickle.dump((function, arguments, keys), server.stdin)
            server.stdin.flush()
            answer = pickle.load(server.stdout)
        except BaseException as error:
            _server.cache_clear()
            _end(server)
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise CannotDrawError(f"the figures cannot be drawn: {_cause(server)}") from None
            raise
    if isinstance(answer, ValueError):
        raise answer
    return answer


@cache
def _server(parent: int) -> "subprocess.Popen[bytes]":
    """It serves until its parent ends. A forked parent gets one of its own."""
    server = subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    atexit.register(_end, server)
    return server


def _end(server: "subprocess.Popen[bytes]") -> None:
    server.kill()
    with suppress(OSError), server:
        pass
    server.wait()


def _cause(server: "subprocess.Popen[bytes]") -> str:
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            return (
                f"vl-convert reserves more address space than the {limit / GIB:.1f} GiB that"
                " ulimit -v allows here, though it uses little of it"
            )
    return f"vl-convert ended with the status {server.returncode}"
