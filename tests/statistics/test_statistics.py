import numpy as np
import polars as pl
import pytest
from scipy import stats

from arcbias.statistics.bootstrap import delta_uas_errors
from arcbias.statistics.correlations import correlations, pearson
from arcbias.statistics.grid import Grid, grids
from arcbias.statistics.intervals import findings
from arcbias.statistics.noise import noise_shares
from arcbias.statistics.resampling import (
    bootstrap_interval,
    holm,
    permutation_p,
    within_correlation,
)
from arcbias.statistics.rivals import RIVALS, rivals
from arcbias.statistics.significance import displacement_tests


@pytest.mark.parametrize(
    ("x", "n", "note"),
    [
        ([[]], 0, "too few points"),
        ([[1], [2]], 2, "too few points"),
        ([[1, 2, 4]], 3, "from 1 treebank"),
        ([[1], [2], [np.nan]], 2, "too few points"),
        ([[1], [1], [1 + 1e-13]], 3, "the same at every point"),
    ],
)
def test_no_correlation_is_made_up(x, n, note):
    x = np.array(x, float)
    result = pearson(x, np.arange(x.size).reshape(x.shape))
    assert result[:4] == (n, None, None, None)
    assert note in result.note


def test_t_tests_agree_with_scipy_where_they_are_defined():
    first, second = [80.0, 70.0, 75.0], [60.0, None, 72.0]
    scores = pl.DataFrame(
        {
            "treebank": list("xyzxyz"),
            "algorithm": list("aaabbb"),
            "displacement": 1,
            "precision": first + second,
            "recall": 50.0,
        }
    )
    tests = displacement_tests(scores, [("a", "b")])
    expected = stats.ttest_ind(first, [60.0, 72.0])
    assert tests.select("measure", "n_first", "n_second", "t", "p").rows() == [
        ("precision", 3, 2, pytest.approx(expected.statistic), pytest.approx(expected.pvalue)),
        ("recall", 3, 3, None, None),
    ]
    paired = stats.ttest_rel([80.0, 75.0], [60.0, 72.0])
    assert tests.select("n_paired", "t_paired", "p_paired").rows() == [
        (2, pytest.approx(paired.statistic), pytest.approx(paired.pvalue)),
        (3, None, None),
    ]


def made_up(generator, effect, treebanks=22):
    """One algorithm has both the lowest EMD and the highest UAS everywhere, whatever the effect."""
    fit = generator.normal(size=(treebanks, 3))
    emd = fit + np.array([0, 1, 2]) + generator.normal(size=(treebanks, 1))
    uas = generator.normal(size=(treebanks, 3)) - np.array([0, 1, 2]) - effect * fit
    return emd, uas - uas.mean(axis=1, keepdims=True)


def test_the_permutation_test_keeps_its_level_and_finds_a_planted_effect():
    generator = np.random.default_rng(0)
    nulls = [made_up(generator, 0) for _ in range(400)]
    assert 0.025 < np.mean([permutation_p(*data, 0) < 0.05 for data in nulls]) < 0.08
    assert np.mean([stats.pearsonr(x.ravel(), y.ravel()).pvalue < 0.05 for x, y in nulls]) > 0.5
    assert abs(np.mean([within_correlation(*data) for data in nulls])) < 0.03
    assert np.mean([permutation_p(*made_up(generator, 0.8), 0) < 0.05 for _ in range(40)]) > 0.9


def test_the_interval_agrees_with_scipys():
    x, y = made_up(np.random.default_rng(0), 0.5)
    expected = stats.bootstrap(
        [np.arange(len(x))],
        lambda rows: np.corrcoef(x[rows].ravel(), y[rows].ravel())[0, 1],
        method="percentile",
        rng=0,
    )
    assert bootstrap_interval(x, y, 1) == pytest.approx(
        tuple(expected.confidence_interval), abs=0.01
    )


