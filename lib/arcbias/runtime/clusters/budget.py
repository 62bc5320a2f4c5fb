"""Keep the tasks that share some memory from needing more of it than there is.

Dask's resources cannot do this: they belong to one worker process, where a laptop's memory belongs
to all, and they take a task out of the scheduler's queue, which is what puts the longest first.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from distributed import get_worker
from distributed.system import MEMORY_LIMIT
from filelock import Timeout

from arcbias._core.costs import MIB
from arcbias._core.storage import locked

IDLE_WORKER = 450 * MIB
"""What a worker takes with its libraries and kernels loaded, and a small task under way."""
_SECONDS_BETWEEN_LOOKS = 0.1


class Budget(NamedTuple):
    """The bytes that tasks may claim. By default, those of the worker that a task is on."""

    size: int | None = None
    ledger: Path | None = None
    """The folder of the claims. Each is a locked file, so it ends with a killed process."""

    @contextmanager
    def claim(self, need: float) -> Iterator[None]:
        """Wait until `need` bytes are free. What exceeds the whole budget runs alone."""
        if not need:
            yield
            return
        ledger = self.ledger or Path(get_worker().local_directory)
        size = self.size or (get_worker().memory_manager.memory_limit or MEMORY_LIMIT) - IDLE_WORKER
        with ExitStack() as claim:
            # Claims wait in line for this lock, or small ones would keep a large one out for ever.
            with locked(ledger / "line"):
                while (claimed := _claimed(ledger)) and claimed + need > size:
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
                claim.enter_context(locked(ledger / f"{int(need)}-{uuid4().hex}.claim"))
            yield


def left_for_tasks(memory: int, workers: int) -> int:
    return max(1, memory - workers * IDLE_WORKER)


def _claimed(ledger: Path) -> int:
    total = 0
    for file in ledger.glob("*.claim"):
        try:
            with locked(file, wait=False):
                pass
            file.unlink(missing_ok=True)
        except Timeout:
            total += int(file.name.partition("-")[0])
    return total
