"""The part of a network that scores an encoding's labels."""

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn
from torch.nn import functional

from arcbias._core.jit import Integers
from arcbias.learning.weights import Floats
from arcbias.parsers.examples import Examples
from arcbias.parsers.guided import GivenArcs
from arcbias.parsers.labelling.inventory import Inventory
from arcbias.parsers.neural.inputs import Batch
from arcbias.parsers.neural.reader import Noise, Widths, like, sums_of_parts
from arcbias.parsers.neural.relations import RelationScorer, note_leads

_SMOOTHING = 0.05


class LabelScorer(RelationScorer):
    """A word's label is scored from its own state and the next one's."""

    def __init__(self, inventory: Inventory, widths: Widths) -> None:
        self.inventory, self.parts = inventory, inventory.parts
        arcs = nn.Linear(3 * widths.hidden, self.parts.max() + 1)
        super().__init__("left", len(inventory.relations), widths, arcs)

    def head_loss(self, roles: tuple[Tensor, ...], batch: Batch, examples: Examples) -> Tensor:
        """The `path` of the examples has each word's label."""
        scores, right = self._scores(roles, batch), examples.path[batch.rows].astype(np.int64)
        return functional.cross_entropy(
            scores, like(scores, right), reduction="sum", label_smoothing=_SMOOTHING
        )

    def parse(
        self, states: Tensor, batch: Batch, given: GivenArcs, margins: Floats, tags: pl.Series
    ) -> tuple[Integers, Integers]:
        roles, offsets = self.roles_of(states, batch, Noise()), np.append(0, batch.lengths.cumsum())
        scores, allowed = self._scores(roles, batch).cpu().numpy(), self.inventory.allowed(offsets)
        scores[~allowed.classes[allowed.kinds]] = np.finfo(np.float16).min
        note_leads(scores, margins)
        heads = self.inventory.heads(scores.argmax(1), tags, offsets, given.heads)
        return heads, self.relations_of(roles, batch, heads, margins)

    def _scores(self, roles: tuple[Tensor, ...], batch: Batch) -> Tensor:
        words = like(roles[0], batch.words)
        own, following = roles[0].index_select(0, words), roles[1].index_select(0, words + 1)
        return sums_of_parts(self.arcs(torch.cat((own, following, own * following), 1)), self.parts)
