from collections import Counter

import numpy as np
import polars as pl
import pytest

import arcbias
from arcbias.bias.counts import count_table
from arcbias.bias.exact.registry import exact_counts
from arcbias.bias.sampling import count_arcs, credit_arcs
from arcbias.parsers.algorithm import Algorithm
from arcbias.systems.configuration import NONE, essence, head_of, reset
from arcbias.systems.registry import SHIPPED
from arcbias.systems.shipped import arc_eager
from arcbias.systems.steps import joined_steps
from tests.bias.test_walks import EXACT, HYBRID
from tests.support import ATTARDI, VARIANTS, algorithm_of

every_solved = pytest.mark.parametrize(
    "algorithm",
    [
        *map(Algorithm.of, ("arc-eager", "arc-standard", "stack-projective", "covington")),
        algorithm_of(name="covington-shift", system="covington", allow_shift=True),
    ],
    ids=lambda algorithm: algorithm.name,
)


def as_dict(table):
    return {tuple(row[:3]): row[3] for row in table.iter_rows() if row[3]}


def enumerated(algorithm, length):
    """Follow every walk, with the system's own steps run as Python. Walks that meet are merged."""
    variant, counts = algorithm.variant, Counter()
    steps, root = joined_steps(variant.system), length + 1 if variant.has_dummy else 0
    reset(first := variant.new_configuration(max(length, root)), max(length, root))
    steps.start(first)
    frontier = [(first, 1.0)]
    while frontier:
        reached = {}
        for configuration, chance in frontier:
            if not (permitted := steps.permitted(configuration)):
                for word in range(1, length + 1):
                    head = head_of(configuration, word)
                    kind = "unattached" if head == NONE else "root" if head == root else "word"
                    counts[length, kind, (head if kind == "word" else root) - word] += chance
            moves = [move for move in variant.system.moves if permitted >> move & 1]
            for move in moves:
                steps.make(after := configuration.copy(), move, NONE)
                key = essence(after)
                reached[key] = (after, reached.get(key, (None, 0))[1] + chance / len(moves))
        frontier = reached.values()
    return counts


@every_solved
def test_agrees_with_the_reference(algorithm):
    expected = EXACT.filter(
        system=algorithm.variant.system.name, allow_shift=bool(algorithm.variant.options)
    ).drop("system", "allow_shift")
    found = exact_counts(algorithm.variant, expected["length"].unique().to_list())
    assert as_dict(found) == pytest.approx(as_dict(expected), abs=1e-9)


@every_solved
def test_agrees_with_exhaustive_enumeration(algorithm):
    assert as_dict(exact_counts(algorithm.variant, [7])) == pytest.approx(
        enumerated(algorithm, 7), abs=1e-9
    )


@pytest.mark.parametrize(
    "algorithm", [*VARIANTS, Algorithm.of(ATTARDI)], ids=lambda algorithm: algorithm.name
)
def test_both_ways_of_sampling_agree_with_enumeration(algorithm):
    trees, generator = 50_000, np.random.default_rng(0)
    expected = {cell: count * trees for cell, count in enumerated(algorithm, 3).items()}
    counted = count_arcs(algorithm.variant, [3] * trees, generator)
    credited = count_table(credit_arcs(algorithm.variant, 3, trees, generator)[-1:], [3])
    for table in (counted, credited):
        assert as_dict(table) == pytest.approx(expected, abs=0.012 * trees)


@every_solved
def test_every_word_is_counted_once_at_every_length(algorithm):
    counts = exact_counts(algorithm.variant, range(1, 101))
    assert counts["count"].min() > 0
    totals = counts.group_by("length").agg(pl.col("count").sum()).sort("length")
    assert totals["count"].to_list() == pytest.approx(list(range(1, 101)), abs=1e-9)


@pytest.mark.parametrize("length", [1, 2, 3, 5, 8])
def test_arc_hybrid_agrees_with_its_reference(length):
    expected = as_dict(HYBRID.filter(length=length))
    assert enumerated(Algorithm.of("arc-hybrid"), length) == pytest.approx(expected, abs=1e-9)


def test_an_edited_copy_of_a_system_gets_no_recurrence():
    def permits(configuration, move):
        return arc_eager.permits(configuration, move)

    for changes, method in (({"permits": permits}, "sampled"), ({"features": "upos(s0)"}, "exact")):
        mine = SHIPPED["arc-eager"].changed(name="mine", roots=("left",), **changes)
        assert arcbias.inherent(mine, 5, samples=10)["method"][0] == method
