"""List what the cache holds, and remove some of it."""

import math
import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from arcbias._core.cache.entries import scratch_beside
from arcbias._core.cache.home import LEASES
from arcbias._core.errors import unknown
from arcbias._core.storage import locked

_ENTRIES = {
    "tasks/*/*": r"[0-9a-f]{32}",
    "releases/unpacked/*": r".*-[0-9a-f]{16}",
    "releases/from-*/*": r"[^.].*\.tgz",
    "checkpoints/*": r"[0-9a-f]{32}-[0-9]+",
    "kernels/*": r"[0-9a-f]{16}",
    "maltparser/*": r"[a-z4]+-[0-9.]+\.jar",
    "scripts/*": r"[0-9]+\.[0-9]+\.\w+",
}
"""Where entries lie, and what arcbias calls them. Nothing else in the folder is ever removed."""
KINDS = tuple(dict.fromkeys(place.partition("/")[0] for place in _ENTRIES))


class Entry(NamedTuple):
    path: Path
    kind: str
    """One of the KINDS. A task's also says which it is, as in `tasks/fit`."""
    size: int
    last_used: float


class Pruned(NamedTuple):
    removed: list[Entry]
    in_use: list[Entry]
    """Those that would have gone too, had no job been using them."""


def entries_of(cache: Path) -> list[Entry]:
    """The one that has gone unused for longest comes first."""
    return sorted(_entries(cache), key=lambda entry: entry.last_used)


def of_kinds(entries: Sequence[Entry], kinds: Collection[str]) -> list[Entry]:
    """With no kinds, all of them."""
    known = sorted({*KINDS, *(entry.kind for entry in entries)})
    for kind in kinds:
        if kind not in known:
            raise unknown("kind", kind, known)
    return [
        entry
        for entry in entries
        if not kinds or entry.kind in kinds or entry.kind.partition("/")[0] in kinds
    ]


def prune(
    cache: Path, kinds: Collection[str], unused_seconds: float | None, most_bytes: float | None
) -> Pruned:
    """Of these kinds, remove what is too old, and then the oldest until the rest is small enough.

    With neither limit, all of them go.
    """
    entries = of_kinds(entries_of(cache), kinds)
    if most_bytes is None:
        most_bytes = -1 if unused_seconds is None else math.inf
    oldest = time.time() - (math.inf if unused_seconds is None else unused_seconds)
    size, pruned = sum(entry.size for entry in entries), Pruned([], [])
    for entry in entries:
        if entry.last_used > oldest and size <= most_bytes:
            break
        if _removed(entry, cache):
            pruned.removed.append(entry)
            size -= entry.size
        else:
            pruned.in_use.append(entry)
    return pruned


def _entries(cache: Path) -> Iterator[Entry]:
    for place, name in _ENTRIES.items():
        kind = place.partition("/")[0]
        for path in (path for path in cache.glob(place) if re.fullmatch(name, path.name)):
            with suppress(FileNotFoundError):
                files = [file for file in (path, *path.rglob("*")) if file.is_file()]
                size = sum(file.stat().st_size for file in files)
                own = f"{kind}/{path.parent.name}" if kind == "tasks" else kind
                yield Entry(path, own, size, path.stat().st_mtime)


def _removed(entry: Entry, cache: Path) -> bool:
    """A job marks an entry before it looks for it. So the mark is read again once it is hidden."""
    with suppress(FileNotFoundError), scratch_beside(entry.path) as scratch:
        if entry.path.stat().st_mtime >= _oldest_job(cache):
            return False
        hidden = entry.path.rename(scratch / "pruned")
        if hidden.stat().st_mtime >= _oldest_job(cache):
            with suppress(OSError):
                hidden.rename(entry.path)
            return False
    return True


def _oldest_job(cache: Path) -> float:
    """When it began, by the file system's clock. Infinity if none is running."""
    starts = [math.inf]
    for lease in (cache / LEASES).glob("*"):
        with suppress(FileNotFoundError):
            began = lease.stat().st_mtime
            try:
                with locked(lease, wait=False):
                    lease.unlink(missing_ok=True)
            except Timeout:
                starts.append(began)
    return min(starts)
