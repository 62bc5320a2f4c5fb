"""The confirmatory test, the study of the learners, and the controls that all studies have."""

import html
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.engine.keys import PAPERS_ALGORITHMS
from arcbias.studies.replication.verdicts import ORIGINAL_SLOPES, verdicts
from tests.support import rough_walks, write_languages

pytestmark = pytest.mark.slow

SMALL = {"min_train_trees": 50, "min_test_trees": 50, "workers": 1}
GROUPS = {"projective": PAPERS_ALGORITHMS[:3], "non-projective": PAPERS_ALGORITHMS[3:]}


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with rough_walks():
        yield


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """English and Czech-FicTree chose the reading. Dutch and Afrikaans are one cluster."""
    place = tmp_path_factory.mktemp("answer")
    names = ("English", "Czech-FicTree", "Dutch-A", "Polish-A", "Finnish-A", "Tamil-A", "Elvish-A")
    sizes = dict.fromkeys(names, 70) | {"Afrikaans-A": 100, "Welsh-A": 20}
    return {
        "treebanks": write_languages(place / "release", sizes),
        "cache": place / "cache",
        **SMALL,
    }


def test_replication_leaves_out_the_treebanks_that_chose_the_reading(keys):
    run = arcbias.run("replication", **keys)
    reasons = dict(run.table("skipped")["treebank", "reason"].rows())
    assert reasons.keys() == {"English-EWT", "Czech-FicTree", "Welsh-A"}
    assert "one of the 22" in reasons["English-EWT"]
    found = run.table("verdicts")
    assert found["reading", "group", "treebanks", "clusters"].rows() == [
        (reading, group, 6, 5) for reading in ("paper", "matched") for group in GROUPS
    ]
    points = (
        run.table("emd")
        .filter(pl.col("algorithm").is_in(GROUPS["projective"]), bin="10-12")
        .join(run.table("scores"), ["treebank", "algorithm"])
        .group_by(pl.col("treebank").replace("Dutch-A", "Afrikaans-A"), "algorithm")
        .agg(pl.mean("emd", "uas"))
    )
    design = points["emd", "treebank", "algorithm"].to_dummies(["treebank", "algorithm"])
    assert found["slope"][0] == pytest.approx(
        np.linalg.lstsq(design.to_numpy(), points["uas"])[0][0]
    )
    page = Path("out/replication/report.html").read_text("utf-8")
    assert "No family is listed for Elvish" in page
    assert "not quite the test that was fixed" in page

    related = arcbias.run("replication", **keys, families={"Elvish": "Dravidian"})
    assert {*related.table("verdicts")["clusters"]} == {4}
    assert "no effect could have shown" in " ".join(
        " ".join(related.stored_page()["summary"]).split()
    )
    original = arcbias.run("original-size", **keys, report=False, only=["English-EWT", "Dutch-A"])
    assert {*original.table("scores")["treebank"]} == {"English-EWT"}
    assert original.table("verdicts")["verdict"].count() == 0


@pytest.mark.parametrize(
    "change",
    [
        {"algorithms": ["arc-eager", "covington"]},
        {"estimator": "sampled"},
        {"reading": {"uas": "bin"}},
        {"parser": "none"},
    ],
    ids=str,
)
def test_the_confirmatory_test_cannot_be_changed(change, keys):
    with pytest.raises(arcbias.ArcbiasError, match="is fixed"):
        arcbias.run("replication", **keys | change)


@pytest.mark.parametrize(
    ("share", "noise", "paper", "excludes", "matched"),
    [
        (1, 0.2, "found", False, "found"),
        (0.3, 0.2, "found", True, "found"),
        (-0.2, 0.2, "smaller than the original", True, "not found"),
        (0, 50, "too little data", False, "not found"),
    ],
)
def test_each_verdict(share, noise, paper, excludes, matched):
    generator = np.random.default_rng(0)
    rows = [
        (str(number), str(number), name, emd, share * ORIGINAL_SLOPES[group] * emd + error * noise)
        for group, names in GROUPS.items()
        for name in names
        for number, (emd, error) in enumerate(generator.normal(size=(20, 2)))
    ]
    points = pl.DataFrame(rows, ["treebank", "cluster", "algorithm", "emd", "uas"], orient="row")
    found = verdicts(lambda reading: points, GROUPS, 0)
    assert (
        found["verdict", "excludes_original"].rows()
        == [(paper, excludes)] * 2 + [(matched, None)] * 2
    )
    assert [power > 0.99 for power in found["power"][:2]] == [noise < 1] * 2


