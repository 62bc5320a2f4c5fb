"""Where the cache is, and how a job says that it is using it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import locked

CACHE_VARIABLE = "ARCBIAS_CACHE"
LEASES = ".jobs"
"""Holds a locked file for each job that is running, as old as the job."""
_OF_THE_TASK: ContextVar[Path | None] = ContextVar("cache", default=None)


def cache_home() -> Path:
    """The user's cache folder, which must be one that can be written."""
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("arcbias"))
    try:
        folder = created(folder.expanduser().absolute())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ArcbiasError(
            f"cannot write to the cache, {folder}: {error.strerror}. Set {CACHE_VARIABLE} to a"
            " folder that you can write to"
        ) from None
    return folder


def current_cache() -> Path:
    """The cache of the task that is running, and otherwise the user's."""
    return _OF_THE_TASK.get() or cache_home()


@contextmanager
def working_for(cache: Path) -> Iterator[None]:
    token = _OF_THE_TASK.set(cache)
    try:
        yield
    finally:
        _OF_THE_TASK.reset(token)


def created(cache: Path) -> Path:
    """A new cache is its user's alone, since it holds copies of treebanks."""
    if cache.is_file():
        raise ArcbiasError(f"{cache} is a file, and the cache must be a folder")
    cache.mkdir(0o700, parents=True, exist_ok=True)
    return cache


@contextmanager
def using(cache: Path) -> Iterator[None]:
    """Until the block ends, pruning spares whatever has been used since it began."""
    with ExitStack() as stack:
        if not cache.exists():
            stack.callback(_remove_if_empty, cache)
        for folder in {created(cache).absolute(), cache_home()}:
            lease = folder / LEASES / uuid4().hex
            stack.callback(lease.unlink, missing_ok=True)
            stack.enter_context(locked(lease))
        yield


def _remove_if_empty(cache: Path) -> None:
    """A job that was refused leaves nothing behind."""
    with suppress(OSError):
        (cache / LEASES).rmdir()
        cache.rmdir()


def mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)
