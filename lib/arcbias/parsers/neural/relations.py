"""The part of a network that gives each arc its relation, once the heads have been chosen."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from arcbias._core.jit import Integers
from arcbias.learning.weights import Floats
from arcbias.parsers.examples import Examples
from arcbias.parsers.neural.inputs import Batch
from arcbias.parsers.neural.reader import Noise, Widths, like
from arcbias.systems.system import RootPosition

_DROPOUT = 0.25


class RelationScorer(nn.Module, ABC):
    """Each place gets four vectors, its *roles*: two for choosing heads, and two for relations."""

    def __init__(self, root: RootPosition, labels: int, widths: Widths, arcs: nn.Linear) -> None:
        """`arcs` is the layer with which a subclass chooses the heads."""
        super().__init__()
        self.root = root
        self.roles = nn.Linear(widths.state, 4 * widths.hidden)
        self.arcs = arcs
        self.labels = nn.Linear(3 * widths.hidden, labels)

    @abstractmethod
    def head_loss(self, roles: tuple[Tensor, ...], batch: Batch, examples: Examples) -> Tensor: ...

    def loss(
        self, states: Tensor, batch: Batch, examples: Examples, is_dynamic: bool, noise: Noise
    ) -> Tensor:
        roles = self.roles_of(states, batch, noise)
        of_heads = self.head_loss(roles, batch, examples)
        scores = self._relation_scores(roles, batch, examples.heads[batch.rows])
        right = like(scores, examples.labels[batch.rows].astype(np.int64))
        return of_heads + functional.cross_entropy(scores, right, reduction="sum")

    def roles_of(self, states: Tensor, batch: Batch, noise: Noise) -> tuple[Tensor, ...]:
        """The root's are those of the sentence's start or end. With no root, they are zeros."""
        roles = noise.dropout(functional.leaky_relu(self.roles(states), 0.1), _DROPOUT)
        if self.root != "left":
            ends = roles.index_select(0, like(roles, batch.starts + batch.lengths + 1))
            roles = roles.index_copy(0, like(roles, batch.starts), ends * (self.root == "right"))
        return roles.chunk(4, 1)

    def relations_of(
        self, roles: tuple[Tensor, ...], batch: Batch, heads: Integers, margins: Floats
    ) -> Integers:
        scores = self._relation_scores(roles, batch, heads).cpu().numpy()
        note_leads(scores, margins)
        return np.asarray(scores.argmax(1), np.int32)

    def _relation_scores(self, roles: tuple[Tensor, ...], batch: Batch, heads: Integers) -> Tensor:
        places = np.repeat(batch.starts, batch.lengths) + heads
        dependent = roles[2].index_select(0, like(roles[2], batch.words))
        head = roles[3].index_select(0, like(roles[3], places))
        scores: Tensor = self.labels(torch.cat((dependent, head, dependent * head), 1))
        return scores


def note_leads(scores: Floats, margins: Floats) -> None:
    """A word's margin, if there are any, falls to the lead of its best score over the next."""
    if len(margins) and scores.shape[1] > 1:
        np.minimum(margins, np.ptp(np.sort(scores)[:, -2:], axis=1), out=margins)
