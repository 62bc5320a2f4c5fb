"""What a command may write over, and how."""

import os
import resource
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import made_up_text, write

WRITERS = {
    "train": ["train", "in.conllu", "--model"],
    "parse": ["parse", "model", "in.conllu", "--out"],
    "heads": ["heads", "in.conllu", "--out"],
    "arcs": ["arcs", "in.conllu", "--out"],
}
every_writer = pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)


@pytest.fixture(autouse=True)
def inputs(cli):
    write(Path("in.conllu"), made_up_text(0, 30)).chmod(0o644)
    cli("train", "in.conllu", "--model", "model")


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@every_writer
def test_a_link_and_a_mode_stay(cli, writer):
    Path("link").symlink_to("real")
    assert cli(*writer, "link").code == 0
    Path("real").chmod(0o640)
    write(Path("in.conllu"), made_up_text(1, 30))
    before = Path("real").read_bytes()
    assert cli(*writer, "link").code == 0
    assert (Path("link").is_symlink(), mode("real")) == (True, 0o640)
    assert Path("real").read_bytes() != before
    Path("real").chmod(0o400)
    assert "is read-only" in cli(*writer, "link", "--force").err


@every_writer
def test_a_pipe_gets_the_content(cli, writer):
    cli(*writer, "plain")
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as threads:
        piped = threads.submit(Path("pipe").read_bytes)
        assert cli(*writer, "pipe").code == 0
    assert (piped.result(), Path("pipe").is_fifo()) == (Path("plain").read_bytes(), True)


@every_writer
def test_anothers_file_takes_force_and_an_input_is_never_replaced(cli, writer):
    write(Path("mine"), "mine")
    assert "pass --force" in cli(*writer, "mine").err
    assert Path("mine").read_text() == "mine"
    assert cli(*writer, "mine", "--force").code == 0
    Path("alias").symlink_to("in.conllu")
    assert "is an input of this command" in cli(*writer, "alias", "--force").err
    assert Path("in.conllu").read_text() == made_up_text(0, 30)


@every_writer
def test_a_result_is_no_more_open_than_its_treebank(cli, writer):
    Path("in.conllu").chmod(0o600)
    assert cli(*writer, "result").code == 0
    assert mode("result") == 0o600


def test_a_closed_folder_protects_what_is_made_from_it(cli):
    Path("licensed").mkdir(0o700)
    shutil.copy("in.conllu", "licensed")
    cli("arcs", "licensed", "--out", "outside.parquet")
    cli("arcs", "in.conllu", "--out", "open.parquet")
    assert (mode("outside.parquet"), mode("open.parquet")) == (0o600, mode(write(Path("x"), "")))


def test_our_own_parse_is_no_output_while_it_is_the_input(cli):
    cli(*WRITERS["parse"], "p.conllu")
    assert "is an input" in cli("heads", "p.conllu", "--out", "p.conllu").err


def test_a_file_of_settings_is_an_input_too(cli):
    settings = write(Path("mine.toml"), 'system = "planar"')
    said = cli("train", "in.conllu", "--algorithm", settings, "--model", settings, "--force").err
    assert "is an input" in said


def test_receipts_outlive_the_cache(cli, monkeypatch, tmp_path):
    cli(*WRITERS["heads"], "heads")
    monkeypatch.setenv("ARCBIAS_CACHE", str(tmp_path / "another"))
    assert cli(*WRITERS["heads"], "heads", "--no-punct").code == 0


@pytest.mark.parametrize(
    ("writer", "name"), [("arcs", "a.csv"), ("parse", "a.parquet"), ("heads", "a.conllu.gz")]
)
def test_a_name_that_promises_another_format(cli, writer, name):
    assert "its name says" in cli(*WRITERS[writer], name).err
    assert not Path(name).exists()


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_a_short_write_to_standard_output_is_an_error(unbuffered):
    write(Path("in.conllu"), made_up_text(0, 30) * 20)
    with Path("out").open("wb") as out:
        result = subprocess.run(
            [sys.executable, "-B", "-m", "arcbias", "heads", "in.conllu"],
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "error: File too large")


def test_no_memory_is_no_traceback(cli, monkeypatch):
    def exhausted(*arguments):
        raise MemoryError("Unable to allocate 2 GiB")

    monkeypatch.setattr("arcbias.parsers.perceptron.parser.examples_of", exhausted)
    assert "out of memory (Unable to allocate 2 GiB)" in cli(*WRITERS["train"], "new").err
