"""No run or export loses earlier results, or leaves a draft behind."""

import subprocess
import sys
from pathlib import Path

import pytest

import arcbias
from tests.support import made_up_text, spoilt, write

ENGINE = {"workers": 1, "cache": "cache"}
KILLED = """
import os, signal, sys, arcbias.cli, {module} as module
module.{function} = lambda *arguments, **keys: os.kill(os.getpid(), signal.SIGKILL)
arcbias.cli.main()
"""


@pytest.fixture(autouse=True)
def files(cli, no_figures):
    gold = write(Path("gold.conllu"), made_up_text(0, 20)).read_text()
    for name in "ab":
        write(Path(f"{name}.conllu"), spoilt(gold, 0.2, name))


@pytest.mark.parametrize(
    ("call", "table"),
    [
        (lambda name: arcbias.evaluate("gold.conllu", name, out="o", **ENGINE), "words"),
        (lambda name: arcbias.diff(name, "gold.conllu", out="o", **ENGINE), "words"),
    ],
    ids=["evaluate", "diff"],
)
def test_results_for_other_inputs_are_moved_aside_and_their_run_says_so(call, table):
    expected = call("a.conllu").table(table)
    first = call("a.conllu")
    assert not Path("o.1").exists()
    call("b.conllu")
    assert arcbias.open_run("o.1").table(table).equals(expected)
    with pytest.raises(arcbias.ArcbiasError, match=r"a later run has replaced .* moved to .*o\.1"):
        first.table(table)
    write(Path("b.conllu"), Path("a.conllu").read_text())
    call("b.conllu")
    assert not Path("o.2").exists()


def killed_in(module, function, *arguments):
    code = KILLED.format(module=module, function=function)
    assert subprocess.run([sys.executable, "-c", code, *arguments]).returncode == -9


@pytest.mark.slow
def test_no_draft_of_a_killed_export_outlives_the_next(cli):
    arcbias.evaluate("gold.conllu", "a.conllu", out="o", **ENGINE)
    killed_in("arcbias.reports.export.folder", "file_digest", "export", "o", "--out", "pub")
    (draft,) = (each for each in Path("pub").iterdir() if each.is_dir())
    write(draft / "parses/gold/secret.conllu", made_up_text(0, 1))
    assert cli("export", "o", "--out", "pub").code == 0
    assert not [*Path("pub").glob(".arcbias-*/"), *Path("pub").rglob("*.conllu")]


def test_no_draft_of_a_killed_training_outlives_the_next(cli):
    arguments = "train", "gold.conllu", "--algorithm", "arc-eager", "--model", "models/m"
    killed_in("arcbias._core.outputs", "file_digest", *arguments)
    assert [*Path("models").glob(".arcbias*")]
    assert cli(*arguments).code == 0
    assert [each.name for each in Path("models").iterdir()] == ["m"]
