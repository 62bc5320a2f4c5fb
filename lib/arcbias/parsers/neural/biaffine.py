"""The part of a network that scores every arc at once, after Dozat & Manning (2017)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from arcbias._core.jit import Flags, Integers
from arcbias.learning.weights import Floats
from arcbias.parsers.examples import Examples
from arcbias.parsers.guided import GivenArcs
from arcbias.parsers.neural.inputs import Batch, Numbers
from arcbias.parsers.neural.reader import IMPOSSIBLE, Noise, Widths, like
from arcbias.parsers.spanning import fitting_tree
from arcbias.systems.system import RootPosition

_DROPOUT = 0.25


class ArcScorer(nn.Module):
    """An arc's score is a product of two vectors: one of its dependent, and one of its head."""

    def __init__(self, root: RootPosition, labels: int, widths: Widths) -> None:
        super().__init__()
        self.root = root
        self.roles = nn.Linear(widths.state, 4 * widths.hidden)
        """A word as a dependent and as a head: for the arc, and again for its label."""
        self.arcs = nn.Linear(widths.hidden, widths.hidden)
        self.labels = nn.Linear(3 * widths.hidden, labels)

    def loss(
        self, states: Tensor, batch: Batch, examples: Examples, is_dynamic: bool, noise: Noise
    ) -> Tensor:
        roles = self._roles(states, batch, noise)
        heads, labels = (each[batch.rows].astype(np.int64) for each in examples[:2])
        arcs = self._arc_scores(roles, batch).flatten(0, 1)
        cells = np.flatnonzero(_is_word(batch))
        of_arcs = arcs.index_select(0, like(arcs, cells)), like(arcs, heads)
        of_labels = self._label_scores(roles, batch, heads), like(arcs, labels)
        return sum(
            (functional.cross_entropy(*each, reduction="sum") for each in (of_arcs, of_labels)),
            arcs.new_zeros(()),
        )

    def parse(
        self, states: Tensor, batch: Batch, given: GivenArcs, margins: Floats
    ) -> tuple[Integers, Integers]:
        roles = self._roles(states, batch, Noise())
        scores = self._arc_scores(roles, batch).nan_to_num(0, 0, 0).cpu().numpy()
        trees = []
        for own, length, end in zip(scores, batch.lengths, batch.lengths.cumsum(), strict=True):
            arcs, rows = (
                own[: length + 1, : length + 1].astype(np.float64),
                slice(end - length, end),
            )
            trees.append(fitting_tree(arcs, given.heads[rows], margins[rows]))
        heads = np.concatenate(trees)
        labels = self._label_scores(roles, batch, heads.astype(np.int64)).cpu().numpy()
        if len(margins) and labels.shape[1] > 1:
            np.minimum(margins, np.ptp(np.sort(labels)[:, -2:], axis=1), out=margins)
        return heads, labels.argmax(1).astype(np.int32)

    def _roles(self, states: Tensor, batch: Batch, noise: Noise) -> tuple[Tensor, ...]:
        """The root's are those of the sentence's start or end. With no root, they are zeros."""
        roles = noise.dropout(functional.leaky_relu(self.roles(states), 0.1), _DROPOUT)
        if self.root != "left":
            ends = roles.index_select(0, like(roles, batch.starts + batch.lengths + 1))
            roles = roles.index_copy(0, like(roles, batch.starts), ends * (self.root == "right"))
        return roles.chunk(4, 1)

    def _arc_scores(self, roles: tuple[Tensor, ...], batch: Batch) -> Tensor:
        """By sentence, dependent and head."""
        grid = like(roles[0], batch.to_grid[0].reshape(-1, len(batch.lengths)).T)
        dependents = functional.embedding(grid, self.arcs(roles[0]))
        scores = dependents @ functional.embedding(grid, roles[1].contiguous()).transpose(1, 2)
        positions = np.arange(grid.shape[1])
        is_out = (positions > batch.lengths[:, None, None]) | (positions == positions[:, None])
        return scores.masked_fill(like(scores, is_out), IMPOSSIBLE)

    def _label_scores(self, roles: tuple[Tensor, ...], batch: Batch, heads: Numbers) -> Tensor:
        places = np.repeat(batch.starts, batch.lengths) + heads
        dependent = roles[2].index_select(0, like(roles[2], batch.words))
        head = roles[3].index_select(0, like(roles[3], places))
        scores: Tensor = self.labels(torch.cat((dependent, head, dependent * head), 1))
        return scores


def _is_word(batch: Batch) -> Flags:
    """By sentence and position."""
    positions = np.arange(batch.lengths.max() + 2)
    return (positions > 0) & (positions <= batch.lengths[:, None])
