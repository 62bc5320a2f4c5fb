"""Keep the tasks that share a machine from needing more memory or cores than it has.

Dask's resources cannot do this: they belong to one worker process, where a laptop's memory belongs
to all, and they take a task out of the scheduler's queue, which is what puts the longest first.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from distributed import get_worker
from distributed.system import MEMORY_LIMIT
from filelock import Timeout
from numpy.typing import NDArray

from arcbias._core.storage import locked
from arcbias.runtime.clusters.settings import IDLE_WORKER

_SECONDS_BETWEEN_LOOKS = 0.1


class Budget(NamedTuple):
    """The bytes and the cores that tasks may claim. By default, those of their own worker."""

    size: int | None = None
    ledger: Path | None = None
    """The folder of the claims. Each is a locked file, so it ends with a killed process."""
    cores: int | None = None

    @contextmanager
    def claim(self, need: float, threads: int) -> Iterator[None]:
        """Wait until `need` bytes and so many cores are free. What needs too much runs alone."""
        if not need and not threads:
            yield
            return
        ledger = self.ledger or Path(get_worker().local_directory)
        size = self.size or (get_worker().memory_manager.memory_limit or MEMORY_LIMIT) - IDLE_WORKER
        whole = np.array([size, self.cores or get_worker().state.nthreads])
        with ExitStack() as claim:
            # Claims wait in line for this lock, or small ones would keep a large one out for ever.
            with locked(ledger / "line"):
                while (claimed := _claimed(ledger)).any() and (
                    claimed + np.array([need, threads]) > whole
                ).any():
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
                claim.enter_context(locked(ledger / f"{int(need)}-{threads}-{uuid4().hex}.claim"))
            yield


def _claimed(ledger: Path) -> NDArray[np.int64]:
    """The bytes and the cores."""
    total = np.zeros(2, np.int64)
    for file in ledger.glob("*.claim"):
        try:
            with locked(file, wait=False):
                pass
            file.unlink(missing_ok=True)
        except Timeout:
            total += np.array(file.name.split("-")[:2], np.int64)
    return total
