"""Find Java, and run a program on it."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from arcbias._core.errors import ArcbiasError

_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
_LINES_OF_OUTPUT = 12
_TERMINATED = (-signal.SIGTERM, 128 + signal.SIGTERM)
_SECONDS_TO_FOLLOW = 5


def find_java() -> str:
    """The `java` on PATH or under JAVA_HOME."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java") or (home and shutil.which("java", path=Path(home) / "bin"))
    if not java:
        raise ArcbiasError(
            "MaltParser needs Java, and there is no `java` on PATH or under JAVA_HOME. Install a"
            " Java runtime (on Debian or Ubuntu: apt install default-jre-headless), or choose"
            " another --parser"
        )
    return java


def lean_collector() -> list[str]:
    """The option for the garbage collector that takes least memory. Java refuses a second one."""
    chosen = " ".join(os.environ.get(name, "") for name in _OPTION_VARIABLES)
    return [] if re.search(r"-XX:\+Use\w+GC\b", chosen) else ["-XX:+UseSerialGC"]


def run_java(arguments: Sequence[str], folder: Path | None = None) -> None:
    """Run Java to its end. A failure reports the command, its exit code and its last output."""
    command = [find_java(), *arguments]
    result = subprocess.run(
        [*_guard(), *command],
        cwd=folder,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode in _TERMINATED:
        # A cancelled job's processes end in any order. If this one is next, Java has not failed.
        time.sleep(_SECONDS_TO_FOLLOW)
    if result.returncode:
        said = [line for line in result.stdout.splitlines() if not line.startswith("\tat ")]
        output = "\n".join(said[-_LINES_OF_OUTPUT:])
        raise ArcbiasError(
            f"Java failed with exit code {result.returncode}: {shlex.join(command)}\n{output}"
        )


@cache
def _guard() -> tuple[str, ...]:
    """A prefix that makes a command die with its parent, where this system's `setpriv` can."""
    if not (setpriv := shutil.which("setpriv")):
        return ()
    guard = (setpriv, "--pdeathsig", "KILL")
    trial = subprocess.run([*guard, setpriv, "--version"], capture_output=True)
    return () if trial.returncode else guard
