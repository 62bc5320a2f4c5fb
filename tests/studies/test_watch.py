"""`arcbias watch`, and the schedules that start it."""

import os
import shlex
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
from filelock import FileLock

from arcbias._core.cache.home import cache_home
from arcbias._core.errors import TreebankError
from arcbias.runtime.inputs import SourceFile
from tests.support import ROOT, made_up_text, manifest, write

pytestmark = pytest.mark.slow

CLONE = "/home/me/arcbias"


@pytest.fixture
def watch(cli, mirror, scheduler):
    places = ["--out", "runs", "--cache", "cache", "--cluster", scheduler]
    return lambda *arguments: cli("watch", "arcs", *places, *mirror.options, *arguments)


def folders():
    return sorted(folder.name for folder in Path("runs").glob("[!.]*"))


def test_each_new_release_is_run_and_compared(watch, mirror, release):
    for version in ("2.97", "2.98"):
        mirror.publish(version, release)
    assert "3 treebanks (release 2.98)" in watch().out
    assert folders() == ["ud-2.98"]
    assert watch() == (0, "", "")

    mirror.publish("2.99", release)
    shutil.rmtree(release / "UD_Beta-Two")
    mirror.publish("2.100", release)
    assert "1 removed" in watch().out
    assert folders() == [
        "ud-2.100",
        "ud-2.98",
        "ud-2.98-vs-ud-2.99",
        "ud-2.99",
        "ud-2.99-vs-ud-2.100",
    ]
    assert manifest("runs/ud-2.100")["tasks"]["computed"] == 0
    assert watch() == (0, "", "")

    shutil.rmtree("runs/ud-2.99-vs-ud-2.100")
    assert "First: runs/ud-2.99" in watch().out.splitlines()[0]
    watch("--since", "2.97")
    assert folders()[1:3] == ["ud-2.97", "ud-2.97-vs-ud-2.98"]


def test_a_release_that_failed_is_tried_again(watch, mirror, release):
    mirror.publish("2.99", b"<html>Down for maintenance")
    assert watch().code == 1
    mirror.publish("2.99", release)
    assert watch().code == 0
    Path("runs/ud-2.99/report.html").unlink()
    assert "release 2.99" in watch().out


def test_a_failure_is_tried_again_for_as_long_as_it_lasts(watch, mirror, release, monkeypatch):
    mirror.publish("2.98", release)
    watch()
    mirror.publish("2.99", release)
    readable = SourceFile.of

    def failing(path):
        if "Beta" in str(path):
            raise TreebankError(path, None, "the disk hiccupped")
        return readable(path)

    with monkeypatch.context() as patch:
        patch.setattr(SourceFile, "of", failing)
        first, second = watch(), watch()
    assert (first.code, second.code, "1 failed" in first.out) == (1, 1, True)
    mended = watch()
    assert (mended.code, "3 unchanged" in mended.out) == (0, True)
    assert watch() == (0, "", "")


def test_a_missing_release_stops_no_later_one_and_a_removed_run_is_made_again(
    watch, mirror, release
):
    for version in ("9.1", "9.2", "9.3"):
        mirror.publish(version, release)
    archive = mirror.files.pop(mirror.path_of("9.2"))
    assert watch("--since", "9.1").code == 1
    assert folders() == ["ud-9.1", "ud-9.1-vs-ud-9.3", "ud-9.3"]
    mirror.files[mirror.path_of("9.2")] = archive
    shutil.rmtree("runs/ud-9.1")
    assert watch().code == 0
    assert {"ud-9.1", "ud-9.2", "ud-9.2-vs-ud-9.3"} <= set(folders())


def test_a_folder_is_run_when_it_has_changed(watch, mirror, release):
    own = ["--set", f"treebanks={release}"]
    assert "3 treebanks" in watch(*own).out
    assert watch(*own) == (0, "", "")
    write(release / "UD_Beta-Two/xx-ud-test.conllu", made_up_text("edited", 9))
    assert "1 changed" in watch(*own).out
    assert (folders(), mirror.requests) == (["run-1", "run-1-vs-run-2", "run-2"], [])


