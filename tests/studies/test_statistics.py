"""The readings, robustness and rivals are what other runs, or plain SciPy, would give."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from tests.support import manifest, table

FIGURES = ["group", "bin", "n", "r", "p", "r_within"]


@pytest.fixture
def rerun(run, study):
    def call(*arguments):
        rule = ["--set", "min_train_trees=100", "--set", "min_test_trees=100"]
        cache, treebanks = study.parent / "cache", study.parent / "ud-treebanks-v2.99"
        assert run(*rule, "--cache", cache, *arguments, treebanks=treebanks).code == 0
        assert manifest()["tasks"]["computed"] == 0
        return table("correlations")

    return call


def test_each_reading_is_what_a_run_under_it_gives(study, rerun):
    readings = table("readings", study)
    assert len(readings.unique(pl.selectors.starts_with("reading_"))) == 24
    assert len(readings) == 24 * 2 * 13
    assert_frame_equal(readings.filter(reading="paper"), table("correlations", study))
    other = rerun(
        "--set",
        'reading={random_arcs="all", observed_arcs="all", covington_shift=false, uas="bin"}',
    )
    expected = readings.filter(
        reading_random_arcs="all",
        reading_observed_arcs="all",
        reading_covington_shift=False,
        reading_uas="bin",
    )
    assert_frame_equal(other, expected)
    assert readings.filter(bin="10-12", group="projective")["r"].n_unique() == 24


def test_each_subset_is_what_a_run_on_it_gives(study, rerun):
    robustness = table("robustness", study)
    others = [name for name in manifest(study)["inputs"] if not name.startswith("Aa-")]
    assert_frame_equal(
        robustness.filter(language="Aa").select(FIGURES),
        rerun("--only", ",".join(others)).select(FIGURES),
    )
    loosest = rerun("--set", "min_train_trees=0", "--set", "min_test_trees=0")
    assert_frame_equal(robustness.filter(min_test_trees=0).select(loosest.columns), loosest)
    sizes = robustness.filter(bin="1-99", group="projective", subset="size_rule")
    assert sizes["min_test_trees", "treebanks"].rows()[:4] == [(0, 7), (100, 6), (200, 1), (300, 0)]
    assert robustness.filter(subset="too_small")["treebanks"].max() == 1
    assert 0 < sizes["noise_share"][0] <= 1

    rerun("--set", 'analyses=["distributions"]')
    assert table("robustness")["min_test_trees"].min() == 100


def test_rivals_are_measured_on_the_arcs(study):
    arcs = table("arcs", study).filter(pl.col("treebank") != "Small-One")
    tested = arcs.filter(pl.col("sentence_length").is_between(1, 99), split="test")
    values = (
        tested.drop_nulls("distance")
        .group_by("treebank")
        .agg(
            mean_distance=pl.col("distance").mean(),
            head_final=(pl.col("head") > pl.col("id")).mean(),
            nonprojective=pl.col("is_nonprojective").mean(),
        )
        .join(
            arcs.filter(split="train").group_by("treebank").agg(log_training_words=pl.len().log()),
            "treebank",
        )
    )
    points = values.join(table("scores", study).filter(algorithm="covington"), "treebank")
    found = table("rivals", study).filter(bin="1-99", algorithm="covington")
    for rival in values.columns[1:]:
        expected = stats.pearsonr(points[rival], points["delta_uas"])
        assert found.filter(explanation=rival)["r", "p"].row(0) == pytest.approx(tuple(expected))
