"""The part of a network that scores every arc at once, after Dozat & Manning (2017)."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from arcbias._core.jit import Flags, Integers
from arcbias.learning.weights import Floats
from arcbias.parsers.examples import Examples
from arcbias.parsers.guided import GivenArcs
from arcbias.parsers.neural.inputs import Batch
from arcbias.parsers.neural.reader import IMPOSSIBLE, Noise, Widths, like
from arcbias.parsers.neural.relations import RelationScorer
from arcbias.parsers.spanning import fitting_tree
from arcbias.systems.system import RootPosition


class ArcScorer(RelationScorer):
    """An arc's score is a product of two vectors: one of its dependent, and one of its head."""

    def __init__(self, root: RootPosition, labels: int, widths: Widths) -> None:
        super().__init__(root, labels, widths, nn.Linear(widths.hidden, widths.hidden))

    def head_loss(self, roles: tuple[Tensor, ...], batch: Batch, examples: Examples) -> Tensor:
        arcs = self._arc_scores(roles, batch).flatten(0, 1)
        of_words = arcs.index_select(0, like(arcs, np.flatnonzero(_is_word(batch))))
        right = like(arcs, examples.heads[batch.rows].astype(np.int64))
        return functional.cross_entropy(of_words, right, reduction="sum")

    def parse(
        self, states: Tensor, batch: Batch, given: GivenArcs, margins: Floats
    ) -> tuple[Integers, Integers]:
        roles = self.roles_of(states, batch, Noise())
        scores = self._arc_scores(roles, batch).nan_to_num(0, 0, 0).cpu().numpy()
        trees = []
        for own, length, end in zip(scores, batch.lengths, batch.lengths.cumsum(), strict=True):
            arcs, rows = (
                own[: length + 1, : length + 1].astype(np.float64),
                slice(end - length, end),
            )
            trees.append(fitting_tree(arcs, given.heads[rows], margins[rows]))
        heads = np.concatenate(trees)
        return heads, self.relations_of(roles, batch, heads, margins)

    def _arc_scores(self, roles: tuple[Tensor, ...], batch: Batch) -> Tensor:
        """By sentence, dependent and head."""
        grid = like(roles[0], batch.to_grid[0].reshape(-1, len(batch.lengths)).T)
        dependents = functional.embedding(grid, self.arcs(roles[0]))
        scores = dependents @ functional.embedding(grid, roles[1].contiguous()).transpose(1, 2)
        positions = np.arange(grid.shape[1])
        is_out = (positions > batch.lengths[:, None, None]) | (positions == positions[:, None])
        return scores.masked_fill(like(scores, is_out), IMPOSSIBLE)


def _is_word(batch: Batch) -> Flags:
    """By sentence and position."""
    positions = np.arange(batch.lengths.max() + 2)
    return (positions > 0) & (positions <= batch.lengths[:, None])
