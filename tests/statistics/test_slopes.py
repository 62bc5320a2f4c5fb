"""The test over clusters, against simulated treebanks whose truth is known."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest

from arcbias.statistics.resampling import holm, within, within_correlation, within_interval
from arcbias.statistics.slopes import Clustered, clustered, least_p, power_of, slope_of

pytestmark = pytest.mark.slow

RUNS = 2000
UNSEEN = [10, 8, 6, 4, 3, 3, 2, 2, 2, *[1] * 17]
ORIGINAL = [5, 5, 3, 3, 2, 2, 1, 1]


def related(generator, sizes, algorithms, slope):
    """Each treebank's EMD and UAS. Relatives share a part of both, and algorithms differ."""
    owner = np.repeat(np.arange(len(sizes)), sizes)

    def drawn(shared, own):
        common = generator.normal(0, shared, (len(sizes), algorithms))[owner]
        return common + generator.normal(0, own, common.shape) + np.arange(algorithms)

    emd = drawn(0.15, 0.1)
    return owner, emd, slope * emd + drawn(0.4, 0.4) + generator.normal(80, 8, (len(owner), 1))


def averaged(owner, emd, uas):
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    sizes = np.bincount(owner)[:, None]
    return Clustered(*(np.add.reduceat(each, starts) / sizes for each in (emd, uas)), len(owner))


@pytest.mark.parametrize(("sizes", "algorithms"), [(UNSEEN, 3), (ORIGINAL, 2)])
def test_with_no_effect_it_rejects_one_time_in_twenty(sizes, algorithms):
    generator = np.random.default_rng(0)
    studies = [related(generator, sizes, algorithms, 0) for _ in range(RUNS)]
    assert 0.03 <= np.mean([slope_of(averaged(*each), 0).p <= 0.05 for each in studies]) <= 0.07
    as_if_unrelated = [slope_of(Clustered(x, y, len(x)), 0).p for _, x, y in studies[:200]]
    assert np.mean(np.less_equal(as_if_unrelated, 0.05)) > 0.07


@pytest.mark.parametrize(("sizes", "slope"), [(UNSEEN, -1.1), (ORIGINAL, -2.5)])
def test_a_planted_effect_is_found_as_often_as_is_said_and_is_covered(sizes, slope):
    generator, found, covered, stated = np.random.default_rng(1), [], [], []
    for run in range(RUNS):
        groups = {count: averaged(*related(generator, sizes, count, slope)) for count in (3, 2)}
        slopes = [slope_of(each, 0) for each in groups.values()]
        found.append(holm([each.p for each in slopes]) <= 0.05)
        covered.append([each.low <= slope <= each.high for each in slopes])
        if run < 200:
            stated.append(list(power_of(groups, dict.fromkeys(groups, slope), 0).values()))
    assert all(0.3 < share < 0.9 for share in np.mean(found, 0))
    assert np.mean(stated, 0) == pytest.approx(np.mean(found, 0), abs=0.05)
    assert all(0.92 <= share <= 0.98 for share in np.mean(covered, 0))


def test_the_interval_of_r_within_covers_the_truth():
    generator, covered = np.random.default_rng(2), []
    for _ in range(1000):
        x, noise = generator.normal(size=(2, 22, 3))
        low, high = within_interval(x, -0.6 * x + 0.8 * noise + [0, 5, 9])
        covered.append(low <= -0.6 <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_few_clusters_are_tested_exactly():
    x, y = np.random.default_rng(3).normal(size=(2, 5, 3))
    found = slope_of(Clustered(x, y, 5), 0)
    dummies = np.hstack([np.kron(np.eye(5), np.ones((3, 1))), np.tile(np.eye(3), (5, 1))])
    assert found.slope == pytest.approx(np.linalg.lstsq(np.c_[x.ravel(), dummies], y.ravel())[0][0])
    assert found.r_within == pytest.approx(within_correlation(x, y))
    sums = [np.vdot(within(x[list(order)]), y) for order in permutations(range(5))]
    assert found.p == pytest.approx(np.mean(np.less_equal(sums, sums[0] + 1e-12)))
    perfect = slope_of(Clustered(x[:4], -x[:4], 4), 0)
    assert (perfect.p, perfect.low) == (pytest.approx(least_p(4, 1)), None)
    assert least_p(4, 2) > 0.05 > least_p(5, 2)
    assert slope_of(Clustered(np.ones((5, 3)), y, 5), 0).slope is None


def test_relatives_are_averaged_and_a_treebank_with_a_gap_stays_out():
    points = pl.DataFrame(
        {
            "treebank": list("aabbccdd"),
            "cluster": list("XXXXYYYY"),
            "algorithm": list("pq" * 4),
            "emd": [1.0, 2, 3, 4, 5, 6, 7, None],
            "uas": [10.0, 20, 30, 40, 50, 60, 70, 80],
        }
    )
    x, y, treebanks = clustered(points, ["p", "q"])
    assert (x.tolist(), y.tolist(), treebanks) == ([[2, 3], [5, 6]], [[20, 30], [50, 60]], 3)
