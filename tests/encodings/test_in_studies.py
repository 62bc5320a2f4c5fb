"""Encodings and `mst` in the studies of the bias."""

import polars as pl
import pytest

import arcbias
from arcbias import ArcbiasError
from tests.support import DEPTHS, job_of, rough_walks, write_languages

KEYS = {"workers": 1, "min_train_trees": 10, "min_test_trees": 10}


@pytest.fixture
def places(tmp_path, no_figures):
    treebanks = write_languages(tmp_path / "ud", {"Aa-One": 50, "Bb-One": 60, "Cc-One": 70})
    return {"treebanks": treebanks, "out": tmp_path / "out", "cache": tmp_path / "cache", **KEYS}


def test_only_the_matched_reading_applies():
    for study, keys in {"paper": {}, "word-order": {"reading": "paper"}}.items():
        with pytest.raises(ArcbiasError, match="reading=matched"):
            job_of(study, algorithms=["arc-eager", "4-bit"], **keys)


def test_the_papers_study(places):
    mst = {"system": "mst", "group": "non-projective"}
    algorithms = ["arc-eager", DEPTHS, "covington-np", mst, "tag-relative"]
    run = arcbias.run("paper", algorithms=algorithms, reading="matched", repetitions=2, **places)
    assert {*run.table("emd")["algorithm"]} == {"arc-eager", "depths", "covington-np", "mst"}
    assert {*run.table("readings")["reading_random_arcs"]} == {"words"}
    assert run.table("correlations").filter(bin="4-6")["r"].count() == 2
    shares = run.table("distributions").filter(treebank="Aa-One", bin="4-6")
    shares = dict(shares.group_by("source").agg(pl.col("repaired").max()).rows())
    assert shares["depths"] > shares["mst"] == 0
    assert shares["arc-eager"] is None
    assert "% for depths" in str(run.stored_page())
    assert run.model("Aa-One", "depths", system=DEPTHS).settings["system"] == "depths"


def test_the_wider_test(places):
    algorithms = ["arc-eager", "4-bit", "swap-eager", "relative", "tag-relative"]
    learners = [{"name": "quick", "learner": "perceptron", "features": ["lean"], "epochs": 2}]
    with rough_walks():
        run = arcbias.run("encodings", algorithms=algorithms, learners=learners, seeds=2, **places)
    slopes = run.table("slopes")
    assert slopes["reading", "group"].rows() == [
        ("matched", "projective"),
        ("matched", "non-projective"),
    ]
    assert slopes["slope"].count() == 2
    assert {*run.table("scores").filter(group="control")["system"]} == {"tag-relative"}

    counts = run.table("first_errors").filter(treebank="Aa-One").row(0, named=True)
    model, test = (
        run.model("Aa-One", "arc-eager+quick"),
        run.table("arcs").filter(treebank="Aa-One", split="test"),
    )
    expected, errors = ("sentences", "errors", "gone", "following", "new"), []
    for words in test.partition_by("sentence"):
        traces = [model.trace(words, corrected=each) for each in (False, True)]
        heads = [dict(each["dependent", "head"].rows()) for each in traces]
        before, after = (
            {word for word, head in words["id", "head"].rows() if own.get(word, 0) != head}
            for own in heads
        )
        for cost in [each for each in traces[0]["cost"] if each][:1]:
            gone = len(before - after)
            errors.append([1, len(before), gone, max(gone - cost, 0), len(after - before)])
    assert [counts[name] for name in expected] == list(map(sum, zip(*errors, strict=True)))
    assert (counts["system"], counts["gone"] > 0) == ("arc-eager", True)
    assert "cannot be done for 4-bit, swap-eager" in str(run.stored_page())


def test_a_group_with_an_encoding_sits_out_the_learners_of_moves():
    job = job_of(
        "learners",
        algorithms=["arc-eager", "4-bit", "covington-np", "swap-eager"],
        learners=["svm", "predicted"],
    )
    assert [each.system for each in job.entries if each.learner == "svm"] == [
        "covington-np",
        "swap-eager",
    ]
    with pytest.raises(ArcbiasError, match="A group with an encoding"):
        job_of("encodings", learners=["svm"])
