import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import arcbias
from arcbias.bias.distributions import distribution, limit_emd, pooled, sampled_emd
from arcbias.treebank.bins import BINS, binned

weights = st.dictionaries(st.integers(-99, 99), st.floats(0.001, 1), min_size=1)


def frame(probabilities):
    return pl.DataFrame(
        {"displacement": list(probabilities), "probability": list(probabilities.values())}
    )


def counts(*rows):
    schema = dict.fromkeys(("length", "displacement", "count", "repetition"), pl.Int64)
    return pooled(pl.DataFrame(rows, schema, orient="row"), "repetition")


@given(weights, weights)
def test_emd_agrees_with_scipy(a, b):
    expected = stats.wasserstein_distance(list(a), list(b), list(a.values()), list(b.values()))
    assert arcbias.emd(frame(a), frame(b)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (frame({1: 1.0}).clear(), "no arcs"),
        (frame({1: -1.0, 2: 2.0}), "negative"),
        (frame({1: float("nan")}), "NaN"),
        (frame({None: 1.0, 2: 1.0}), "null"),
        (frame({1: 1.0}).drop("probability"), "named probability"),
    ],
)
def test_emd_refuses(table, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        arcbias.emd(table, frame({1: 1.0}))


def test_bins_are_the_papers():
    assert (
        " ".join(BINS) == "1-3 4-6 7-9 10-12 13-15 16-18 19-21 22-24 25-27 28-33 34-39 40-99 1-99"
    )
    rows = binned(pl.DataFrame({"length": [3, 99, 100]}), "length").rows()
    assert rows == [("1-3", 3), ("40-99", 99), ("1-99", 3), ("1-99", 99)]


def test_a_bin_pools_the_arcs_of_its_lengths():
    shares = distribution(counts((2, 1, 1, 0), (3, 1, 2, 0), (3, -2, 1, 0)))
    assert shares.filter(bin="1-3").drop("repaired").rows() == [("1-3", -2, 0.25), ("1-3", 1, 0.75)]


def test_sampled_emd_is_the_mean_over_repetitions_and_null_without_arcs():
    walks = counts((5, 2, 1, 0), (5, 4, 1, 1), (1, -1, 1, 0))
    emd = sampled_emd(counts((5, 1, 3, 0)), walks)
    assert emd.filter(bin="4-6").row(0) == ("4-6", 2.0, pytest.approx(1.0))
    assert emd.drop_nulls("emd")["bin"].to_list() == ["4-6", "1-99"]
    assert len(emd) == len(BINS)


def test_limit_emd_pools_its_batches_and_has_the_jackknifes_error():
    batches = counts((5, 2, 1, 0), (5, 4, 1, 1), (5, 9, 1, 2))
    observed = counts((5, 1, 3, 0))
    assert limit_emd(observed, batches).filter(bin="4-6").row(0)[1:] == pytest.approx(
        (4, stats.sem([1, 3, 8]))
    )
    assert limit_emd(observed, batches[:1]).drop_nulls().rows() == [("4-6", 1, 0), ("1-99", 1, 0)]
    assert limit_emd(observed, counts())["emd"].is_null().all()
