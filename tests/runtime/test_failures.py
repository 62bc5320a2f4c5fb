"""Whatever stops a run, the same command then gives the tables of an undisturbed one."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import arcbias
from tests.processes import frozen_training, has_ended, in_background, wait_for
from tests.support import (
    NO_SIZE_RULE,
    TWO,
    all_tables,
    assert_same_tables,
    command,
    made_up_text,
    manifest,
    write,
)

pytestmark = pytest.mark.slow

MALT = ("--parser", "maltparser", "--only", "Alpha-One", *TWO)


def undisturbed(run, *arguments):
    assert run(*arguments, "--out", "calm", "--cache", "calm-cache").code == 0
    return all_tables("calm")


def started(release, *arguments):
    places = ["--treebanks", release, "--cache", "cache", "--workers", "2"]
    return in_background("run", "paper", *places, *NO_SIZE_RULE, *arguments)


def test_a_killed_worker_is_replaced(run, release, maltparser):
    with started(release, *MALT) as client:
        java = frozen_training(client.pid)
        java.parent().kill()
        assert client.wait(120) == 0
    assert has_ended(java)
    assert_same_tables(all_tables(), undisturbed(run, *MALT))


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)],
    ids=["kill", "ctrl-c"],
)
def test_a_stopped_client_leaves_no_process_and_resumes(run, release, maltparser, send, number):
    run("--parser", "none", "--only", "Beta-Two")
    earlier = all_tables()
    with started(release, *MALT) as client:
        frozen_training(client.pid)
        family = psutil.Process(client.pid).children(recursive=True)
        send(client.pid, number)
        client.wait(60)
        wait_for(lambda: all(map(has_ended, family)), 30)
        assert "Traceback" not in client.stderr.read()
    assert_same_tables(all_tables(), earlier)
    assert run(*MALT).code == 0
    assert manifest()["tasks"]["cached"] >= 2
    assert_same_tables(all_tables(), undisturbed(run, *MALT))
    assert [file.name for file in Path("out/paper").rglob("name=*")] == ["name=Alpha-One"] * 2


@contextmanager
def small_disk(folder, size):
    """Gives a function that makes it large."""
    folder.mkdir()
    mount = shutil.which("mount") and [
        "mount",
        "-t",
        "tmpfs",
        "-o",
        f"size={size}",
        "tmpfs",
        folder,
    ]
    if not mount or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        yield lambda: subprocess.run(["mount", "-o", "remount,size=1g", folder], check=True)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize(("option", "size"), [("--cache", "300k"), ("--out", "100k")])
def test_a_full_disk(run, option, size):
    out = "disk/run" if option == "--out" else "out/paper"
    with small_disk(Path("disk"), size) as make_room:
        result = run(*TWO, option, "disk/run")
        assert (result.code, "the disk is full" in result.err) == (1, True)
        with pytest.raises(arcbias.ArcbiasError):
            arcbias.scan(out, "scores")
        make_room()
        assert run(*TWO, option, "disk/run").code == 0
        assert_same_tables(all_tables(out), undisturbed(run, *TWO))


def test_every_kind_of_cache_file_cut_short(run):
    run(*TWO)
    for kind in Path("cache/tasks").iterdir():
        for number, task in enumerate(sorted(kind.glob("[!.]*"))):
            files = sorted(task.iterdir())
            file = files[number % len(files)]
            os.truncate(file, file.stat().st_size // 2)
    assert run(*TWO, "--out", "again").code == 0
    assert manifest("again")["tasks"]["cached"] == 0
    assert_same_tables(all_tables("again"), all_tables())


def test_compiled_kernels_cut_short(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    long = write(tmp_path / "long.conllu", made_up_text(0, 2000))
    first = command("check", long, env=environment)
    files = list((tmp_path / "kernels").rglob("*.nb[ic]"))
    for file in files:
        os.truncate(file, file.stat().st_size // 2)
    assert files
    assert command("check", long, env=environment).stdout == first.stdout
    assert first.stdout.endswith("0 faults in 1 file\n")


def test_two_runs_share_a_cache_at_the_same_time(run, release):
    with (
        started(release, *TWO, "--no-report", "--out", "one") as one,
        started(release, *TWO, "--no-report", "--out", "two") as two,
    ):
        assert (one.wait(180), two.wait(180)) == (0, 0)
    calm = undisturbed(run, *TWO)
    assert_same_tables(all_tables("one"), calm)
    assert_same_tables(all_tables("two"), calm)
