"""What the supervisor makes of SLURM's answers, where one node cannot give them."""

import os
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from arcbias._core.errors import ArcbiasError
from arcbias.runtime.clusters import slurm_jobs
from arcbias.runtime.clusters.keys import run_security
from tests.support import write


@pytest.fixture
def watched(tmp_path, monkeypatch):
    """Follow job 7 on the cluster `far` for ten minutes, and give squeue's command lines."""

    def follow(reason):
        script = (
            f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\necho "CLUSTER: far\n7|PENDING|{reason}"'
        )
        write(tmp_path / "squeue", script).chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        job = slurm_jobs.WorkerJob(
            "tls://127.0.0.1:1",
            security=run_security(tmp_path),
            worker_extra_args=[],
            cores=1,
            memory="1GB",
        )
        job.job_id = job._job_id_from_submit_output("Submitted batch job 7 on cluster far\n")
        assert job.cancel_command == "scancel --clusters=far"
        supervisor = slurm_jobs.Supervisor(Mock(workers={0: job}, observed=set()), Mock(), tmp_path)
        for second in range(600):
            monkeypatch.setattr(
                slurm_jobs, "time", SimpleNamespace(monotonic=lambda now=second: now)
            )
            supervisor.look()
        return (tmp_path / "asked").read_text().splitlines()

    return follow


@pytest.mark.parametrize("reason", ["Priority", "PartitionNodeLimit", "QOSMaxJobsPerUserLimit"])
def test_it_waits_and_asks_seldom_and_by_id(watched, reason):
    asked = watched(reason)
    assert 10 < len(asked) < 20
    assert {"--jobs=7", "--clusters=far", "--all"} <= set(asked[0].split())


@pytest.mark.parametrize(
    "reason",
    [
        *("QOSMinCpuNotSatisfied", "QOSMaxMemoryPerNode", "QOSMaxCpuPerNode", "AssocMaxMemPerNode"),
        *("DependencyNeverSatisfied", "ReservationDeleted"),
    ],
)
def test_it_gives_up_on_what_never_clears(watched, reason):
    with pytest.raises(ArcbiasError, match=f"cannot start job 7: {reason}"):
        watched(reason)
