"""Random walks, compiled and as plain Python: the same source, which builds the same trees."""

import numpy as np

from arcbias.bias.sampling import count_arcs
from arcbias.parsers.algorithm import Algorithm
from arcbias.systems.registry import SHIPPED
from tests.benchmarks.harness import Figure, at_least, measure

LENGTHS = np.arange(1, 41)
TREES = {"plain": 25, "compiled": 5_000}


def walk(system, trees):
    lengths = np.repeat(LENGTHS, trees)
    return count_arcs(Algorithm.of(system).variant, lengths, np.random.default_rng(0)).rows()


def run(scratch):
    for system in SHIPPED:
        plain, compiled = (
            measure(
                walk,
                system,
                trees,
                warm_up=(system, 1),
                environment={"NUMBA_DISABLE_JIT": str(int(way == "plain"))},
            )
            for way, trees in TREES.items()
        )
        assert plain.result == walk(system, TREES["plain"])
        slow = plain.seconds / TREES["plain"] / LENGTHS.sum() * 1e9
        fast = compiled.seconds / TREES["compiled"] / LENGTHS.sum() * 1e9
        yield Figure(
            f"{system}, per word: plain Python, compiled", f"{slow:,.0f} ns, {fast:,.0f} ns"
        )
        yield at_least(f"{system}, speed", slow / fast, 50)
