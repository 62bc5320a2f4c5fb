import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.bias.counts import count_table
from arcbias.bias.expectation import is_incremental
from arcbias.bias.sampling import count_arcs, credit_arcs
from arcbias.parsers.algorithm import Algorithm
from arcbias.systems.registry import SHIPPED
from tests.support import reference

HYBRID = reference("arc-hybrid").with_columns(system=pl.lit("arc-hybrid"))
EXACT = (
    pl.concat([reference("inherent"), HYBRID], how="diagonal_relaxed")
    .filter(pl.col("system").is_in(list(SHIPPED)))
    .with_columns(allow_shift=pl.col("allow_shift").cast(pl.String).eq_missing("true"))
)
BATCHES, TREES = 40, 1000


def credited(variant, lengths, generator):
    if is_incremental(variant):
        prefixes = credit_arcs(variant, max(lengths), TREES, generator)
        return count_table(prefixes[np.subtract(lengths, 1)], lengths)
    return pl.concat(
        count_table(credit_arcs(variant, length, TREES, generator)[-1:], [length])
        for length in lengths
    )


def counted(variant, lengths, generator):
    return count_arcs(variant, np.repeat(lengths, TREES), generator)


@pytest.mark.parametrize("count", [counted, credited])
@pytest.mark.parametrize(
    ("system", "allow_shift"), sorted(EXACT.select("system", "allow_shift").unique().rows())
)
def test_walks_agree_with_the_exact_counts(system, allow_shift, count):
    exact = EXACT.filter(system=system, allow_shift=allow_shift)
    lengths = exact["length"].unique().sort().to_list()
    variant = Algorithm.of(system).changed(allow_shift=allow_shift).variant
    generator = np.random.default_rng(0)
    cell = ["length", "kind", "displacement"]
    per_tree = pl.col("count") / TREES
    sampled = (
        pl.concat(count(variant, lengths, generator) for _ in range(BATCHES))
        .cast({name: exact.schema[name] for name in cell})
        .group_by(cell)
        .agg(mean=per_tree.sum() / BATCHES, square=(per_tree**2).sum() / BATCHES)
    )
    both = exact.join(sampled, cell, "full").fill_null(0)
    assert both.filter(expected_count=0)["mean"].sum() == 0, "an arc that the system cannot build"
    both = both.filter(pl.col("expected_count") > 0)
    # The batches' spread says little about a rare cell, whose count is close to Poisson.
    variance = np.maximum(
        (both["square"] - both["mean"] ** 2) / (BATCHES - 1),
        (both["expected_count"].clip(upper_bound=0.5) + 1 / (BATCHES * TREES))
        / (2 * BATCHES * TREES),
    )
    errors = (both["mean"] - both["expected_count"]) / np.sqrt(variance)
    assert errors.abs().max() < 5
    assert (errors**2).mean() < 1.6


@pytest.mark.parametrize(
    ("options", "shift", "kinds"),
    [
        ({}, False, ["word"]),
        ({"covington_shift": True}, True, ["word"]),
        ({"random_arcs": "all"}, False, ["word", "root", "unattached"]),
        ({"random_arcs": "built", "covington_shift": True}, True, ["word", "root"]),
    ],
)
def test_inherent_follows_the_reading(options, shift, kinds):
    exact = (
        EXACT.filter(pl.col("kind").is_in(kinds), system="covington", allow_shift=shift, length=6)
        .group_by("displacement")
        .agg(probability=pl.col("expected_count").sum())
    )
    distribution = arcbias.inherent("covington", 6, **options)
    assert set(distribution["method"]) == {"exact"}
    assert distribution["probability"].sum() == pytest.approx(1)
    assert arcbias.emd(distribution, exact) < 1e-9


@pytest.mark.parametrize(
    ("system", "length"), [("swap-eager", 6), ("covington-np", 6), ("arc-eager", 201)]
)
def test_inherent_says_when_it_samples(system, length):
    assert set(arcbias.inherent(system, length, samples=10)["method"]) == {"sampled"}


def test_the_root_on_the_right_of_one_word():
    assert arcbias.inherent("arc-eager", 1, root="right", random_arcs="built")[
        "displacement"
    ].to_list() == [1]
    assert arcbias.inherent("arc-eager", 1, root="none").is_empty()


@pytest.mark.parametrize("system", SHIPPED)
def test_a_treebank_of_a_systems_own_trees_fits_it(system):
    arcs = arcbias.random_trees(system, 12, 20_000, seed=1)
    observed = arcs.filter(pl.col("head") != 0).group_by("displacement").len("probability")
    assert arcbias.emd(observed, arcbias.inherent(system, 12)) < 0.05


def test_one_sample_is_one_tree():
    shares = arcbias.inherent("swap-eager", 4, samples=1, random_arcs="all")["probability"]
    assert set(4 * shares) <= {1, 2, 3, 4}


def test_inherent_is_seeded():
    first = arcbias.inherent("swap-eager", 9, samples=500)
    assert_frame_equal(first, arcbias.inherent("swap-eager", 9, samples=500))
    assert not first.equals(arcbias.inherent("swap-eager", 9, samples=500, seed=1))


def test_one_word_has_no_arcs_between_words():
    assert arcbias.inherent("arc-eager", 1, random_arcs="words").is_empty()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithm": "arc-eagre"}, "did you mean 'arc-eager'.*swap-eager"),
        ({"length": 0}, "length must be from 1 to 1000"),
        ({"length": 10**9}, "length must be from 1 to 1000"),
        ({"length": 2.5}, "length must be"),
        ({"algorithm": "planar", "root": "none"}, 'planar has no root = "none"'),
        ({"samples": 0}, "samples must be"),
        ({"samples": 10**12}, "samples must be"),
        ({"random_arcs": "some"}, "'built', 'words' or 'all'"),
    ],
)
def test_inherent_refuses(arguments, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        arcbias.inherent(**{"algorithm": "arc-eager", "length": 5, **arguments})
