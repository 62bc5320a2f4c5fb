"""A system that a user has written: in a file, in a package, or as an object."""

import json
import shutil
from pathlib import Path

import pytest

import arcbias
from arcbias import ArcbiasError
from arcbias.pipeline.files import ModelFile
from arcbias.systems import NONE, ROOT, find_system, has_head
from tests.support import ATTARDI, made_up_text, manifest, sentence, table, write


def edited(folder, old, new, name="mine.py"):
    text = ATTARDI.read_text("utf-8")
    assert old in text
    return write(folder / name, text.replace(old, new))


@pytest.fixture
def words(tmp_path):
    return arcbias.read(write(tmp_path / "train.conllu", made_up_text(0, 40)))


def test_the_example_passes_and_builds_a_crossing_arc(tmp_path):
    arcbias.check_system(ATTARDI)
    moves = arcbias.derive(ATTARDI, write(tmp_path / "a.conllu", sentence([3, 0, 2, 2])))["move"]
    assert " ".join(moves) == "SHIFT SHIFT SHIFT LEFT_2 RIGHT SHIFT RIGHT RIGHT"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("        shift(configuration)", "        pass", "may never end.*after SHIFT"),
        (
            "        shift(configuration)",
            "        while True:\n            pass",
            "a step never ends",
        ),
        (
            "remove(configuration, reach(move) if is_leftward(move) else 0)",
            "pass",
            "has a head already",
        ),
        (
            "(s0, other) if is_leftward(move)",
            "(other, s0) if is_leftward(move)",
            "meant to build|misnames",
        ),
        (
            "return (s0, other) if is_leftward",
            "return (stack(configuration, move // 3), other) if is_leftward",
            "misnames",
        ),
        ("if is_due(configuration, gold, s2, s0)", "if False", "the oracle misses the tree"),
        (
            "OUTSIDE_CLASS if buffer_is_empty(configuration) else ",
            "",
            "SHIFT, which is not permitted",
        ),
        ("projective=False", "projective=True", "arcs cross"),
        ("return not buffer_is_empty(configuration)", "return True", "taken from an empty buffer"),
        ("return not buffer_is_empty(configuration)", "return False", "permits no move"),
        ("        return NO_ARC", "        return None", "should give .head, dependent."),
        ("        shift(configuration)", "        shfit(configuration)", "NameError"),
        ("@step\ndef reach", "def reach", "does not compile: .*'reach'"),
        ("return 2 if move", "return len(str(move).split()) + 1 if move", "does not compile"),
        ("class Move(IntEnum):", "class Move(IntEnum)", "not valid Python"),
        ("RIGHT_2 = 4", "RIGHT_2 = 7", "numbered 0, 1, 2"),
    ],
    ids=range(16),
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(ArcbiasError, match=rf"(?s)^mine\.py:\d+: .*(?:{message})") as caught:
        arcbias.check_system(edited(tmp_path, old, new))
    assert len(str(caught.value)) < 400


def test_a_cycle_is_caught():
    planar = find_system("planar")

    def permits(configuration, move):
        _, dependent = planar.arc(configuration, move)
        if dependent == NONE:
            return planar.permits(configuration, move)
        return dependent != ROOT and not has_head(configuration, dependent)

    with pytest.raises(ArcbiasError, match="from word 1 to word 2, which makes a cycle"):
        arcbias.check_system(planar.changed(name="careless", permits=permits))


def test_a_system_is_checked_before_it_is_first_used(tmp_path, words):
    endless = edited(tmp_path, "        shift(configuration)", "        return")
    for use in (lambda: arcbias.inherent(endless, 5), lambda: arcbias.train(words, endless)):
        with pytest.raises(ArcbiasError, match="may never end"):
            use()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"attardi"', '"arc-eager"', "name of a shipped"),
        ("SYSTEM =", "MINE =", "must define SYSTEM"),
    ],
)
def test_a_file_must_define_a_system_with_a_name_of_its_own(tmp_path, old, new, message):
    with pytest.raises(ArcbiasError, match=message):
        find_system(edited(tmp_path, old, new))


