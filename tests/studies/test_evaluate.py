import gzip
import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.statistics import holm
from arcbias.tools.evaluate.pairing import paired, system_names
from tests.evaluation.support import official_counts
from tests.support import CASES, made_up_text, sentence, spoilt, write, write_outputs

ONE = ("--workers", "1", "--cache", "cache")


@pytest.fixture
def evaluate(cli, no_figures):
    """With no report, whose figures take seconds."""
    write_outputs(Path(), ["a", "b"], {"good": 0.1, "alike": 0.1, "poor": 0.5})

    def call(*arguments):
        result = cli("evaluate", "gold", *(arguments or ("poor", "good", "alike")), *ONE)
        return result, arcbias.open_run("out/evaluate") if Path(
            "out/evaluate/manifest.json"
        ).exists() else None

    return call


def test_scores_means_and_tests(evaluate):
    result, run = evaluate()
    assert result.code == 0
    assert "cannot be told apart from alike" in " ".join(result.out.split())
    metrics = run.table("metrics")
    assert " ".join(metrics.columns[:9]) == (
        "system treebank metric correct gold predicted precision recall f1"
    )
    for (system, treebank), rows in metrics.group_by("system", "treebank"):
        texts = (Path(each, f"{treebank}.conllu").read_text() for each in ("gold", system))
        assert {
            name: tuple(row) for name, *row in rows["metric", "correct", "gold", "predicted"].rows()
        } == official_counts(*texts)
    ranking = run.table("ranking").filter(metric="LAS")
    means = (
        metrics.filter(metric="LAS")
        .group_by("system")
        .agg(pl.mean("f1"))
        .sort("f1", descending=True)
    )
    assert_frame_equal(ranking["system", "f1"], means)
    assert dict(ranking["system", "tied_with"].rows()) == {
        "good": ["alike"],
        "alike": ["good"],
        "poor": [],
    }
    assert (
        ranking.select((pl.col("low") < pl.col("f1")) & (pl.col("f1") < pl.col("high")))
        .to_series()
        .all()
    )

    tests = run.table("comparisons").filter(metric="LAS")
    for family, size in (
        (tests.filter(pl.col("treebank").is_null()), 3),
        (tests.drop_nulls("treebank"), 6),
    ):
        assert (len(family), family["p_holm"].to_list()) == (size, holm(family["p"]).tolist())


def test_its_test_and_its_profiles_are_those_of_score(evaluate, cli):
    _, run = evaluate()
    card = json.loads(
        cli("score", "gold/a.conllu", "good/a.conllu", "alike/a.conllu", "--json").out
    )
    row = (
        run.table("comparisons").filter(treebank="a", metric="LAS", first="good").row(0, named=True)
    )
    for name, value in card["test"]["las"].items():
        assert row[name] == pytest.approx(value)
    profiles = run.table("profiles").filter(system="good", factor="depth")
    alone = arcbias.score("gold/a.conllu", "good/a.conllu").by("depth")
    shared = (
        profiles.filter(treebank="a")
        .rename({"bin": "depth"})
        .join(alone, "depth", "semi", maintain_order="left")
    )
    assert_frame_equal(
        shared["depth", "precision", "recall"], alone["depth", "precision", "recall"]
    )
    pooled = profiles.filter(pl.col("treebank").is_null())
    assert pooled["gold"].sum() == run.table("splits")["words"].sum()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "there is no file b.conllu"),
        ("", "b.conllu: no sentences"),
        ((CASES / "30_cycle.conllu").read_text("utf-8"), "cycle"),
        (made_up_text("other", 5), "the texts differ"),
    ],
    ids=["missing", "empty", "cycle", "another text"],
)
def test_a_missing_or_broken_file_is_named_and_counts_as_zero(evaluate, content, cause):
    Path("good/b.conllu").unlink() if content is None else write(Path("good/b.conllu"), content)
    for _ in range(2):
        result, run = evaluate(Path("good").absolute(), "alike", "poor")
        assert (result.code, cause in result.out) == (1, True)
    assert run.table("skipped")["treebank", "analysis", "status"].rows() == [
        ("b", "good", "failed")
    ]
    assert str(Path().absolute()) not in run.table("skipped")["reason"].item() + json.dumps(
        run.manifest
    )
    own = run.table("metrics").filter(system="good", metric="LAS")
    assert own.filter(treebank="b")["f1", "predicted", "low"].row(0) == (0, 0, None)
    last = run.table("ranking").filter(metric="LAS", system="good").row(0, named=True)
    assert (last["f1"], last["unscored"]) == (pytest.approx(own["f1"].sum() / 2), 1)
    assert run.table("profiles").filter(system="good")["treebank"].unique().to_list() == ["a"]


