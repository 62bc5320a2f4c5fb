import os
import re
import signal
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import pytest

from arcbias.engine.job_files import shipped_jobs
from arcbias.studies.paper.job import PaperJob
from tests.support import manifest, table, write


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", 'algorithms=["arc-eagre"]'], "choose from: arc-standard, arc-eager"),
        (["--set", "algorithms=[]"], "algorithms: cannot be empty"),
        (["--set", 'algorithms=["arc-eager", "arc-eager"]'], "named twice"),
        (["--set", 'algorithms=[{name="x", system="y"}]'], "unknown transition system 'y'"),
        (["--set", 'algorithms=[{name="x", system="arc-eager", allow_shift=true}]'], "no option"),
        (["--set", 'algorithms=[{name="x", system="covington", features=["upos(s0)"]}]'], "l0, r0"),
        (["--set", "sed=1"], "unknown key 'sed' (did you mean 'seed'?); choose from: study,"),
        (["--set", "reading.arcs=all"], "choose from: random_arcs, observed_arcs"),
        (["--set", "reading.uas=word"], "reading.uas: should be 'treebank' or 'bin'"),
        (["--set", "reading=other"], "choose from: matched, paper"),
        (["--set", "seed.x=1"], "seed: should be a valid integer"),
        (["--set", "repetitions=0"], "repetitions: should be greater than or equal to 1"),
        (["--set", "train_splits=[train,dev]"], 'should be a list, written as ["a", "b"]'),
        (["--set", 'train_splits=["test"]'], "should be 'train' or 'dev'"),
        (["--set", 'analyses=["displacement"]'], "needs a parser"),
        (["--set", "study=other"], "unknown study"),
        (["--parser", "malt"], "builtin, maltparser, mst, labeller, none"),
        (["--encoding", "utf-9"], "unknown encoding"),
        (["--only", "Alpha-One,Beta"], "choose from: Alpha-One, Beta-Two, Gamma-Three"),
        (["--treebanks", "nowhere"], "looked for .conllu"),
    ],
)
def test_a_mistake_is_named_before_any_work(run, arguments, message):
    result = run("--parser", "none", *arguments)
    assert result.code == 1
    assert message in result.err
    assert not Path("out").exists()
    assert not Path("cache").exists()


@pytest.mark.parametrize(
    "arguments", [["--set", "seed"], ["--workers", "0"], ["--only", ","], ["--fast"]]
)
def test_wrong_usage(run, arguments):
    assert run(*arguments).code == 2


def test_without_java_no_work_starts(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    result = run("--parser", "maltparser")
    assert (result.code, "needs Java" in result.err) == (1, True)
    assert not Path("cache").exists()


def test_a_file_in_the_way_stops_the_run_before_it_starts(run):
    write(Path("out/paper/emd.parquet"), "mine")
    assert "emd.parquet is in the way" in run("--parser", "none").err
    assert not Path("cache").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "unknown job"),
        ("seed = \n", "line 1"),
        ("seed = 1".encode("utf-16"), "not UTF-8"),
        ("", "--treebanks"),
    ],
)
def test_bad_job_file(cli, content, message):
    if content is not None:
        write(Path("job.toml"), content)
    result = cli("run", "job.toml")
    assert (result.code, message in result.err) == (1, True)


def test_a_job_file_from_a_windows_editor(cli, release):
    lines = [
        f'\ufefftreebanks = "../{release.name}"',
        'only = ["Alpha-One"]',
        'parser = "none"',
        'algorithms = [{ name = "shifty", system = "covington", allow_shift = true }]',
    ]
    write(Path("jobs/mine.toml"), "\r\n".join(lines))
    assert (
        cli("run", "jobs/mine.toml", "--cache", "cache", "--workers", "1", "--set", "seed=7").code
        == 0
    )
    assert table("emd", "out/mine").select("treebank", "algorithm").unique().rows() == [
        ("Alpha-One", "shifty")
    ]
    assert manifest("out/mine")["job"]["seed"] == 7


@pytest.mark.slow
def test_a_dry_run_keeps_nothing(run):
    result = run("--parser", "none", "--dry-run")
    assert result.code == 0
    lines = [line.split() for line in result.out.splitlines()]
    assert ["walk", "21", "0"] in lines
    assert ["Beta-Two", "-", "-", "40", "distributions"] in lines
    assert re.search(r"Estimated time: [\d.]+ m?s on 1 core", result.out)
    assert re.search(r"Estimated memory: 0\.\d GiB", result.out)
    assert not Path("out").exists()
    assert not Path("cache").exists()


def test_the_estimate_follows_the_cluster_and_counts_javas_heap(run, maltparser):
    write(Path("slurm.toml"), 'kind = "slurm"\nworkers = 64\ncores = 2')
    result = run("--parser", "maltparser", "--dry-run", "--cluster", "slurm.toml")
    assert "on 128 cores" in result.out
    assert re.search(r"Estimated memory: 1\.\d GiB", result.out)


def test_a_rerun_with_nothing_to_do_rewrites_no_table(run):
    run("--parser", "none")
    before = {file: file.stat().st_mtime_ns for file in Path("out").rglob("*.parquet")}
    assert run("--parser", "none", "--cluster", "127.0.0.1:1").code == 0
    assert manifest()["tasks"]["computed"] == 0
    assert {file: file.stat().st_mtime_ns for file in before} == before
    Path("out/paper/emd.parquet").unlink()
    run("--parser", "none")
    assert len(table("emd"))


def test_a_size_rule_that_leaves_nothing_is_said_early(run):
    result = run("--set", "min_test_trees=99", "--only", "Alpha-One", "--dry-run")
    assert "no treebank enters the correlations (Alpha-One: 30 trees in test" in result.err
    assert "too small for the correlations" in result.out


def test_the_shipped_paper_job_spells_out_the_defaults():
    values = tomllib.loads(shipped_jobs()["paper"].read_text("utf-8"))
    assert PaperJob.checked(values) == PaperJob(study="paper", treebanks="2.1")


@pytest.mark.slow
def test_ctrl_c_ends_the_run_quietly(tmp_path):
    command = [sys.executable, "-m", "arcbias", "run", "demo", "--cache", "cache", "--workers", "1"]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # A shell starts its background jobs, perhaps these tests, with Ctrl-C ignored.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listen, **options) as process:
        next(line for line in process.stderr if line.startswith("Generating"))
        os.killpg(process.pid, signal.SIGINT)
        assert process.stderr.read().splitlines() == [
            "Stopped. The same command goes on from here."
        ]
    assert process.returncode == 130
