"""Follow a run's SLURM jobs.

dask-jobqueue replaces a job whose worker it has seen. It waits for ever for one that `sbatch`
refused, that died or was cancelled before its worker connected, or that can never start. It
gives a replacement the old worker's name, so jobs are followed by their ids.
"""

import logging
import os
import re
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

from dask_jobqueue.slurm import SLURMCluster, SLURMJob
from distributed import Adaptive, Security
from distributed.deploy.spec import ProcessInterface

from arcbias._core.errors import ArcbiasError

_SHORTEST_PAUSE, _LONGEST_PAUSE = 2, 45
"""Seconds between two questions to the controller, which all of a cluster's users share."""
_STRIKES = 3
"""How many jobs in a row may fail to start, once one has worked."""
_LINES_OF_LOG = 12
_WAITING = ("PENDING", "CONFIGURING", "RUNNING", "COMPLETING", "SUSPENDED")
_HOPELESS = re.compile(
    r"Partition(TimeLimit|Config)|BadConstraints|Invalid(Account|QOS)|.*PerJob|.*Max.*PerNode"
    r"|QOSMin|.*NotAllowed|MaxMemPerLimit|DependencyNeverSatisfied|ReservationDeleted|launch failed"
)
"""The reasons for which a job waits until someone changes it or the cluster.

PartitionNodeLimit is not one: it can mean that nodes are down for now.
"""

log = logging.getLogger(__name__)


class WorkerJob(SLURMJob):  # type: ignore[misc]
    """Keeps what `sbatch` said if it refused, and quotes the paths of the keys."""

    refusal: str | None = None
    has_connected = False
    where: tuple[str, ...] = ()
    """The option that leads `squeue` and `scancel` to its cluster, if that is another."""

    def __init__(
        self, *arguments: Any, security: Security, worker_extra_args: list[str], **options: Any
    ) -> None:
        files = security.get_tls_config_for_role("worker")
        keys = [
            f"--tls-{name.replace('_', '-')}={shlex.quote(files[name])}"
            for name in ("ca_file", "cert", "key")
        ]
        super().__init__(*arguments, worker_extra_args=[*worker_extra_args, *keys], **options)

    async def start(self) -> None:
        try:
            await super().start()
        except (RuntimeError, ValueError, OSError) as error:
            self.refusal = str(error).rpartition("stderr:")[2].strip()
            await ProcessInterface.start(self)

    def _job_id_from_submit_output(self, out: str) -> str:
        if match := re.search(r"[0-9](?: on cluster |;)(\S+)", out):
            self.where = (f"--clusters={match[1]}",)
        self.cancel_command = shlex.join([*_unfiltered("scancel"), *self.where])
        return str(super()._job_id_from_submit_output(out))

    async def close(self) -> None:
        # dask-jobqueue leaves the status at running, which the cluster trips over as it closes.
        await super().close()
        await ProcessInterface.close(self)


class _State(NamedTuple):
    name: str
    reason: str


class Supervisor:
    """Replaces the jobs that gave no worker, and ends the run when none will."""

    def __init__(self, cluster: SLURMCluster, adaptive: Adaptive, logs: Path) -> None:
        self._cluster, self._adaptive, self._logs = cluster, adaptive, logs
        self._awaited: set[WorkerJob] = set()
        self._pause, self._next_look = _SHORTEST_PAUSE, 0.0
        self._strikes_left = 1
        self._said: set[str] = set()

    def look(self) -> None:
        jobs, observed = dict(self._cluster.workers), self._cluster.observed
        for name, job in jobs.items():
            if name in observed and not job.has_connected:
                job.has_connected, self._strikes_left = True, _STRIKES
        awaited = {name: job for name, job in jobs.items() if not job.has_connected}
        if not self._is_time_to_ask(set(awaited.values())):
            return
        states, failures, ended = _states(self._awaited), [], []
        for name, job in awaited.items():
            state = (states or {}).get((job.where, job.job_id), _State("GONE", "None"))
            if job.refusal:
                failures.append(f"sbatch refused the job:\n{job.refusal}")
            elif states is None:
                self._say_once(logging.WARNING, "squeue does not answer; still waiting for workers")
                continue
            elif state.name == "PENDING" and _HOPELESS.match(state.reason):
                failures.append(f"SLURM cannot start job {job.job_id}: {state.reason}")
            elif state.name in _WAITING:
                if state.name == "PENDING" and not self._cluster.observed:
                    self._say_once(logging.INFO, f"Waiting in SLURM's queue: {state.reason}")
                continue
            elif state.name not in ("CANCELLED", "PREEMPTED"):
                failures.append(self._death(job.job_id, state))
            ended.append(name)
        self._strikes_left -= len(failures)
        if failures and len(ended) == len(jobs) and self._strikes_left <= 0:
            raise ArcbiasError(failures[0])
        if failures:
            # Asking for fewer keeps a bad node or a quota from being tried for ever.
            self._adaptive.maximum = max(1, self._adaptive.maximum - len(failures))
            self._say_once(logging.WARNING, f"going on with fewer workers, as {failures[0]}")
        self._cluster.sync(self._cluster.scale_down, ended)

    def _is_time_to_ask(self, awaited: set[WorkerJob]) -> bool:
        """Soon after a job has been submitted, and then ever more seldom."""
        now = time.monotonic()
        if awaited - self._awaited:
            self._pause = _SHORTEST_PAUSE
            soon = now + self._pause
            self._next_look = min(self._next_look, soon) if self._next_look > now else soon
        self._awaited = awaited
        if not awaited or now < self._next_look:
            return False
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        self._next_look = now + self._pause
        return True

    def _death(self, job: str, state: _State) -> str:
        ending = f"SLURM job {job} ended before its worker started: {state.name} ({state.reason})"
        try:
            lines = (self._logs / f"{job}.log").read_text(errors="replace").splitlines()
        except OSError:
            return f"{ending}. It left no log in {self._logs}; do the nodes see that folder?"
        return "\n".join([ending, *lines[-_LINES_OF_LOG:]])

    def _say_once(self, level: int, message: str) -> None:
        if (kind := re.sub(r"\d", "", message)) not in self._said:
            self._said.add(kind)
            log.log(level, "%s", message)


def _states(jobs: set[WorkerJob]) -> dict[tuple[tuple[str, ...], str], _State] | None:
    """By cluster and id. None if SLURM does not answer, which on a busy cluster passes."""
    submitted = [job for job in jobs if not job.refusal]
    states: dict[tuple[tuple[str, ...], str], _State] = {}
    for where in {job.where for job in submitted}:
        ids = ",".join(job.job_id for job in submitted if job.where == where)
        # With several ids and no user, squeue would load every job of the cluster.
        which = [*where, "--all", "--states=all", f"--user={os.getuid()}", f"--jobs={ids}"]
        command = [*_unfiltered("squeue"), *which, "--noheader", "--format=%i|%T|%r"]
        try:
            answer = subprocess.run(command, capture_output=True, text=True, timeout=30)
        except (OSError, subprocess.SubprocessError):
            return None
        if answer.returncode and "Invalid job id" not in answer.stderr:
            return None
        rows = (line.split("|", 2) for line in answer.stdout.splitlines() if "|" in line)
        states |= {(where, job): _State(*state) for job, *state in rows}
    return states


def _unfiltered(program: str) -> list[str]:
    """Variables such as SQUEUE_PARTITION would hide the run's jobs from the program."""
    hiding = [f"-u{name}" for name in os.environ if name.startswith(f"{program.upper()}_")]
    return ["env", *hiding, program] if hiding else [program]
