"""Start Dask's workers in SLURM jobs, with the scheduler in this process and TLS between them."""

import logging
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask
from dask_jobqueue.slurm import SLURMCluster
from distributed import Client

from arcbias._core.costs import MIB
from arcbias._core.errors import ArcbiasError
from arcbias.runtime.clusters.budget import Budget
from arcbias.runtime.clusters.connection import (
    DASK_SETTINGS,
    LOOPBACK,
    MALLOC_SETTINGS,
    PRELOAD,
    THREAD_VARIABLES,
    Connection,
    is_loopback,
    scratch_folder,
)
from arcbias.runtime.clusters.keys import run_security
from arcbias.runtime.clusters.settings import Slurm
from arcbias.runtime.clusters.slurm_jobs import Supervisor, WorkerJob

_SECONDS_TO_REACH_SCHEDULER = 45
_IDLE_SECONDS_BEFORE_RELEASE = 60
"""Long enough for a run to plan its next round without losing its place in the queue."""


@contextmanager
def connect(settings: Slurm, shared: Path) -> Iterator[Connection]:
    """The keys and the jobs' logs go in a folder under `shared`, which the nodes must see."""
    if not shutil.which("sbatch"):
        raise ArcbiasError(
            "there is no sbatch on PATH: start the run on a login node of the cluster"
        )
    network = {"host": settings.host} if settings.host else {"interface": settings.interface}
    with scratch_folder(shared / "slurm") as scratch, dask.config.set(DASK_SETTINGS):
        try:
            cluster = SLURMCluster(
                job_cls=WorkerJob,
                security=run_security(scratch),
                scheduler_options={
                    **network,
                    "dashboard": False,
                    "dashboard_address": f"{LOOPBACK}:0",
                },
                silence_logs=logging.CRITICAL,
                **_job_options(settings, scratch),
            )
        except RuntimeError as error:
            raise ArcbiasError(f"cannot listen for the workers: {error}") from None
        with cluster, Client(cluster, set_as_default=False) as client:
            # So short a target asks for a worker for every task that is ready.
            adaptive = cluster.adapt(
                minimum=1,
                maximum=settings.workers,
                target_duration="1ms",
                interval="1s",
                wait_count=_IDLE_SECONDS_BEFORE_RELEASE,
            )
            budget = Budget(settings.memory_for_tasks, cores=settings.cores)
            yield Connection(client, budget, Supervisor(cluster, adaptive, scratch).look)


def _job_options(settings: Slurm, scratch: Path) -> dict[str, Any]:
    """dask-jobqueue pastes these into a script as they are."""
    log = str(scratch).replace("%", "%%") + "/%j.log"
    named = {
        "--output": log,
        "--partition": settings.partition,
        "--account": settings.account,
        "--gres": f"gpu:{settings.gpus}" if settings.gpus else None,
    }
    variables = dict.fromkeys(THREAD_VARIABLES, settings.cores) | MALLOC_SETTINGS
    assignments = " ".join(f"{name}={value}" for name, value in variables.items())
    return {
        "job_name": f"arcbias-{scratch.name}",
        "cores": settings.cores,
        "processes": 1,
        "memory": settings.memory,
        "job_mem": f"{settings.memory // MIB}M",
        "walltime": settings.walltime,
        "job_extra_directives": [
            *(f"{option}={shlex.quote(value)}" for option, value in named.items() if value),
            "--no-requeue",
            *settings.directives,
        ],
        "job_script_prologue": [
            *settings.prologue,
            f"export {assignments} DASK_DISTRIBUTED__WORKER__HTTP__ROUTES='[]'",
        ],
        "python": "exec " + shlex.quote(str(Path(settings.python or sys.executable).expanduser())),
        "death_timeout": _SECONDS_TO_REACH_SCHEDULER,
        "worker_extra_args": [
            f"--preload={PRELOAD}",
            # SLURM enforces the memory. Dask would pause a worker near it, perhaps for good.
            "--memory-limit=0",
            "--no-dashboard",
            f"--dashboard-address={LOOPBACK}:0",
            *_worker_network(settings),
        ],
    }


def _worker_network(settings: Slurm) -> list[str]:
    if settings.host and is_loopback(settings.host):
        return [f"--host={LOOPBACK}"]
    return [f"--interface={shlex.quote(settings.interface)}"] if settings.interface else []
