"""The cache changes nothing but time."""

import errno
import fcntl
import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from arcbias._core.cache.home import cache_home, using
from arcbias._core.cache.pruning import entries_of
from arcbias._core.costs import Cost
from arcbias._core.source import IMPORTED, Sources
from arcbias.runtime.tasks import Cache
from tests.processes import in_background
from tests.runtime.probes import task_in, timed
from tests.support import NO_SIZE_RULE, ROOT, TWO, all_tables, assert_same_tables, manifest, write

DAY = 24 * 3600


def test_any_flipped_bit_or_swapped_file_is_computed_again(run):
    run(*TWO)
    tables, tasks = all_tables(), sorted(Path("cache/tasks").glob("*/[!.]*"))
    for number, task in enumerate(tasks):
        files = sorted(task.iterdir())
        content = bytearray((file := files[number % len(files)]).read_bytes())
        content[len(content) // 2] ^= 1
        file.write_bytes(content)
    run(*TWO, "--out", "flipped")
    assert manifest("flipped")["tasks"]["computed"] == len(tasks)
    first, second = sorted(Path("cache/tasks/score").glob("[!.]*"))[:2]
    first.rename("held"), second.rename(first), Path("held").rename(second)
    run(*TWO, "--out", "swapped")
    assert manifest("swapped")["tasks"]["computed"] == 2
    for folder in ("flipped", "swapped"):
        assert_same_tables(all_tables(folder), tables)


@pytest.mark.slow
def test_a_change_to_the_code_that_computes_is_a_new_key(cli, release):
    """The kernels run as Python, which on so few words is quicker than compiling the copy."""
    for name in ("lib", "jobs"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("__pycache__"))

    def edited(file, old, new):
        text = Path("lib/arcbias", file).read_text()
        assert old in text
        write(Path("lib/arcbias", file), text.replace(old, new))
        places = ["--treebanks", release / "UD_Alpha-One", "--cache", "cache", "--workers", "1"]
        own = os.environ | {"PYTHONPATH": str(Path("lib").absolute()), "NUMBA_DISABLE_JIT": "1"}
        with in_background("run", "paper", *places, *NO_SIZE_RULE, *TWO, env=own) as process:
            assert process.wait(300) == 0, process.stderr.read()
        return manifest()["tasks"], all_tables()["scores"]["uas"]

    _, before = edited("studies/paper/page/results.py", "_MOST_PAIRS = 10", "_MOST_PAIRS = 10")
    tasks, _ = edited("studies/paper/page/results.py", "_MOST_PAIRS = 10", "_MOST_PAIRS = 9")
    assert tasks["computed"] == 0
    tasks, after = edited(
        "studies/paper/tasks.py", "beside_gold(gold,", "beside_gold(gold.with_columns(head=0),"
    )
    # Only the scores are computed again: nothing is read, trained or parsed.
    assert (tasks["computed"], after.equals(before)) == (1, False)


@pytest.mark.parametrize(
    ("file", "retrains"),
    [
        ("applications/rules/spanish.toml", False),
        ("drawing/assets/page.css", False),
        ("drawing/charts.py", False),
        ("studies/paper/page/results.py", False),
        ("tools/evaluate/tables.py", False),
        ("cli/run.py", False),
        ("parsers/linear/svm.py", True),
        ("parsers/neural/training.py", True),
        ("learning/table.py", True),
        ("pipeline/tagger.py", True),
        ("systems/shipped/arc_eager.py", True),
        ("systems/configuration.py", True),
    ],
)
def test_a_model_is_trained_again_just_if_its_code_has_changed(file, retrains):
    name = f"arcbias/{file}"
    edited = Sources(IMPORTED.files | {name: IMPORTED.files[name] + b"\n"})
    for module in ("arcbias.engine.parsing", "arcbias.applications.training"):
        assert (edited.reach_digest(module) != IMPORTED.reach_digest(module)) == retrains
    assert edited.reach_digest("a_users_module") != IMPORTED.reach_digest("a_users_module")


def test_a_file_of_data_is_within_the_reach_of_the_module_that_reads_it():
    assert "arcbias/treebank/families.tsv" in IMPORTED.reach("arcbias.treebank.families")


def test_code_that_was_edited_after_the_import_is_refused(run, monkeypatch):
    monkeypatch.setattr(Sources, "on_disk", lambda: Sources({}))
    assert "start Python again" in run().err


def test_the_cache_and_the_run_are_no_more_open_than_the_treebank(run, release):
    for file in release.rglob("*.conllu"):
        file.chmod(0o600)
    run(*TWO)
    private = [Path("cache"), *Path("cache/tasks").glob("*/[!.]*"), *Path("out").rglob("*.parquet")]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in private} == {0}


def stocked(folder, *ages):
    tasks = [task_in(Cache(folder), timed, "", Cost(0), name=age) for age in ages]
    for task, age in zip(tasks, ages, strict=True):
        task.execute()
        os.utime(task.folder, (time.time() - age * DAY,) * 2)
    return tasks


def left(tasks):
    return [task.arguments["name"] for task in tasks if task.folder.exists()]


def test_listing_and_pruning(cli):
    tasks = stocked(Path("cache"), 1, 2, 10, 40)
    mine = write(Path("cache/tasks/timed/notes.txt"), "mine")
    assert ["tasks/timed", "4"] in [
        line.split()[:2] for line in cli("cache", "--cache", "cache").out.splitlines()
    ]

    def after(*options):
        assert cli("cache", "prune", "--cache", "cache", *options).code == 0
        return left(tasks)

    assert after() == [1, 2, 10]
    assert after("--kind", "releases") == after("--older-than", "2w") == [1, 2, 10]
    assert after("--older-than", "5d") == [1, 2]
    assert after("--max-size", str(entries_of(Path("cache"))[-1].size)) == [1]
    assert (after("--kind", "tasks"), mine.exists()) == ([], True)
    assert cli("cache", "prune", "--max-size", "lots").code == 2
    assert "choose from" in cli("cache", "prune", "--cache", "cache", "--kind", "task").err


def test_pruning_spares_what_a_running_job_has_used(cli):
    tasks = stocked(Path("cache"), 40, 50)
    with using(Path("cache")):
        assert tasks[0].is_done()
        assert (
            "a running job is using" in cli("cache", "prune", "--cache=cache", "--max-size=0").out
        )
        assert left(tasks) == [40]
    cli("cache", "prune", "--cache=cache", "--max-size=0")
    assert left(tasks) == []


@pytest.mark.parametrize("number", [524, errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_with_no_locks_is_named(cli, release, monkeypatch, number):
    def refuse(*arguments):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", refuse)
    said = cli("run", "arcs", "--treebanks", release).err
    assert f"the file system of {cache_home()}" in said
    assert "has no locks" in said


def test_each_kind_of_cpu_has_its_own_kernels():
    code = "from arcbias._core import compiler; print(compiler.kernel_folder())"
    folders = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | cpu)
        for cpu in ({}, {"NUMBA_CPU_NAME": "generic"})
    }
    assert len(folders) == 2
