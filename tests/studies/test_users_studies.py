"""A study that a user has written."""

import shutil
import sys
import threading
from pathlib import Path
from subprocess import run as run_process

import altair as alt
import polars as pl
import pytest
from scipy import stats

import arcbias
from arcbias.drawing import (
    Exhibit,
    Figure,
    Gallery,
    Mark,
    Page,
    Panel,
    Points,
    Section,
    Selection,
    Table,
)
from arcbias.studies import ComparingJob, Job, LeftOut
from tests.support import EXAMPLES, made_up_text, manifest, table, write

EDV = (EXAMPLES / "edv.py").read_text("utf-8")


@pytest.fixture
def edv(cli, release, scheduler):
    def call(old="", new="", *arguments):
        assert old in EDV
        write(Path("edv.py"), EDV.replace(old, new) if old else EDV)
        places = ["--treebanks", release, "--cache", "cache", "--cluster", scheduler]
        return cli("run", "edv.py", *places, *arguments)

    return call


def test_the_example_is_right_and_stands_alone(edv, cli, release):
    assert "r between EDV and LAS" in edv().out
    points = table("points", "out/edv")
    for name, distance, las, _ in points.iter_rows():
        train, test = (release / f"UD_{name}/xx-ud-{split}.conllu" for split in ("train", "test"))
        both = (arcbias.read(file)["displacement"].drop_nulls() for file in (train, test))
        assert distance == pytest.approx(stats.wasserstein_distance(*both))
        assert las == arcbias.score(test, arcbias.train(train, "arc-eager").parse(test)).las
    expected = stats.pearsonr(points["edv"], points["las"])
    assert table("correlation", "out/edv")["r", "p"].row(0) == pytest.approx(tuple(expected))

    page = Path("out/edv/report.html").read_bytes()
    write(Path("edv.py"), "open('sprung', 'w')")
    shutil.rmtree("cache")
    Path("out/edv/report.html").unlink()
    assert cli("report", "out/edv").code == 0
    assert (Path("out/edv/report.html").read_bytes(), Path("sprung").exists()) == (page, False)
    assert arcbias.open_run("out/edv").figure("edv").to_dict()["mark"] == {"type": "point"}


def test_an_edit_trains_nothing_again(edv):
    edv()
    before = table("points", "out/edv")["edv"]
    edv('words.drop_nulls("displacement")', 'words.filter(pl.col("distance") > 1)')
    assert manifest("out/edv")["tasks"]["computed"] == 3
    assert not table("points", "out/edv")["edv"].equals(before)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            '.len("probability")',
            '.lenn("probability")',
            r"edv on Alpha-One: edv.py:\d+: AttributeError",
        ),
        ('means["las"]', 'means["lass"]', r"edv.py:\d+: ColumnNotFoundError"),
        ("    yield [distance, parse]\n", "", r"edv.py:\d+: .* no result yet; yield it first"),
        ("yield [distance, parse]", "yield [distance, 3]", "should yield a task .* type int"),
        ('{"points": distance', '{"arcs": distance', "'arcs' cannot name a table"),
        ('Figure("edv"', 'Figure("../edv"', "a figure needs a name"),
        ("STUDY =", "MINE =", "must define STUDY"),
    ],
    ids=range(7),
)
def test_a_mistake_gets_a_message_and_no_traceback(edv, old, new, message):
    result = edv(old, new)
    assert result.code == 1
    assert pl.Series([result.err]).str.contains(message).item(), result.err


def sizes(words):
    if words["sentence"].n_unique() == 13:
        raise ZeroDivisionError
    return pl.DataFrame({"words": len(words), "thread": threading.get_ident()})


def counting(first):
    def per_treebank(treebank, job):
        if treebank.name == "Beta-Two":
            raise LeftOut("it is the second")
        test = treebank.test()
        yield (
            task := treebank.task(sizes, words=test.where([at < first for at in range(test.count)]))
        )
        return {"sizes": task.table()}

    return arcbias.Study(Job, per_treebank)


def test_one_worker_is_the_callers_own_thread(cli, release):
    run = arcbias.run(counting(5), treebanks=arcbias.read(release), cache="cache", workers=1)
    assert run.table("sizes")["treebank", "thread"].rows() == [
        (name, threading.get_ident()) for name in ("Alpha-One", "Gamma-Three")
    ]
    assert run.sql("SELECT reason FROM skipped").item() == "it is the second"
    assert "Gamma-Three" in run.report().read_text("utf-8")
    with pytest.raises(ZeroDivisionError):
        arcbias.run(counting(13), treebanks=release, cache="cache", workers=1)


