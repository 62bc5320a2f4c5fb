"""Cluster files, the local cluster, and a scheduler that is already running."""

import os
import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import combinations
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import psutil
import pytest
from cryptography import x509
from distributed import Client, LocalCluster, Security, get_client

from arcbias._core.costs import GIB, Cost
from arcbias._core.errors import ArcbiasError
from arcbias.runtime.clusters import local, running
from arcbias.runtime.clusters.checks import Needs, check_workers, expectations
from arcbias.runtime.clusters.keys import run_security
from arcbias.runtime.clusters.settings import Local, Running, Slurm, cluster_named
from tests.processes import free_port, listening_addresses
from tests.runtime.probes import runner_on, task_in, timed, times
from tests.support import ROOT, manifest, write

pytestmark = pytest.mark.slow

PRIVATE = {
    "n_workers": 1,
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
}


def test_the_shipped_cluster_files():
    assert cluster_named(str(ROOT / "cluster/local.toml")) == Local(workers=2, memory="8G")
    assert cluster_named(str(ROOT / "cluster/slurm.toml"), 3) == Slurm(workers=3, memory="8 GB")


def test_a_file_as_people_type_it(tmp_path):
    text = '\ufeffkind = "SLURM"\r\nwalltime = 04:00:00\r\nmemory = "4g"\r\nprologue = "a\\nb"'
    settings = cluster_named(str(write(tmp_path / "c.toml", text)))
    assert (settings.walltime, settings.memory, settings.prologue) == (
        "04:00:00",
        4 * GIB,
        ["a", "b"],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("workers = 2", "kind: must be given; choose from: local, slurm, running"),
        ('kind = "pbs"', "unknown kind 'pbs'"),
        ('kind = "slurm"\nqueue = "a"', "unknown key 'queue'"),
        ('kind = "slurm"\nmemory = 8', 'memory: should be a size with its unit, such as "8GiB"'),
        ('kind = "slurm"\nwalltime = "4h"', "walltime: should be a time as SLURM writes it"),
        ('kind = "slurm"\npartition = "a\\nrm x"', "partition: should be one line"),
        ('kind = "local"\nworkers = 0', "workers: should be greater than or equal to 1"),
        ('kind = "running"', "address: must be given"),
        ("kind = slurm", "not valid TOML"),
        ('\r\nkind =\xa0"slurm"', "column 7). The character there is NO-BREAK SPACE: retype it"),
        ("kind = \u201cslurm\u201d", "is LEFT DOUBLE QUOTATION MARK"),
        (None, "no such file, and not a scheduler's address"),
    ],
)
def test_a_mistake_in_a_cluster_file_is_named_before_any_work(run, text, message):
    if text:
        write(Path("mine.toml"), text)
    result = run("--cluster", "mine.toml")
    assert (result.code, "mine.toml" in result.err, message in result.err) == (1, True, True)
    assert not Path("cache").exists()


def test_local_workers_have_one_thread_and_listen_on_loopback_only():
    before = dict(os.environ)
    with local.connect(Local(workers=1)) as connection:
        assert connection.client.submit(pl.thread_pool_size).result() == 1
        assert int(connection.client.submit(os.getenv, "MALLOC_TRIM_THRESHOLD_").result()) > 1e6
        assert listening_addresses(psutil.Process(), *psutil.Process().children()) == {"127.0.0.1"}
    assert dict(os.environ) == before


def test_a_local_cluster_admits_nobody_without_its_key():
    with local.connect(Local(workers=1)) as connection:
        client = connection.client
        (worker,) = client.scheduler_info()["workers"].values()
        assert worker["nanny"].startswith("tls://")
        place = client.scheduler.address.removeprefix("tls://")
        for scheme, security in {"tcp": None, "tls": Security.temporary()}.items():
            with pytest.raises((OSError, TimeoutError)):
                Client(f"{scheme}://{place}", security=security, timeout=1, set_as_default=False)


def test_the_certificate_is_valid_on_a_clock_that_lags():
    certificate = x509.load_pem_x509_certificate(run_security().tls_ca_file.encode())
    assert certificate.not_valid_before_utc < datetime.now(UTC) - timedelta(hours=24)


def test_a_remote_scheduler_takes_tls_or_a_typed_tcp(run, monkeypatch):
    monkeypatch.setattr(running, "Client", Mock(side_effect=OSError("not dialled")))
    assert "Write tls://elsewhere.invalid:8786" in run("--cluster", "elsewhere.invalid:8786").err
    assert "not dialled" in run("--cluster", "tcp://elsewhere.invalid:8786").err