def test_a_model_runs_only_the_code_that_the_user_names(cli, words):
    shutil.copy(ATTARDI, "attardi.py")
    assert cli("train", "train.conllu", "--algorithm", "attardi.py", "--model", "m").code == 0
    assert "--system FILE" in cli("parse", "m", "train.conllu").err
    parse = cli("parse", "m", "train.conllu", "--system", "attardi.py").out
    commented = edited(Path(), "SYSTEM =", "# Mine.\nSYSTEM =", "commented.py")
    assert cli("parse", "m", "train.conllu", "--system", commented).out == parse != ""
    other = edited(Path(), "other > ROOT if", "other > ROOT and other != 7 if", "other.py")
    assert cli("parse", "m", "train.conllu", "--system", other).code == 1

    write(Path("trap.py"), "open('sprung', 'w')")
    forged = ModelFile.of(Path("m").read_bytes())
    forged.header["algorithm"]["system"] = "trap.py"
    write(Path("forged"), forged.to_bytes())
    assert (cli("parse", "forged", "train.conllu").code, Path("sprung").exists()) == (1, False)


def test_a_model_refuses_a_system_whose_addresses_have_changed(tmp_path, words):
    arcbias.train(words, ATTARDI).save(tmp_path / "m")
    system = find_system(ATTARDI)
    swapped = system.changed(origins={"s": system.origins["b"], "b": system.origins["s"]})
    with pytest.raises(ArcbiasError, match="have changed since the model was trained"):
        arcbias.load(tmp_path / "m", system=swapped)


def test_an_installed_system_goes_by_its_name(cli, words, monkeypatch):
    shutil.copy(ATTARDI, write(Path("site/attardi_plugin.py"), ""))
    write(Path("site/plugin-1.dist-info/METADATA"), "Name: plugin\nVersion: 1\n")
    entry = "[arcbias.systems]\nattardi = attardi_plugin:SYSTEM\n"
    write(Path("site/plugin-1.dist-info/entry_points.txt"), entry)
    monkeypatch.syspath_prepend("site")
    assert cli("train", "train.conllu", "--algorithm", "attardi", "--model", "m").code == 0
    assert cli("parse", "m", "train.conllu").code == 0
    assert (
        arcbias.emd(*(arcbias.inherent(each, 6, samples=99) for each in ("attardi", ATTARDI))) == 0
    )


@pytest.mark.slow
def test_an_edit_retrains_that_system_alone_and_the_report_outlives_the_file(run, cli):
    mine = edited(Path(), "SYSTEM", "SYSTEM")
    algorithms = ("--set", 'algorithms=["swap-eager", {system = "mine.py"}]')
    assert run(*algorithms).code == 0
    assert set(table("emd")["algorithm"]) == {"swap-eager", "attardi"}
    before = set(Path("cache/tasks/fit").glob("[!.]*"))
    edited(Path(), "    oracle=oracle,", '    oracle=oracle,\n    features="upos(s0) upos(s1)",')
    assert run(*algorithms).code == 0
    assert (len(before), len(set(Path("cache/tasks/fit").glob("[!.]*")) - before)) == (6, 3)
    mine.unlink()
    assert str(Path.cwd()) not in json.dumps(manifest())
    assert cli("report", "out/paper").code == 0


def test_a_notebooks_system_works_in_its_own_process(cli, release, no_figures):
    cell = {"__name__": "__main__"}
    exec(ATTARDI.read_text("utf-8"), cell)
    keys = {
        "treebanks": release,
        "cache": "cache",
        "algorithms": [cell["SYSTEM"]],
        "only": ["Alpha-One"],
    }
    with pytest.raises(ArcbiasError, match="Put it at the top level of a file"):
        arcbias.run("paper", workers=2, **keys)
    run = arcbias.run("paper", **keys)
    assert run.table("scores")["algorithm"].to_list() == ["attardi"]
    shutil.rmtree("cache")
    assert run.model("Alpha-One", "attardi", system=cell["SYSTEM"]).name == "attardi"
    with pytest.raises(ArcbiasError, match="not the run's"):
        run.model("Alpha-One", "attardi", system=cell["SYSTEM"].changed(features="upos(s0)"))
