"""Each command's function gives, as data, what the command prints."""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.studies import Job
from arcbias.systems import find_system
from tests.support import made_up_text, sentence, write

QUICK = {"workers": 1, "cache": "cache"}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_check_gives_each_fault_with_its_line():
    file = write(Path("a.conllu"), sentence([2, 0]) + sentence([3, 0]))
    found = arcbias.check(file)
    assert found.findings["kind", "line"].rows() == [("fault", 4)]
    assert (found.files, found.is_readable) == (1, False)
    assert arcbias.check(file, skip_broken=True).is_readable


def test_heads_can_leave_punctuation_out():
    file = write(Path("a.conllu"), sentence([3, 3, 0], tags=["X", "PUNCT", "X"]))
    assert arcbias.heads(file).to_list() == ["3 3 0"]
    assert arcbias.heads(file, punctuation=False).to_list() == ["2 0"]


def test_a_parquet_file_is_a_source_like_the_release_that_it_holds(release):
    words = arcbias.read(release)
    assert arcbias.arcs(release, "all.parquet") == (240, len(words), 0)
    counted = arcbias.sql("all.parquet", "SELECT count(*) FROM arcs", only=["Beta-Two"])
    assert counted.item() == len(words.filter(treebank="Beta-Two"))
    runs = (
        arcbias.run("arcs", treebanks=each, out=f"out/{number}", report=False, **QUICK)
        for number, each in enumerate((release, "all.parquet"))
    )
    assert_frame_equal(*(run.table("sentences") for run in runs))


def test_preview_counts_the_tasks_and_stores_nothing(release):
    plan = arcbias.preview("arcs", treebanks=release, **QUICK)
    assert not plan.out.exists()
    run = arcbias.run("arcs", treebanks=release, report=False, **QUICK)
    assert plan.tasks["to_compute"].sum() == run.manifest["tasks"]["computed"]


def test_watch_and_compare_follow_a_folder(release, no_figures):
    first = arcbias.watch("arcs", treebanks=release, **QUICK)
    write(release / "UD_Beta-Two/xx-ud-test.conllu", made_up_text("another", 40))
    second = arcbias.watch("arcs", treebanks=release, **QUICK)
    assert first.failures == second.failures == []
    changes = arcbias.compare(*first.runs, *second.runs, out="changes", report=False)
    assert changes.table("treebanks").filter(status="changed")["treebank"].to_list() == ["Beta-Two"]


def test_a_study_can_leave_notes_and_describe_its_method(release, no_figures):
    def per_treebank(treebank, job):
        treebank.note(left_out_of={"the rest": "it is too short"}, files={"note.txt": b"hello"})
        return {"sizes": pl.DataFrame({"words": [treebank.splits["test"].words]})}

    study = arcbias.Study(Job, per_treebank, methods=lambda run: ["We counted the words."])
    run = arcbias.run(study, treebanks=release, only=["Beta-Two"], **QUICK)
    assert run.table("skipped")["analysis", "reason"].rows() == [("the rest", "it is too short")]
    assert (run.folder / "note.txt").read_bytes() == b"hello"
    assert "We counted the words." in (run.export("paper") / "methods.tex").read_text("utf-8")


@pytest.mark.parametrize("step", ["is_final", "permits", "arc", "apply"])
def test_a_system_with_other_moves_does_not_inherit_the_cost(step):
    eager, planar = find_system("arc-eager"), find_system("planar")
    assert eager.cost is not None
    assert eager.changed(name="mine", **{step: getattr(planar, step)}).cost is None
