"""What the two graph-based parsers share."""

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, kernel
from arcbias.parsers.parser import Parser
from arcbias.parsers.spanning import spanning_tree


class SpanningParser(Parser):
    """Its parse is the tree whose arcs have the highest sum of scores."""

    def random_trees(self, length: int, count: int, generator: np.random.Generator) -> pl.DataFrame:
        """Each arc's score is uniform, and independent of the others."""
        return pl.DataFrame({"head": _random_heads(length, count, generator)})


@kernel
def _random_heads(length: int, count: int, generator: np.random.Generator) -> Integers:
    heads, scores = np.empty(count * length, np.int32), np.zeros((length + 1, length + 1))
    for tree in range(count):
        for word in range(1, length + 1):
            for head in range(length + 1):
                scores[word, head] = generator.random()
        for word, head in enumerate(spanning_tree(scores)[1:]):
            heads[tree * length + word] = head
    return heads