@pytest.mark.slow
def test_a_script_with_no_guard_runs_both_examples_on_two_workers(tmp_path, release):
    for name in ("attardi.py", "edv.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    script = f"""
import arcbias
print("started")
keys = dict(treebanks={str(release)!r}, algorithm="attardi.py", cache="cache")
run = arcbias.run("edv.py", workers=2, **keys)
print(len(run.table("points")), run.failed)
"""
    line = [sys.executable, write(tmp_path / "script.py", script)]
    result = run_process(line, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.stdout == "started\n3 []\n", result.stderr


def test_a_full_cache_hides_no_missing_yield(release, tmp_path):
    def study(yields):
        def per_treebank(treebank, job):
            parse = treebank.align(
                release / f"UD_{treebank.name}/xx-ud-test.conllu", treebank.test()
            )
            yield [parse] if yields else []
            return {"scores": pl.DataFrame({"las": arcbias.Scores(parse.table()).las})}

        return arcbias.Study(Job, per_treebank)

    places = {"treebanks": release, "out": tmp_path / "run", "cache": tmp_path / "cache"}
    assert arcbias.run(study(True), **places).table("scores")["las"].to_list() == [100] * 3
    with pytest.raises(arcbias.ArcbiasError, match="every treebank failed"):
        arcbias.run(study(False), **places)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (lambda rows: Table("", "", rows, {"name": ".2f"}), "does not fit the column name"),
        (lambda rows: Points(["a claim"]), "pairs of a title and a text"),
        (lambda rows: alt.Chart(rows), "not a Chart"),
        (
            lambda rows: Figure("f", "", "", alt.Chart(rows).mark_point().encode(x="nam")),
            "the figure f cannot be drawn",
        ),
    ],
)
def test_a_mistake_in_a_page_gets_one_line(block, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        Page("", "", [Section("", [block(pl.DataFrame({"name": "a"}))])]).to_json()


def test_a_study_of_two_editions_with_a_gallery_needs_only_public_names(cli, release):
    def per_treebank(treebank, job):
        old, new = (yield from treebank.old.joined()), (yield from treebank.joined())
        return {"growth": pl.DataFrame({"sentences": new.count - old.count})}

    def page(run):
        gallery, rows = Gallery("The root is thick."), run.table("growth")
        words = run.table("arcs").filter(treebank="Alpha-One", split="test", sentence=0).to_dicts()
        tree = Panel.of("new", [each | {"mark": Mark.NOTED} for each in words])
        choices = [gallery.choice(name, Selection(name, count, "")) for name, count in rows.rows()]
        trees = gallery.widget([Exhibit("The first", [], [tree], {"Alpha-One": [0]})])
        return Page(
            "Growth", "", [Section("All", [Table("", "", rows, {}, {"sentences": choices}), trees])]
        )

    shutil.copytree(release, "next")
    write(Path("next/UD_Alpha-One/xx-ud-dev.conllu"), made_up_text("more", 7))
    study = arcbias.Study(ComparingJob, per_treebank, page=page)
    run = arcbias.run(study, treebanks="next", old=release, cache="cache")
    assert run.table("growth")["sentences"].to_list() == [7, 0, 0]
    assert run.report().read_text("utf-8").count("data-choice=") == 1


def test_a_module_beside_a_study_travels_with_it_and_counts_in_the_key(edv):
    old = "arcbias.emd(displacements(train), displacements(test))})"
    new = "helper.VALUE})\n\n\nimport helper"
    for value in (1.5, 2.25):
        write(Path("helper.py"), f"VALUE = {value}")
        result = edv(old, new)
        assert result.code == 0, result.err
        assert {*table("points", "out/edv")["edv"]} == {value}


def test_a_users_study_has_seeds(edv, release):
    assert "Over 3 treebanks" in edv("", "", "--set", "seeds=3").out
    train, test = (release / f"UD_Alpha-One/xx-ud-{split}.conllu" for split in ("train", "test"))
    each = [
        arcbias.score(test, arcbias.train(train, "arc-eager", seed=seed).parse(test)).las
        for seed in range(3)
    ]
    assert table("points", "out/edv")["las"][0] == pytest.approx(sum(each) / 3)
    edv("treebank.fit(job.algorithm, train)", "treebank.fit(job.algorithm, train, seed=2)")
    assert table("points", "out/edv")["las"][0] == each[2]


def test_an_exported_job_refuses_an_edited_study(edv, cli, release):
    edv()
    cli("export", "out/edv", "--out", "export")
    arguments = (
        "run",
        "export/job.toml",
        "--treebanks",
        release,
        "--workers",
        "1",
        "--cache",
        "cache",
    )
    write(Path("export/edv.py"), EDV.replace("las=las", "las=2 * las"))
    result = cli(*arguments)
    assert (result.code, "the study's code" in result.err) == (1, True)
    write(Path("export/edv.py"), EDV)
    assert cli(*arguments).code == 0
