"""Start processes, and wait for them to get somewhere."""

import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


@contextmanager
def daemon(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def in_background(*arguments, **options):
    """arcbias in a process group of its own. It makes no report, whose figures take seconds."""
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "arcbias",
            *map(str, arguments),
            *(["--no-report"] * (arguments[0] == "run")),
        ],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts its background jobs, perhaps these tests, with Ctrl-C ignored.
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def frozen_training(ancestor):
    """Wait for MaltParser to start training below a process, and stop it, so that it never ends."""

    def freeze():
        with suppress(psutil.Error):
            for process in psutil.Process(ancestor).children(recursive=True):
                if process.name() == "java" and "learn" in process.cmdline():
                    process.suspend()
                    return process
        return None

    return wait_for(freeze)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listening_addresses(*processes):
    sockets = (socket for process in processes for socket in process.net_connections())
    return {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"}
