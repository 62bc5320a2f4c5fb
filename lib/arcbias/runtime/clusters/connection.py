"""What every kind of cluster gives a run, and the settings of Dask that they share."""

import ipaddress
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from distributed import Client
from distributed.diskutils import WorkSpace

from arcbias.runtime.clusters.budget import Budget

LOOPBACK = "127.0.0.1"
THREAD_VARIABLES = ("POLARS_MAX_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS")
"""Without these, Polars, Numba and an encoder's tokeniser each take every core in every worker."""
MALLOC_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": 32 << 20, "MALLOC_TRIM_THRESHOLD_": 128 << 20}
"""Under Dask's own, the system has to map each array anew, which slows a parse by a sixth."""
PRELOAD = "arcbias.runtime.clusters.preload"
DASK_SETTINGS = {
    # A task stays in the scheduler's queue, in order, until a worker is free for it.
    "distributed.scheduler.worker-saturation": 1.0,
    # After a fork, Polars hangs.
    "distributed.worker.multiprocessing-method": "spawn",
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    # Dask opens a port for HTTP whatever it is told. These leave nothing behind it.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


class Connection(NamedTuple):
    client: Client
    budget: Budget
    supervise: Callable[[], None]
    """Call it often while waiting. It raises ArcbiasError once no worker can be expected."""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder. If this process is killed, the next one to ask removes it."""
    folder = WorkSpace(str(parent)).new_work_dir(prefix="run-")
    try:
        yield Path(folder.dir_path)
    finally:
        folder.release()