def test_seeds_and_equal_sizes_in_the_papers_study(keys):
    keys = keys | {"algorithms": ["arc-eager", "covington"], "max_train_trees": 30}
    run = arcbias.run("paper", **keys, seeds=3, seed=4, report=False)
    scores, by_seed = run.table("scores"), run.table("seed_scores")
    assert (
        dict(scores["treebank", "train_trees"].rows()).items()
        >= {"Dutch-A": 30, "Welsh-A": 20}.items()
    )
    assert run.table("skipped")["treebank", "analysis"].rows() == [("Welsh-A", "correlations")]
    means = by_seed.group_by("treebank", "algorithm", maintain_order=True).agg(
        pl.mean("uas", "delta_uas")
    )
    assert_frame_equal(means, scores[means.columns])
    alone = arcbias.run("paper", **keys, seed=5, out="alone", report=False).table("scores")
    assert by_seed.filter(seed=5)["uas"].equals(alone["uas"])

    points = by_seed.filter(pl.col("treebank") != "Welsh-A")["delta_uas"].to_numpy().reshape(-1, 3)
    noise = points.var(1, ddof=1).mean()
    assert run.table("seed_noise")["sd", "share"].row(0) == pytest.approx(
        (noise**0.5, min(1, noise / 3 / points.mean(1).var()))
    )
    left_out = run.table("robustness").filter(subset="without_family", bin="10-12")
    assert dict(left_out["family", "treebanks"].rows()) == {
        "Dravidian": 7,
        "Elvish": 7,
        "Indo-European": 3,
        "Uralic": 7,
    }
    again = arcbias.open_run(run.folder, cache="empty").model("Dutch-A", "covington")
    assert again.to_bytes() == run.model("Dutch-A", "covington").to_bytes()


def test_learners_compares_the_same_groups_under_each(keys, no_figures):
    beam = {"name": "narrow", "learner": "perceptron", "beam": 2, "epochs": 1}
    run = arcbias.run("learners", **keys, learners=["svm", "dynamic", beam], max_train_trees=20)
    scores = run.table("scores")
    assert {*scores["treebank"]} == {"Afrikaans-A", "Polish-A", "Finnish-A", "Tamil-A", "Elvish-A"}
    assert "Afrikaans-A stands for its cluster" in run.table("skipped")["reason"]
    assert {*scores["train_trees"]} == {20}
    systems = dict(scores.group_by("learner").agg(pl.col("system").unique().sort()).rows())
    assert systems["dynamic"] == ["arc-eager", "arc-hybrid", "stack-projective"]
    assert systems["narrow"] == systems["dynamic"]
    assert systems["svm"] == sorted([*systems["dynamic"], "covington-np", "swap-eager"])
    assert len(run.table("slopes")) == 2 * 4

    uas = scores.filter(learner="svm", group="projective")["uas"].to_numpy().reshape(5, 3)
    gap = run.table("gaps").filter(learner="svm", group="projective", scope="own")
    assert gap["gap"].item() == pytest.approx(np.ptp(uas, axis=1).mean())
    test = arcbias.read(keys["treebanks"] / "UD_Tamil-A").filter(split="test")
    parsed = run.model("Tamil-A", "arc-hybrid+narrow").parse(test, single_root=False)
    wrong = parsed.filter(pl.col("head") != test["head"]).drop_nulls("displacement")
    counted = run.table("wrong_arcs").filter(treebank="Tamil-A", algorithm="arc-hybrid+narrow")
    assert dict(counted["displacement", "wrong"].rows()) == dict(
        wrong["displacement"].value_counts().rows()
    )
    assert {"gaps", "slopes-paper", "wrong-arcs-svm", "wrong-arcs-3"} <= {*run.figures}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learners": ["forest"]}, "unknown learner"),
        ({"learners": ["svm", "svm"]}, "named twice"),
        ({"learners": [{"beam": 2}]}, "with a name"),
        ({"learners": [{"name": "a", "root": "right"}]}, "not a learner's setting"),
        ({"learners": [{"name": "a", "beam": 2}]}, "beam is a setting of"),
        ({"learners": ["dynamic"], "algorithms": ["covington", "planar"]}, "all have a cost"),
        ({"algorithms": ["arc-eager", "mst"]}, "there is one projective algorithm"),
        ({"algorithms": ["arc-eager", "covington", "swap-lazy"]}, "it takes two"),
        ({"max_train_trees": 0}, "max_train_trees"),
        ({"families": {"Elvish": {"genus": "High"}}}, "family: must be given"),
    ],
    ids=str,
)
def test_learners_refuses_what_it_cannot_compare(change, message, keys):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        arcbias.run("learners", **keys | change)


def test_three_clusters_are_too_little_data_in_every_row(keys):
    run = arcbias.run(
        "replication", **keys, only=["Dutch-A", "Polish-A", "Tamil-A", "Czech-FicTree"]
    )
    assert {*run.table("verdicts")["verdict"]} == {"too little data"}
    page = html.unescape(Path("out/replication/report.html").read_text("utf-8"))
    assert "<h1>There is too little data" in page
    assert '"only"' in page.partition("This run changes the job keys ")[2][:80]
    assert [each for each in (">not found<", ">distributions<") if each in page] == []
