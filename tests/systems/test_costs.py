from itertools import product

import numpy as np
import pytest

import arcbias
from arcbias._core.jit import kernel
from arcbias.systems.configuration import load_tree
from arcbias.systems.exact_costs import every_configuration, exact_costs
from arcbias.systems.registry import SHIPPED, costs_of
from tests.support import VARIANTS, nonprojective


@kernel
def all_costs(costs, configurations, permitted, gold, heads):
    load_tree(gold, heads, heads)
    found = np.zeros((len(configurations), 4, 2), np.int32)
    for number in range(len(configurations)):
        costs.weigh(configurations[number], gold, permitted[number], found[number])
    return found[:, :, 0]


def every_tree(length):
    for heads in product(range(length + 1), repeat=length):
        tops = list(range(length + 1))
        for _ in range(length):
            tops = [top and heads[top - 1] for top in tops]
        if not any(tops):
            yield heads


def searched(nodes, trees):
    """The same search as `exact_costs`, for all trees at once: by tree, configuration and move."""
    most = np.zeros((len(nodes), len(trees)), np.int8)
    costs = np.zeros((len(nodes), 4, len(trees)), np.int8)
    for number, node in enumerate(nodes):
        gains = {
            move: most[target] + (dependent > 0) * (trees[:, max(dependent, 1) - 1] == head)
            for move, head, dependent, target in node.edges
        }
        if gains:
            most[number] = np.max(list(gains.values()), axis=0)
        for move, gain in gains.items():
            costs[number, move] = most[number] - gain
    return costs.transpose(2, 0, 1)


@pytest.mark.parametrize(
    "algorithm", [each for each in VARIANTS if each.variant.system.cost], ids=lambda each: each.name
)
@pytest.mark.slow
def test_each_cost_is_that_of_an_exhaustive_search(algorithm):
    variant = algorithm.variant
    for length in range(1, 7 if variant.system.name == "stack-projective" else 6):
        nodes = every_configuration(variant, length)
        trees = [
            each
            for each in every_tree(length)
            if not (variant.system.projective and any(nonprojective(each)))
        ]
        if variant.has_dummy:
            trees = [(*(head or length + 1 for head in heads), 0) for heads in trees]
        trees = np.array(trees, np.int32)
        configurations = np.array([node.configuration for node in nodes])
        permitted = np.array([sum(1 << edge.move for edge in node.edges) for node in nodes])
        gold, expected = variant.new_gold(trees.shape[1], for_costs=True), searched(nodes, trees)
        for heads, exact in zip(trees, expected, strict=True):
            found = all_costs(costs_of(variant.system), configurations, permitted, gold, heads)
            assert (found == exact).all(), (heads, nodes[np.argwhere(found != exact)[0, 0]].path)
        in_turn = [
            expected[-1, number, edge.move]
            for number, node in enumerate(nodes)
            for edge in node.edges
        ]
        assert [cost for *_, cost in exact_costs(nodes, trees[-1].tolist())] == in_turn


def test_four_systems_have_a_cost_and_one_that_is_borrowed_is_caught():
    having = {name for name, system in SHIPPED.items() if system.cost}
    assert having == {"arc-eager", "arc-hybrid", "stack-projective", "covington-np"}
    borrowed = SHIPPED["arc-standard"].changed(name="mine", cost=SHIPPED["arc-eager"].cost)
    with pytest.raises(arcbias.ArcbiasError, match=r"cost gives \d for \w+, and a search finds"):
        arcbias.check_system(borrowed)
