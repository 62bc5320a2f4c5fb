"""Check that a worker has the same arcbias, the same folders and, if it needs it, Java."""

import os
import socket
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from arcbias._core.errors import ArcbiasError
from arcbias._core.libraries import installed_version
from arcbias._core.user_code import unpacked
from arcbias.runtime.versions import versions

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class Needs:
    """What a study's tasks take from the machine that they run on."""

    files: tuple[Path, ...] = ()
    checks: tuple[Callable[[], None], ...] = ()
    """Each raises ArcbiasError if something else is missing."""
    libraries: tuple[str, ...] = ()
    """Optional ones, whose versions are in the tasks' keys."""


@dataclass(frozen=True)
class Expectations:
    versions: tuple[tuple[str, str | None], ...]
    tokens: tuple[Path, ...]
    """A file with a name of its own in each folder that the workers write to."""
    needs: Needs

    def verify(self) -> None:
        """Runs on a worker."""
        try:
            self._verify()
        except ArcbiasError as error:
            raise ArcbiasError(f"the worker on {socket.gethostname()}: {error}") from None

    def _verify(self) -> None:
        for name, ours in self.versions:
            if (theirs := versions().get(name) or installed_version(name)) != ours:
                found = f"{name} {theirs}" if theirs else f"no {name}"
                raise ArcbiasError(
                    f"it has {found}, and this run has {ours}; give both the same Python"
                    " environment"
                )
        for token in self.tokens:
            if not token.exists() or not os.access(token.parent, os.W_OK):
                raise ArcbiasError(
                    f"it does not share the folder {token.parent}; put --cache and --out where"
                    " every node can write"
                )
        for file in self.needs.files:
            if not file.exists():
                raise ArcbiasError(f"it cannot see {file}; put that where every node can read it")
        for check in self.needs.checks:
            check()


@contextmanager
def expectations(folders: Sequence[Path], needs: Needs) -> Iterator[Expectations]:
    with ExitStack() as stack:
        tokens = tuple(
            Path(stack.enter_context(tempfile.NamedTemporaryFile(dir=each, prefix=".token-")).name)
            for each in folders
        )
        # Dask reports on Python's version itself, and no result depends on it.
        ours = (
            *(item for item in versions().items() if item[0] != "python"),
            *((name, installed_version(name)) for name in needs.libraries),
        )
        # A file that is missing here too is the fault of its own treebank.
        files = tuple(file.absolute() for file in needs.files if file.exists())
        yield Expectations(ours, tokens, Needs(files, needs.checks))


@cache
def verify_once(pickled: bytes) -> None:
    """A worker that joins late does this before its first task."""
    unpacked(pickled).verify()


def check_workers(client: "Client", pickled: bytes) -> None:
    # A local function travels as code, so it runs where there is no arcbias to import.
    def fault() -> str | None:
        try:
            from arcbias.runtime.clusters.checks import verify_once

            verify_once(pickled)
        except (ImportError, AttributeError) as error:
            return f"the worker on {socket.gethostname()} lacks this version of arcbias: {error}"
        except ValueError as error:
            return str(error)
        return None

    # A worker that dies just now is no fault: its replacement is checked in its turn.
    for found in client.run(fault, on_error="ignore").values():
        if found:
            raise ArcbiasError(found)
