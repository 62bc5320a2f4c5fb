"""The exact counts of all lengths to 99, against sampling 10,000 trees of each."""

import numpy as np

from arcbias.bias.exact.registry import exact_counts
from arcbias.bias.sampling import count_arcs
from arcbias.parsers.algorithm import Algorithm
from tests.benchmarks.harness import Figure, at_least, measure
from tests.support import algorithm_of


def solve(algorithm, longest):
    return len(exact_counts(algorithm.variant, range(1, longest + 1)))


def sample(algorithm, longest):
    lengths = np.repeat(np.arange(1, longest + 1), 10_000)
    return len(count_arcs(algorithm.variant, lengths, np.random.default_rng(0)))


def run(scratch):
    shifting = algorithm_of(name="covington with Shift", system="covington", allow_shift=True)
    for algorithm in (*map(Algorithm.of, ("arc-standard", "arc-eager", "covington")), shifting):
        exact, sampled = (
            measure(way, algorithm, 99, warm_up=(algorithm, 1)) for way in (solve, sample)
        )
        yield Figure(
            f"{algorithm.name}: sampled, exact", f"{sampled.seconds:.2f} s, {exact.seconds:.2f} s"
        )
        yield at_least(f"{algorithm.name}, speed", sampled.seconds / max(exact.seconds, 0.01), 1)
