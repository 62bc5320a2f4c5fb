"""Runs on a real SLURM."""

import json
import os
import signal
from pathlib import Path

import psutil
import pytest

from tests.processes import (
    frozen_training,
    has_ended,
    in_background,
    listening_addresses,
    wait_for,
)
from tests.support import NO_SIZE_RULE, ROOT, TWO, all_tables, assert_same_tables, write

pytestmark = pytest.mark.xdist_group("slurm")
MALT = ("--parser", "maltparser", "--only", "Alpha-One")


def cluster(**keys):
    """The shipped file, on loopback."""
    shipped = (ROOT / "cluster/slurm.toml").read_text().split("prologue = [")[0].splitlines()
    keys = {"host": "127.0.0.1", "workers": 1, **keys}
    lines = [line for line in shipped if line.split(" = ")[0] not in keys]
    lines += [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    return "--cluster", write(Path("slurm.toml"), "\n".join(lines))


def on_slurm(release, *arguments):
    places = ["--treebanks", release, "--cache", "cache on slurm", "--out", "slurm"]
    return in_background("run", "paper", *places, *NO_SIZE_RULE, *TWO, *arguments)


def test_slurm_gives_the_tables_of_a_local_run(run, slurm):
    keys = {"partition": "main", "account": "a b", "prologue": ["echo $SLURM_JOB_ACCOUNT > said"]}
    places = "--out", "slurm", "--cache", "100% 'odd' $cache"
    result = run(*TWO, *cluster(workers=2, **keys), *places)
    assert result.code == 0, result.err
    run(*TWO, "--workers", "1")
    assert_same_tables(all_tables("slurm"), all_tables())
    assert Path("said").read_text() == "a b\n"
    assert not slurm.jobs()
    assert not list(Path().rglob("*.pem"))


def test_a_job_cancelled_in_mid_task_is_replaced(run, slurm, maltparser, release):
    with on_slurm(release, *MALT, *cluster()) as client:
        (job,) = wait_for(lambda: slurm.jobs("RUNNING"))
        script = wait_for(lambda: slurm.process_of(job))
        java = frozen_training(script)
        nanny = java.parent().parent()
        assert any(word.startswith("tls://") for word in nanny.cmdline())
        assert listening_addresses(psutil.Process(client.pid), nanny, java.parent()) == {
            "127.0.0.1"
        }
        slurm("scancel", job)
        assert client.wait(180) == 0, client.stderr.read()
    assert has_ended(java)
    run(*TWO, *MALT, "--workers", "1")
    assert_same_tables(all_tables("slurm"), all_tables())


def test_a_job_cancelled_in_the_queue_is_replaced_and_kill_leaves_none(cli, slurm, release):
    with on_slurm(release, *cluster(directives=["--begin=now+1hour"])) as client:
        (first,) = wait_for(slurm.jobs)
        assert "Waiting in SLURM's queue: BeginTime" in client.stderr.readline()
        slurm("scancel", first)
        wait_for(lambda: set(slurm.jobs()) - {first})
        os.kill(client.pid, signal.SIGTERM)
        assert client.stderr.read() == "Stopped. The same command goes on from here.\n"
    assert not slurm.jobs()


@pytest.mark.parametrize("fate", ["refused", "cancelled"])
def test_a_replacement_is_followed_like_the_first_job(cli, slurm, maltparser, release, fate):
    with on_slurm(release, *MALT, *cluster()) as client:
        (job,) = wait_for(lambda: slurm.jobs("RUNNING"))
        frozen_training(wait_for(lambda: slurm.process_of(job)))
        state = {"refused": "DRAIN", "cancelled": "DOWN"}[fate]
        slurm("scontrol", "update", "PartitionName=main", f"State={state}")
        try:
            slurm("scancel", job)
            if fate == "refused":
                assert client.wait(120) == 1
                assert "sbatch refused the job" in client.stderr.read()
                return
            slurm("scancel", *wait_for(lambda: slurm.jobs("PENDING")))
        finally:
            slurm("scontrol", "update", "PartitionName=main", "State=UP")
        assert client.wait(180) == 0, client.stderr.read()


def test_a_waiting_job_is_found_whatever_its_name_and_the_users_filters(run, slurm, monkeypatch):
    monkeypatch.setenv("SQUEUE_PARTITION", "main")
    monkeypatch.setenv("SCANCEL_PARTITION", "main")
    directives = ["--job-name=mine", "--begin=now+4"]
    result = run("--parser", "none", *cluster(partition="hidden", directives=directives))
    assert (result.code, "Waiting in SLURM's queue" in result.err) == (0, True), result.err
    monkeypatch.delenv("SQUEUE_PARTITION")
    assert not slurm.jobs()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"partition": "nope"}, "sbatch: error: invalid partition specified: nope"),
        ({"directives": ["--gres=gpu:1"]}, "Invalid generic resource (gres) specification"),
        ({"memory": "1TiB"}, "Memory specification can not be satisfied"),
        ({"walltime": "9-00:00:00"}, "PartitionTimeLimit"),
        ({"python": "/no/python"}, "/no/python: No such file or directory"),
        ({"prologue": ["echo no module java >&2; exit 3"]}, "FAILED (NonZeroExitCode)\nno module"),
    ],
)
def test_jobs_that_cannot_start_end_the_run_in_slurms_words(cli, slurm, release, keys, message):
    with on_slurm(release, *cluster(workers=2, **keys)) as client:
        assert client.wait(120) == 1
        said = client.stderr.read()
    assert (message in said, "Traceback" in said) == (True, False), said
    assert not slurm.jobs()


def test_nodes_without_java_are_found_before_the_work(run, slurm, maltparser):
    result = run("--parser", "maltparser", *cluster(prologue=["unset JAVA_HOME", "PATH=/nowhere"]))
    assert result.code == 1
    assert "the worker on" in result.err
    assert "needs Java" in result.err
    assert not Path("cache/tasks").exists()


def test_without_slurm(run, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "there is no sbatch on PATH" in run(*cluster()).err


def test_a_run_that_needs_no_gpu_asks_for_none(run, slurm):
    """This cluster has none, and refuses a job that asks."""
    result = run("--parser", "none", "--only", "Alpha-One", *cluster(gpus=1))
    assert (result.code, "ask for no GPU" in result.err) == (0, True), result.err