def test_holm():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])) == pytest.approx(
        [0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True
    )


def test_a_bin_is_resampled_only_if_it_has_enough_treebanks():
    generator = np.random.default_rng(0)
    rows = [
        (
            str(treebank),
            name,
            str(algorithm),
            "g",
            emd[treebank, algorithm],
            uas[treebank, algorithm],
        )
        for name, size in {"1-3": 4, "4-6": 9, "7-9": 9, "1-99": 9}.items()
        for emd, uas in [made_up(generator, 3, size)]
        for treebank, algorithm in np.ndindex(emd.shape)
    ]
    points = pl.DataFrame(
        rows, ["treebank", "bin", "algorithm", "group", "emd", "delta_uas"], orient="row"
    )
    table = correlations(grids(points.with_columns(delta_uas_se=0.1), list("012")), 0)
    assert table.drop_nulls("r")["bin"].to_list() == ["1-3", "4-6", "7-9", "1-99"]
    assert table.drop_nulls("p_permutation")["bin"].to_list() == ["4-6", "7-9", "1-99"]
    binned = table.drop_nulls("p_holm")
    assert binned["p_holm"].min() == 2 * binned["p_permutation"].min()
    assert ((binned["r_low"] < binned["r"]) & (binned["r"] < binned["r_high"])).all()


def grid(emd, delta_uas, error=0.0):
    names = np.array([f"{number:04}" for number in range(len(emd))])
    return Grid(names, list("abc"), emd, delta_uas, np.full_like(emd, error))


def test_a_rival_that_drives_both_takes_the_emds_place():
    generator = np.random.default_rng(0)
    values = generator.normal(size=(300, len(RIVALS)))
    cause = values[:, [RIVALS.index("nonprojective")]] * np.array([1, 0, -1])
    emd, uas = (sign * cause + generator.normal(size=(300, 3)) for sign in (1, -1))
    points = grid(emd, uas - uas.mean(axis=1, keepdims=True))
    profiles = pl.DataFrame(values, RIVALS).with_columns(
        treebank=points.treebanks, bin=pl.lit("4-6")
    )
    table = rivals({"4-6": points}, profiles.reverse(), 0).filter(algorithm="a")
    rows = {row["explanation"]: row for row in table.to_dicts()}
    assert rows["nonprojective"]["r"] < rows["emd"]["r"] < -0.5
    assert rows["head_final"]["r_emd_partial"] < -0.5
    assert rows["head_final"]["r_low"] < 0 < rows["head_final"]["r_high"]

    # The partial correlation's test is that of the EMD's coefficient in a regression on both.
    design = np.column_stack((emd[:, 0] - emd.mean(axis=1), cause[:, 0], np.ones(300)))
    weights, (squares,), *_ = np.linalg.lstsq(design, points.delta_uas[:, 0])
    t = weights[0] / np.sqrt(squares / 297 * np.linalg.inv(design.T @ design)[0, 0])
    assert rows["nonprojective"]["p_emd_partial"] == pytest.approx(2 * stats.t.sf(abs(t), 297))
    assert abs(rows["nonprojective"]["r_emd_partial"]) < 0.15


def test_the_bootstraps_error_is_the_spread_over_new_test_sets():
    generator = np.random.default_rng(0)

    def test_set():
        words = generator.integers(3, 30, 400)
        difficulty = generator.uniform(0.4, 0.95, 400)
        return {name: generator.binomial(words, difficulty) for name in "abc"}, words

    def first_delta(right, words):
        return 100 * (right["a"].sum() - np.sum(list(right.values())) / 3) / words.sum()

    spread = np.std([first_delta(*test_set()) for _ in range(1000)])
    assert delta_uas_errors(*test_set(), generator)["a"] == pytest.approx(spread, rel=0.12)
    assert delta_uas_errors({"a": np.array([1])}, np.array([2]), generator) == {}


def test_the_noise_share_is_the_planted_one():
    generator = np.random.default_rng(0)
    uas = generator.normal(size=(4000, 3)) * 2 + np.array([-2, 0, 2])
    points = grid(uas, uas - uas.mean(axis=1, keepdims=True), error=np.sqrt(2 / 3))
    assert noise_shares({"4-6": points}).row(0) == pytest.approx((1 / 8, 1 / 4), rel=0.05)
    assert noise_shares({"4-6": points.of(["0000"])}).row(0) == (None, None)


def test_a_correlations_interval_stays_between_minus_one_and_one():
    effects = pl.DataFrame({"treebank": ["a", "b"], "seed": 0, "effect": "e", "value": [0.3, 0.5]})
    ends = {
        measure: findings(effects.with_columns(measure=pl.lit(measure)))["low", "high"].row(0)
        for measure in ("r_within", "UAS")
    }
    assert ends["UAS"] == pytest.approx((-0.87, 1.67), abs=0.01)
    assert ends["r_within"] == (ends["UAS"][0], 1)
