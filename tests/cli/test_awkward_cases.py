"""Ordinary input and ordinary machines, on which a command must still end well."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import command, made_up_text, sentence, spoilt, write

ONE = ("--workers", "1", "--cache", "cache")
FOUR = ["a", "b", "c", "d"]


@pytest.fixture
def pair(cli):
    gold = write(Path("gold.conllu"), made_up_text(0, 12))
    return gold, write(Path("parse.conllu"), spoilt(gold.read_text(), 0.2, 0))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.slow
def test_the_summary_and_the_tables_stand_where_no_figure_can_be_drawn(pair, cli):
    def limited():
        resource.setrlimit(resource.RLIMIT_AS, (12 << 30, 12 << 30))

    result = command("evaluate", *pair, *ONE, preexec_fn=limited)
    assert "parse has a LAS of" in result.stdout
    assert (result.returncode, "ulimit -v" in result.stderr) == (1, True)
    assert "Traceback" not in result.stderr
    assert cli("sql", "out/evaluate", "SELECT count(*) FROM words").code == 0


@pytest.mark.slow
def test_control_characters_are_shown_escaped(pair):
    odd = "x\x1a\x1b[2J\u202e"
    write(pair[1], pair[1].read_text().replace("\tdep\t", f"\t{odd}\t"))
    for arguments in (("evaluate", *pair), ("diff", *pair)):
        result = command(*arguments, *ONE)
        assert result.returncode == 0, result.stderr
        page = Path(f"out/{arguments[0]}/report.html").read_text("utf-8")
        assert r"x\x1a\x1b[2J\u202e" in page.replace("\\\\", "\\")
        assert not {"\x1a", "\x1b", "\u202e"} & {*result.stdout}
    assert r"x\x1a" in result.stdout


def test_a_folder_of_documents_can_say_that_it_has_no_splits(cli):
    for name in ("speech", "nuclear-test"):
        write(Path(f"documents/{name}.conllu"), made_up_text(name, 3))
    assert (
        "make an empty file documents/no-splits"
        in cli("arcs", "documents", "--out", "a.parquet").err
    )
    write(Path("documents/no-splits"), "")
    assert "6 sentences" in cli("arcs", "documents", "--out", "a.parquet").out


@pytest.mark.slow
def test_diff_reads_pipes_and_can_say_by_its_exit_code_that_there_are_changes(
    pair, cli, no_figures
):
    line = f'"$0" -m arcbias diff <(cat gold.conllu) - {" ".join(ONE)} --exit-code < parse.conllu'
    piped = subprocess.run(["bash", "-c", line, sys.executable], capture_output=True, text=True)
    assert (piped.returncode, "sentences changed" in piped.stdout) == (1, True), piped.stderr
    assert cli("diff", *pair, *ONE).code == 0
    assert cli("diff", pair[0], pair[0], *ONE, "--exit-code").code == 0


def test_check_says_what_it_checked_and_lists_what_is_there_twice(cli):
    shared, other = (sentence([0, 1, 1, 1], forms) for forms in (FOUR, FOUR[::-1]))
    write(
        Path("mine/train.conllu"), f"# sent_id = 1\n{shared}# sent_id = 1\n{other}{sentence([0])}"
    )
    write(Path("mine/test.conllu"), f"# sent_id = 2\n{shared}{sentence([0])}")
    result = cli("check", "mine")
    first, second, *scope, total = result.out.splitlines()
    assert first == "mine/train.conllu:8: the sent_id 1 is used at mine/train.conllu:2 too"
    assert (
        second == "mine/test.conllu:2: another split has this sentence too, at mine/train.conllu:2"
    )
    assert all(each in " ".join(scope) for each in ("Checked:", "Not checked:", "udvalidate"))
    assert total == "1 repeated sent_id, 1 sentence in two splits, 0 faults in 2 files"
    assert result.code == 0


def test_sql_counts_the_cells_that_it_marks(cli):
    write(Path("a.conllu"), sentence([0, 1, 1, 1], ["dit", "-il", "-", "=1"]))
    cli("arcs", "a.conllu", "--out", "a.parquet")
    for place in (["--out", "a.csv"], ["--format", "csv"]):
        said = cli("sql", "a.parquet", "SELECT form FROM arcs", *place).err
        assert (said.count("\n"), "2 cells" in said, "Parquet keeps" in said) == (1, True, True)
    assert cli("sql", "a.parquet", "SELECT id FROM arcs", "--out", "a.csv").err == ""


def test_an_error_in_sql_lists_only_the_table_that_was_asked_for(cli, study):
    said = cli("sql", study, "SELECT uaz FROM scores").err
    assert (said.count("\n") <= 4, "uas" in said, "deprel" in said) == (True, True, False)
    said = cli("sql", study, "SELECT * FROM scorez").err
    assert (said.count("\n") <= 3, "scores" in said, "deprel" in said) == (True, True, False)
