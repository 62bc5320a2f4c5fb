"""The tables do not depend on the workers, nor on whether one of them or the driver is killed."""

import os
import signal
from pathlib import Path

import psutil
import pytest

import arcbias
from tests.corpora.support import assert_same_tables, corpus, records
from tests.processes import has_ended, in_background, wait_for
from tests.runtime.test_slurm import cluster
from tests.support import COUNTS, command

pytestmark = pytest.mark.slow


def finished_shards():
    return {each.name: each.stat().st_ino for each in Path("run").glob(".arcbias-parsed/*.index")}


@pytest.fixture(scope="module")
def large(tmp_path_factory, model):
    """A corpus of six shards, and its run on one worker."""
    file = corpus(records(range(2400), 100), tmp_path_factory.mktemp("large") / "corpus.jsonl")
    return file, arcbias.annotate(model, file, file.with_name("run"), workers=1, report=False)


def test_a_users_parser_gives_the_same_on_two_workers(model_file, small_shards):
    model = arcbias.train(model_file.with_suffix(".conllu"), COUNTS, tagging="predicted")
    file = corpus(records(range(30)))
    assert_same_tables(
        *(arcbias.annotate(model, file, f"{n}", workers=n, report=False) for n in (1, 2))
    )


@pytest.mark.xdist_group("slurm")
def test_slurm_gives_the_same(annotate, slurm, small_shards):
    file = corpus(records(range(30)))
    assert_same_tables(annotate(file, cluster=cluster()[1], workers=2), annotate(file, out="here"))
    assert not slurm.jobs()


@pytest.mark.xdist_group("large corpus")
def test_a_killed_worker_changes_nothing(model_file, large):
    arguments = model_file, large[0], "--out", "run", "--workers", "2", "--no-report"
    with in_background("annotate", *arguments) as driver:
        wait_for(finished_shards)
        children = psutil.Process(driver.pid).children(recursive=True)
        worker = max(children, key=lambda each: each.memory_info().rss)
        assert len(finished_shards()) < 6
        worker.kill()
        assert driver.wait(300) == 0, driver.stderr.read()
    assert_same_tables("run", large[1])


@pytest.mark.xdist_group("large corpus")
def test_a_killed_driver_is_resumed_with_the_shards_that_are_missing(model_file, large):
    arguments = model_file, large[0], "--out", "run", "--no-report"
    with in_background("annotate", *arguments, "--workers", "2") as driver:
        wait_for(finished_shards)
        children = psutil.Process(driver.pid).children(recursive=True)
        os.kill(driver.pid, signal.SIGKILL)
        wait_for(lambda: all(map(has_ended, children)))
    done = len(finished_shards())
    assert command("annotate", *arguments, "--workers", "1").returncode == 0
    assert_same_tables("run", large[1])
    computed = arcbias.open_run("run").manifest["tasks"]["computed"]
    assert 0 < done == large[1].manifest["tasks"]["computed"] - computed < 6
