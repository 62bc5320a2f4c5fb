"""What every shipped system must do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arcbias
from arcbias.bias.sampling import random_heads
from arcbias.parsers.algorithm import Algorithm
from arcbias.systems.configuration import NONE
from arcbias.systems.derivation import derivations
from arcbias.systems.registry import SHIPPED
from tests.support import VARIANTS, ancestors, crossings, nonprojective, projective_trees, trees

every_system = pytest.mark.parametrize("algorithm", VARIANTS, ids=lambda each: each.name)


def fits_two_planes(heads):
    pairs, plane = crossings(heads), {}

    def put(arc, side):
        if arc in plane:
            return plane[arc] == side
        plane[arc] = side
        return all(put(sum(pair) - arc, not side) for pair in pairs if arc in pair)

    return all(arc in plane or put(arc, True) for arc, _ in pairs)


def trees_of(system):
    if SHIPPED[system].projective:
        return projective_trees()
    return trees(9).filter(fits_two_planes) if system == "2-planar" else trees()


def built_by_oracle(algorithm, heads):
    if algorithm.parser.root != "right":
        return derivation(algorithm.variant, heads)[1]
    dummy = len(heads) + 1
    *built, own_head = derivation(algorithm.variant, [*(head or dummy for head in heads), 0])[1]
    assert own_head == NONE
    return [0 if head == dummy else head for head in built]


def derivation(variant, heads):
    words = np.arange(1, len(heads) + 1, dtype=np.int32)
    moves, labels, _, built = derivations(
        variant, np.array(heads, np.int32), words, np.array([0, len(heads)])
    )
    assert sorted(labels[labels != NONE]) == words[built != NONE].tolist(), "each arc has its label"
    return [variant.system.move_names[move] for move in moves], built.tolist()


@pytest.mark.parametrize("name", SHIPPED)
def test_it_passes_the_test_that_users_systems_get(name):
    assert arcbias.check_system(name) is None


@every_system
@given(length=st.integers(1, 40), seed=st.integers(0, 2**32))
def test_a_walk_ends_and_builds_no_cycle(algorithm, length, seed):
    built = random_heads(algorithm.variant, length, 1, np.random.default_rng(seed))[0].tolist()
    assert len(built) == length
    assert all(NONE <= head <= length for head in built)
    assert algorithm.parser.root != "none" or 0 not in built
    heads = [max(head, 0) for head in built]
    assert all(ancestors(heads, word)[-1] == 0 for word in range(1, length + 1))
    if algorithm.variant.system.name == "planar" or "allow_reduce" in algorithm.variant.options:
        assert not crossings(built)
    elif algorithm.variant.system.name == "2-planar":
        assert fits_two_planes(built)
    elif SHIPPED[algorithm.variant.system.name].projective:
        assert not any(nonprojective(heads))


@every_system
@given(data=st.data())
def test_the_oracle_rebuilds_every_tree_of_its_class(algorithm, data):
    heads = data.draw(trees_of(algorithm.variant.system.name))
    on_root = NONE if algorithm.parser.root == "none" else 0
    assert built_by_oracle(algorithm, heads) == [head or on_root for head in heads]


@every_system
@given(heads=trees())
def test_the_oracle_builds_only_gold_arcs_on_any_tree(algorithm, heads):
    built = built_by_oracle(algorithm, heads)
    assert all(head in (gold, NONE) for head, gold in zip(built, heads, strict=True))


@pytest.mark.parametrize(
    ("name", "heads", "moves"),
    [
        ("arc-eager", [2, 0, 2, 2], "SHIFT LEFT RIGHT RIGHT REDUCE RIGHT"),
        ("arc-standard", [2, 0, 2, 2], "SHIFT LEFT SHIFT RIGHT SHIFT RIGHT RIGHT"),
        ("covington", [2, 0, 2, 2], "NO_ARC LEFT RIGHT RIGHT NO_ARC RIGHT"),
        ("covington-np", [3, 0, 2, 2], "NO_ARC NO_ARC RIGHT RIGHT LEFT NO_ARC RIGHT"),
        ("swap-eager", [3, 0, 2, 2], "SHIFT SHIFT SWAP SHIFT SHIFT LEFT RIGHT SHIFT RIGHT RIGHT"),
        ("swap-lazy", [3, 0, 2, 2], "SHIFT SHIFT SWAP SHIFT SHIFT LEFT RIGHT SHIFT RIGHT RIGHT"),
        ("stack-projective", [2, 0, 2, 2], "SHIFT SHIFT LEFT SHIFT RIGHT SHIFT RIGHT RIGHT"),
        ("arc-hybrid", [2, 0, 2, 2], "SHIFT LEFT SHIFT SHIFT RIGHT SHIFT RIGHT RIGHT"),
        ("planar", [2, 0, 2, 2], "SHIFT LEFT REDUCE RIGHT SHIFT RIGHT SHIFT REDUCE RIGHT SHIFT"),
        (
            "2-planar",
            [3, 0, 2, 2],
            "SHIFT REDUCE RIGHT SHIFT RIGHT SWITCH REDUCE LEFT SHIFT SWITCH REDUCE RIGHT SHIFT",
        ),
    ],
)
def test_named_moves_on_four_words(name, heads, moves):
    assert derivation(Algorithm.of(name).variant, heads) == (moves.split(), heads)