def test_the_longest_chain_starts_first(scheduler, tmp_path):
    with runner_on(Running(address=scheduler), tmp_path) as runner:

        def task(seconds, *after):
            return task_in(runner.cache, timed, "", Cost(seconds), name=seconds, after=after)

        alone = [task(seconds) for seconds in (3, 9, 1, 7, 5, 2, 8)]
        opener = task(0.1)
        tasks = [*alone, opener, task(100, opener)]
        runner.run("", tasks)
    order = [task.cost.seconds for task in sorted(tasks, key=times)]
    assert order[0] == 0.1
    assert 100 in order[1:3]
    assert [seconds for seconds in order[1:] if seconds != 100] == [9, 8, 7, 5, 3, 2, 1]


def test_large_tasks_wait_for_each_other_and_small_ones_do_not(tmp_path, caplog):
    with runner_on(Local(workers=2, memory="4GiB"), tmp_path) as runner:

        def tasks(*sizes):
            return [
                task_in(runner.cache, timed, "big", Cost(1, size * GIB), name=size, seconds=0.5)
                for size in sizes
            ]

        large, small = tasks(2, 2.1, 9), tasks(1, 1.1, 1.2, 1.3, 1.4, 1.5)
        runner.run("", small)
        # Dask has just silenced the handler that pytest gave it.
        caplog.set_level("WARNING")
        runner.run("", large)

    def overlap(tasks):
        return any(a[1] > b[0] for a, b in combinations(sorted(map(times, tasks)), 2))

    assert (overlap(large), overlap(small)) == (False, True)
    assert "1 task may need more memory" in caplog.text


def test_a_task_with_several_threads_has_its_cores_to_itself(tmp_path):
    cluster = Local(workers=2)
    with runner_on(cluster, tmp_path) as runner:
        wide, *narrow = (
            task_in(runner.cache, timed, "", Cost(1, 0, threads), name=number, seconds=0.3)
            for number, threads in enumerate([cluster.cores, 1, 1, 1])
        )
        runner.run("", [wide, *narrow])
    start, end = times(wide)
    assert all(last <= start or first >= end for first, last in map(times, narrow))


def die():
    os._exit(1)


def test_a_task_that_keeps_killing_its_worker_fails_alone(tmp_path):
    with runner_on(Local(workers=2), tmp_path) as runner:
        fatal = task_in(runner.cache, die, "fatal", Cost(2))
        waiting = task_in(runner.cache, timed, "waiting", Cost(1), name="waiting", after=[fatal])
        other = task_in(runner.cache, timed, "other", Cost(1), name="other")
        runner.run("", [waiting, other])
    assert runner.counts() == {"computed": 1, "cached": 0, "failed": 2}
    assert runner.failure([waiting]).startswith("fatal: its worker died 4 times")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"versions": (("polars", "0.1"),)}, "and this run has 0.1"),
        ({"tokens": (Path("/nowhere/token"),)}, "does not share the folder /nowhere"),
        ({"needs": Needs((Path("/nowhere/train.conllu"),))}, "cannot see /nowhere/train.conllu"),
    ],
)
def test_a_worker_that_differs_is_found_out(scheduler, tmp_path, change, message):
    with (
        running.connect(Running(address=scheduler)) as connection,
        expectations([tmp_path], Needs()) as expected,
    ):
        check_workers(connection.client, pickle.dumps(expected))
        with pytest.raises(ArcbiasError, match=message):
            check_workers(connection.client, pickle.dumps(replace(expected, **change)))


def test_no_scheduler_at_the_address(run, monkeypatch):
    monkeypatch.setattr(running, "_SECONDS_TO_CONNECT", 0.2)
    result = run("--cluster", f"tcp://127.0.0.1:{free_port()}")
    assert (result.code, "no scheduler answers at tcp://127.0.0.1" in result.err) == (1, True)


def test_a_running_scheduler_with_tls(run):
    security = Security.temporary()
    keys = security.get_tls_config_for_role("client")
    with LocalCluster(security=security, protocol="tls", **PRIVATE) as cluster:
        refused = run("--parser", "none", "--cluster", cluster.scheduler_address)
        assert (refused.code, "TLS needs tls_ca_file" in refused.err) == (1, True)
        lines = ['kind = "running"', f'address = "{cluster.scheduler_address}"']
        for name in ("ca_file", "cert", "key"):
            lines.append(f'tls_{name} = "{write(Path("keys", name), keys[name]).name}"')
        write(Path("keys/cluster.toml"), "\n".join(lines))
        assert run("--parser", "none", "--cluster", "keys/cluster.toml").code == 0
    assert manifest()["tasks"]["computed"] > 0


def close_the_scheduler():
    get_client().shutdown()


def test_a_scheduler_that_goes_away_ends_the_run(tmp_path):
    with (
        LocalCluster(**PRIVATE) as cluster,
        runner_on(Running(address=cluster.scheduler_address), tmp_path) as runner,
        pytest.raises(ArcbiasError, match="the scheduler"),
    ):
        runner.run("", [task_in(runner.cache, close_the_scheduler, "", Cost(1))])
