"""The paper's study, run as a user runs it."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import arcbias
from tests.support import (
    CASES,
    TWO,
    all_tables,
    assert_same_tables,
    made_up_text,
    manifest,
    reference,
    sentence,
    table,
    write,
)


@pytest.fixture
def parsed(run):
    return lambda *arguments, **options: run(*TWO, *arguments, **options)


def cached_tasks():
    return {
        folder.name: len(list(folder.glob("[!.]*"))) for folder in Path("cache/tasks").iterdir()
    }


def test_tables_agree_with_one_another(parsed):
    result = parsed(summary=True)
    assert result.code == 0
    for text in ("paper reading", "Mean scores over 3 treebanks", "no effect could have shown"):
        assert text in result.out
    assert "Running 100%" in result.err

    words = table("predictions").join(table("arcs"), ["treebank", "split", "sentence", "id"])
    assert len(words) == 2 * len(table("arcs").filter(split="test"))
    uas = words.group_by("treebank", "algorithm").agg(
        uas=100 * (pl.col("head") == pl.col("pred_head")).mean()
    )
    scores = table("scores")
    assert_frame_equal(scores.select(uas.columns), uas, check_row_order=False)
    eager, standard = (scores.filter(algorithm=name) for name in ("arc-eager", "arc-standard"))
    assert eager["delta_uas"].to_list() == pytest.approx(list((eager["uas"] - standard["uas"]) / 2))

    points = (
        table("emd")
        .filter(bin="7-9")
        .join(scores, ["treebank", "algorithm"], maintain_order="left")
    )
    expected = stats.pearsonr(points["emd"], points["delta_uas"])
    row = table("correlations").filter(bin="7-9").select("n", "r", "r2", "p").row(0)
    assert row == pytest.approx((6, expected.statistic, expected.statistic**2, expected.pvalue))
    emd = points.pivot("algorithm", index="treebank", values="emd")
    expected = stats.pearsonr(
        emd["arc-eager"] - emd["arc-standard"], eager["uas"] - standard["uas"]
    )
    assert table("pairwise").filter(bin="7-9")["r"].item() == pytest.approx(expected.statistic)

    assert table("emd").filter(bin="40-99")["emd"].is_null().all()
    assert table("correlations").filter(bin="40-99").select("n", "r").row(0) == (0, None)
    assert table("correlations")["note"].str.contains("too few points").any()
    for file in Path("out/paper").rglob("*.parquet"):
        provenance = json.loads(pl.read_parquet_metadata(file)["arcbias"])
        assert provenance["job"] == manifest()["job"]

    parsed("--set", "reading.uas=bin")
    points = (
        table("emd").filter(bin="7-9").join(table("bin_scores"), ["treebank", "bin", "algorithm"])
    )
    centred = points.select(pl.col("uas") - pl.col("uas").mean().over("treebank")).to_series()
    row = table("correlations").filter(bin="7-9").select("r", "reading", "reading_uas").row(0)
    assert row == (pytest.approx(stats.pearsonr(points["emd"], centred).statistic), "custom", "bin")


def test_only_what_changed_is_computed(parsed, release):
    parsed()
    first, tasks = all_tables(), cached_tasks()
    assert manifest()["tasks"] == {"computed": sum(tasks.values()), "cached": 0, "failed": 0}

    def newly_computed(*arguments, **options):
        before = cached_tasks()
        assert parsed(*arguments, **options).code == 0
        new = {
            name: count - before[name]
            for name, count in cached_tasks().items()
            if count > before[name]
        }
        assert manifest()["tasks"]["computed"] == sum(new.values())
        return new

    assert newly_computed() == {}
    assert_same_tables(all_tables(), first)
    assert newly_computed("--set", "reading.random_arcs=words") == {}

    renamed = shutil.copytree(release, release.with_name("ud-treebanks-v3.0"))
    training = renamed / "UD_Alpha-One/xx-ud-train.conllu"
    write(training, training.read_text().replace("\t_\n", "\tNote=new\n"))
    assert newly_computed(treebanks=renamed) == {"read": 1}
    assert table("arcs")["release"].unique().to_list() == ["3.0"]
    write(training, made_up_text("other", 30))
    assert newly_computed(treebanks=renamed) == {"read": 1, "fit": 2, "predict": 2, "score": 1}
    write(renamed / "UD_Beta-Two/xx-ud-test.conllu", made_up_text("another", 30))
    assert newly_computed(treebanks=renamed) == {
        "read": 1,
        "predict": 2,
        "score": 1,
        "walk": 2,
        "compare_distributions": 1,
    }


@pytest.mark.slow
def test_one_worker_and_two_give_identical_tables(run):
    run("--out", "one")
    run("--out", "two", "--workers", "2", "--cache", "other")
    assert manifest("two")["tasks"]["cached"] == 0
    assert_same_tables(all_tables("one"), all_tables("two"))


def test_the_size_rule_and_the_splits(parsed, release):
    (release / "UD_Beta-Two/xx-ud-train.conllu").rename(release / "UD_Beta-Two/xx-ud-dev.conllu")
    write(release / "UD_Delta-Four/xx-ud-train.conllu", made_up_text(4, 5))
    assert parsed("--set", "min_test_trees=40").code == 0
    assert table("skipped").rows() == [
        ("Alpha-One", "correlations", "excluded", "30 trees in test, and min_test_trees is 40"),
        ("Beta-Two", "displacement", "excluded", "no train split"),
        ("Beta-Two", "distributions", "excluded", "no train split"),
        ("Delta-Four", "displacement", "excluded", "no test split"),
        ("Delta-Four", "distributions", "excluded", "no test split"),
    ]
    assert (
        set(table("emd")["treebank"])
        == set(table("scores")["treebank"])
        == {"Alpha-One", "Gamma-Three"}
    )
    assert table("correlations")["n"].max() == 2

    parsed(
        "--set",
        "min_test_trees=40",
        "--set",
        'train_splits=["train", "dev"]',
        "--set",
        'analyses=["distributions"]',
    )
    assert dict(table("scores").select("treebank", "trained_on").rows()) == {
        "Beta-Two": "dev",
        "Gamma-Three": "train",
    }
    assert table("displacement_scores").is_empty()


def test_a_broken_treebank_does_not_stop_the_others(run, release):
    shutil.copy(CASES / "30_cycle.conllu", release / "UD_Beta-Two/xx-ud-test.conllu")
    result = run("--parser", "none")
    assert result.code == 1
    assert "xx-ud-test.conllu:10: cycle" in result.err
    assert table("skipped").select("treebank", "status").unique().rows() == [("Beta-Two", "failed")]
    assert "xx-ud-test.conllu:10: cycle" in table("skipped")["reason"][0]
    assert set(table("emd")["treebank"]) == {"Alpha-One", "Gamma-Three"}
    assert manifest()["tasks"]["failed"] == 1

    result = run("--parser", "none", "--skip-broken")
    assert (result.code, manifest()["skipped_sentences"]) == (0, 1)
    assert "Skipped 1 broken sentence" in result.out
    assert table("broken").select("treebank", "split", "line").rows() == [("Beta-Two", "test", 10)]
    assert table("splits")["skipped_sentences"].sum() == 1


def test_the_parsers_are_named_and_never_pooled(parsed, maltparser):
    for parser in ("builtin", "maltparser"):
        printed = parsed("--parser", parser, "--only", "Alpha-One", summary=True).out
        assert f"parser: {parser}" in printed
        tables = all_tables()
        for name in (
            "predictions",
            "scores",
            "bin_scores",
            "correlations",
            "pairwise",
            "displacement_scores",
            "displacement_tests",
        ):
            assert set(tables[name]["parser"]) == {parser}
    assert cached_tasks()["fit"] == 4
    parsed(
        "--parser", "maltparser", "--only", "Alpha-One", "--set", "reading.covington_shift=false"
    )
    assert manifest()["tasks"]["computed"] == 0


def test_features_in_a_job(run):
    algorithms = '["arc-eager", {name = "blind", system = "arc-eager", features = ["form(b3)"]}]'
    assert run("--set", f"algorithms={algorithms}", "--only", "Gamma-Three").code == 0
    uas = dict(table("scores").select("algorithm", "uas").rows())
    assert uas["blind"] < uas["arc-eager"] - 20


@pytest.mark.slow
def test_the_demo_says_that_it_is_artificial(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    sizes = "artificial={treebanks = 3, train_trees = 60, test_trees = 40}"
    result = cli(
        "run",
        "demo",
        "--set",
        sizes,
        "--set",
        "min_train_trees=1",
        "--set",
        "min_test_trees=1",
        "--cache",
        "cache",
        "--workers",
        "1",
    )
    assert result.code == 0
    assert result.out.startswith("ARTIFICIAL DATA")
    assert "artificial" in result.err
    assert "make run-all JOB=paper" in result.out
    assert set(table("arcs", "out/demo")["release"]) == {"artificial"}
    assert table("correlations", "out/demo").filter(bin="10-12")["r"].count() == 2
    assert manifest("out/demo")["data"] == "artificial"
    for file in Path("out/demo").rglob("*.parquet"):
        assert json.loads(pl.read_parquet_metadata(file)["arcbias"])["data"] == "artificial"

    # What users of the first release were shown.
    arcs = arcbias.scan("out/demo", "arcs")
    observed = (
        arcs.filter(pl.col("sentence_length") == 12, pl.col("head") != 0)
        .group_by("displacement")
        .len("probability")
    )
    assert arcbias.emd(observed, arcbias.inherent("arc-eager", 12)) > 0


def test_too_long_a_sentence_fails_its_treebank_before_any_training(parsed, release):
    write(release / "UD_Alpha-One/xx-ud-test.conllu", sentence([0]) + sentence([0] + [1] * 2000))
    result = parsed("--only", "Alpha-One")
    assert result.code == 1
    assert (
        "xx-ud-test.conllu:3: the sentence has 2,001 words; the limit is 2,000"
        in table("skipped")["reason"][0]
    )
    assert list(cached_tasks()) == ["read"]


def test_a_parser_that_fails_is_reported(parsed, maltparser, tmp_path, monkeypatch):
    (tmp_path / "jars").mkdir()
    shutil.copy(maltparser.installation.jars[0], tmp_path / "jars")
    monkeypatch.setenv("ARCBIAS_MALTPARSER", str(tmp_path / "jars"))
    assert parsed("--parser", "maltparser", "--only", "Alpha-One").code == 1
    assert table("skipped")["reason"][0].startswith("train arc-eager on Alpha-One: Java failed")
    assert table("predictions").is_empty()


def test_no_arcs_and_no_binned_sentences(run, tmp_path):
    write(tmp_path / "odd/[red]x=1/test.conllu", sentence([0]) * 3)
    write(tmp_path / "odd/long/test.conllu", sentence([0] + [1] * 100))
    result = run("--parser", "none", treebanks=tmp_path / "odd", summary=True)
    assert (result.code, "2 treebanks" in result.out) == (0, True)
    assert table("emd")["emd"].is_null().all()
    assert table("bins").filter(bin="1-99")[:, :4].rows() == [
        ("[red]x=1", "1-99", 3, 0),
        ("long", "1-99", 0, 0),
    ]


def test_observed_distribution_follows_the_reading(run, tmp_path):
    write(tmp_path / "mine/test.conllu", sentence([2, 0, 2]))
    for arcs, expected in {"words": [-1, 1], "all": [-2, -1, 1]}.items():
        run(
            "--parser",
            "none",
            "--set",
            f"reading.observed_arcs={arcs}",
            treebanks=tmp_path / "mine",
        )
        observed = table("distributions").filter(source="observed", bin="1-3")
        assert observed.select("displacement", "probability").rows() == [
            (value, 1 / len(expected)) for value in expected
        ]


def test_limit_emds_are_the_reference(run, ud):
    expected = reference("emd").filter(pl.col("bin") != "40-99")
    names = ",".join(expected["treebank"].unique())
    run(
        "--parser",
        "none",
        "--only",
        names,
        "--set",
        "estimator=limit",
        "--workers",
        "2",
        treebanks=ud / "2.1",
    )
    assert cached_tasks()["expect"] == 7
    both = expected.join(table("emd"), ["treebank", "bin", "algorithm"]).filter(
        pl.col("bin") != "1-99"
    )
    assert set(both["estimator"]) == {"limit"}
    assert len(both) == len(expected.filter(pl.col("bin") != "1-99"))
    assert (both["emd"] - both["emd_right"]).abs().max() < 0.03
    is_sampled = pl.col("algorithm").is_in(["covington-np", "swap-eager"])
    assert both.filter(~is_sampled)["emd_se"].max() == 0
    assert 0 < both.filter(is_sampled)["emd_se"].max() < 0.005


def test_sampled_emds_approach_the_reference(run, ud):
    run("--parser", "none", "--only", "Basque-BDT,Finnish-TDT", treebanks=ud / "2.1")
    both = table("emd").join(
        reference("emd").filter(pl.col("sentences") >= 200), ["treebank", "bin", "algorithm"]
    )
    assert len(both) == 20
    assert (both["emd"] - both["emd_right"]).abs().max() < 0.1
    assert abs((both["emd"] - both["emd_right"]).mean()) < 0.02
    assert arcbias.scan("out/paper", "scores").collect().is_empty()
