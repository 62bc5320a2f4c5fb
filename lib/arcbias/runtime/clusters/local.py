"""Start Dask on this machine, reachable only from here, and only with the run's own key."""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType

import dask
from distributed import Client, LocalCluster, Status

from arcbias._core.errors import ArcbiasError
from arcbias.runtime.clusters.budget import Budget
from arcbias.runtime.clusters.connection import (
    DASK_SETTINGS,
    LOOPBACK,
    MALLOC_SETTINGS,
    PRELOAD,
    THREAD_VARIABLES,
    Connection,
    scratch_folder,
)
from arcbias.runtime.clusters.keys import run_security
from arcbias.runtime.clusters.settings import Local


@contextmanager
def connect(settings: Local) -> Iterator[Connection]:
    variable = "distributed.nanny.pre-spawn-environ"
    environment = dask.config.get(variable) | dict.fromkeys(THREAD_VARIABLES, "1") | MALLOC_SETTINGS
    user = os.getuid() if os.name == "posix" else "own"
    with (
        _environment_restored(),
        _script_hidden(),
        scratch_folder(Path(tempfile.gettempdir()) / f"arcbias-scratch-{user}") as scratch,
        dask.config.set(
            {**DASK_SETTINGS, variable: environment, "temporary-directory": str(scratch)}
        ),
        LocalCluster(
            n_workers=settings.slots,
            threads_per_worker=1,
            host=LOOPBACK,
            security=run_security(),
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            # The nanny would not count Java, and the budget does.
            memory_limit=0,
            preload=[PRELOAD],
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        budget = Budget(settings.memory_for_tasks, scratch, settings.cores)
        yield Connection(client, budget, partial(_supervise, cluster))


def _supervise(cluster: LocalCluster) -> None:
    """A nanny restarts its worker, and closes only if that fails."""
    if all(nanny.status in (Status.closed, Status.failed) for nanny in cluster.workers.values()):
        raise ArcbiasError("the workers died, and could not be started again")


@contextmanager
def _environment_restored() -> Iterator[None]:
    """Dask sets the workers' variables in this process too."""
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A new process would run the user's script again, and one with no guard would start more."""
    script = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script