def test_a_broken_gold_file_is_left_out_for_all_and_a_new_parse_is_scored_again(evaluate):
    before = (
        evaluate()[1]
        .table("metrics")
        .filter(system="poor", treebank="a", metric="LAS")["f1"]
        .item()
    )
    shutil.copy("gold/a.conllu", "poor/a.conllu")
    shutil.copy(CASES / "30_cycle.conllu", "gold/b.conllu")
    result, run = evaluate()
    assert (result.code, run.failed, before < 100) == (1, ["b"], True)
    assert run.table("ranking").filter(metric="LAS")["system", "f1", "treebanks"].row(0) == (
        "poor",
        100,
        1,
    )


def test_mistakes_in_the_arguments(evaluate):
    write(Path("other/c.conllu"), made_up_text(0, 2))
    assert "no system has a file with the name of a gold file" in evaluate("other")[0].err
    assert "nowhere: no such file" in evaluate("good", "nowhere")[0].err
    assert "good is given twice" in evaluate("good", "./good/")[0].err
    result, run = evaluate("good", "other")
    assert "no gold file has the name of 1 parse" in result.err
    assert run.table("ranking").filter(metric="LAS", system="other")["f1"].item() == 0


def test_files_are_paired_and_named(tmp_path):
    for name in ("UD_Aa-One/aa-ud-train", "UD_Aa-One/aa-ud-test", "UD_Bb-One/bb-ud-test"):
        write(tmp_path / f"gold/{name}.conllu", "")
    one = [
        write(tmp_path / f"one/{name}", gzip.compress(b""))
        for name in ("aa-ud-test.conllu.gz", "Bb-One.conll")
    ]
    pairing = paired(tmp_path / "gold", {"one": tmp_path / "one"})
    assert pairing.parses == {"Aa-One": {"one": one[:1]}, "Bb-One": {"one": one[1:]}}
    for paths, names in {
        ("x/a.conllu", "x/b.conllu.gz"): ["a", "b"],
        ("x/out/a.conllu", "y/out/a.conllu"): ["x", "y"],
        ("x/a.conllu", "y/a.conllu", "z/b.conllu"): ["x/a", "y/a", "b"],
    }.items():
        assert system_names([tmp_path / each for each in paths], None) == names


def test_from_python_with_tables_and_from_a_job_file(cli):
    gold = arcbias.read(write(Path("data/gold.conllu"), made_up_text(0, 30)))
    parsed = arcbias.read(write(Path("data/mine.conllu"), spoilt(made_up_text(0, 30), 0.3, 1)))
    run = arcbias.evaluate(gold, {"metric": parsed}, workers=1, cache="cache", preset="conll-x")
    assert run.table("ranking").filter(metric="LAS")["f1"].item() == pytest.approx(
        arcbias.score(gold, parsed, preset="conll-x").las
    )
    assert "by-depth" in run.figures
    write(
        Path("data/job.toml"),
        'study = "evaluate"\ntreebanks = "gold.conllu"\nsystems = ["mine.conllu"]\n',
    )
    assert "mine has a LAS of" in cli("run", "data/job.toml", *ONE).out


def test_a_sound_parse_gets_no_zero_for_a_broken_gold_sentence(evaluate):
    tail = sentence([0, 1], ["c", "d"]), sentence([2, 1], ["e", "f"]), sentence([0], ["g"])
    write(Path("gold/b.conllu"), "".join(tail))
    write(Path("good/b.conllu"), sentence([0, 1, 1, 1, 1], list("cdefg")))
    result, run = evaluate("good", "--skip-broken")
    assert "b.conllu:4 cannot be skipped" in result.out
    assert run.table("metrics")["treebank"].unique().to_list() == ["a"]


def test_a_system_that_gave_no_graphs_has_no_elas(evaluate, cli):
    for file in Path("gold").iterdir():
        graphs = arcbias.read(file).with_columns(deps=pl.format("{}:{}", "head", "deprel"))
        arcbias.write(graphs, file, force=True)
        arcbias.write(graphs, Path("enhanced", file.name))
    assert (
        "ELAS" not in evaluate("good")[0].out + cli("score", "gold/a.conllu", "good/a.conllu").out
    )
    result, run = evaluate("good", "enhanced")
    assert ["ELAS", "100.00", "-"] in map(str.split, result.out.splitlines())
    for name, columns in {
        "metrics": ["system"],
        "ranking": ["system"],
        "comparisons": ["first", "second"],
    }.items():
        assert "good" not in run.table(name).filter(metric="ELAS")[columns].to_numpy()


def test_only_a_figure_that_scores_a_missing_parse_as_0_says_so(evaluate):
    Path("poor/a.conllu").unlink()
    _, run = evaluate()
    stamped = [name for name in run.figures if "scored as 0" in run.figure(name).to_json()]
    assert (stamped, len(run.figures) > 5) == (["ranking"], True)