def test_files_that_a_run_could_not_use_are_no_change(watch, release):
    write(release / "UD_Beta-Two/xx-ud-test2.conllu", made_up_text("rival", 9))
    assert [watch("--set", f"treebanks={release}").code for _ in range(2)] == [1, 1]
    assert folders() == ["run-1"]


def test_a_second_watch_leaves_the_work_to_the_first(watch, mirror, release):
    mirror.publish("2.99", release)
    with FileLock("runs/.arcbias-watch"):
        assert watch() == (0, "", "")
        os.utime("runs/.arcbias-watch", (0, 10**9))
        for result in (watch(), watch()):
            assert (result.code, "has held the lock" in result.err) == (1, True)
    assert (folders(), mirror.requests) == ([], [])


def test_mistakes(watch, mirror):
    mirror.publish("2.99", b"")
    assert "unknown key 'sed'" in watch("--set", "sed=1").err
    assert "unknown release '2.5'" in watch("--since", "2.5").err


@pytest.fixture
def clone(tmp_path, mirror, release, scheduler):
    """Its arcbias gets a small job, the stand-in's addresses and a cluster after its arguments."""
    mirror.publish("2.99", release)
    options = ["arcs", *mirror.options, f"--cache={tmp_path}/cache", f"--cluster={scheduler}"]
    lines = [
        "#!/bin/sh",
        'echo "$@" > arguments',
        f"export ARCBIAS_CACHE={shlex.quote(str(cache_home()))}",
        f'exec {shlex.quote(sys.executable)} -m arcbias "$@" {shlex.join(options)}',
    ]
    write(tmp_path / "clone/.venv/bin/arcbias", "\n".join(lines)).chmod(0o755)
    return tmp_path / "clone"


def installed(name, clone):
    return write(clone / name, (ROOT / "cluster" / name).read_text().replace(CLONE, str(clone)))


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def assert_it_ran(clone):
    assert manifest(clone / "out/watch/arcs/ud-2.99")["complete"]


@pytest.mark.parametrize("name", ["crontab", "scrontab"])
def test_a_table_is_valid_and_its_line_works_with_no_environment(clone, name):
    needs("crontab")
    file = installed(name, clone)
    subprocess.run(["crontab", "-n", file], check=True)
    *settings, entry = (line for line in file.read_text().splitlines() if line[:1] not in ("#", ""))
    variables = dict(setting.split("=", 1) for setting in settings)
    subprocess.run(
        ["/bin/sh", "-c", entry.split(maxsplit=5)[5]], env=variables, cwd="/", check=True
    )
    assert_it_ran(clone)
    for word in (clone / "arguments").read_text().split()[2:]:
        assert (ROOT / word).is_file()


@pytest.mark.xdist_group("slurm")
def test_slurm_accepts_the_options_of_the_scrontab(slurm):
    lines = (ROOT / "cluster/scrontab").read_text().splitlines()
    options = [line.split()[1] for line in lines if line.startswith("#SCRON")]
    assert len(options) == 5
    subprocess.run(["sbatch", "--test-only", *options, "--wrap=true"], check=True)


def test_the_systemd_units_are_valid_and_their_command_works(clone):
    needs("systemd-analyze")
    units = [installed(f"arcbias-watch.{kind}", clone) for kind in ("service", "timer")]
    verdict = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert (verdict.returncode, "arcbias" in verdict.stderr) == (0, False), verdict.stderr
    unit = ConfigParser()
    unit.read(units[0])
    service = unit["Service"]
    variables = dict([service["Environment"].split("=")])
    subprocess.run(
        shlex.split(service["ExecStart"]),
        cwd=service["WorkingDirectory"],
        env=variables,
        check=True,
    )
    assert_it_ran(clone)
