"""The part of a network that scores a system's moves, after Kiperwasser & Goldberg (2016)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from arcbias._core.jit import Integers
from arcbias.learning.weights import Floats
from arcbias.parsers.examples import Examples
from arcbias.parsers.features.extraction import compile_features
from arcbias.parsers.guided import NO_GIVEN_ARCS, GivenArcs, walk_for
from arcbias.parsers.lifting import LABEL
from arcbias.parsers.margins import Trace
from arcbias.parsers.neural.inputs import Batch
from arcbias.parsers.neural.reader import IMPOSSIBLE, Noise, Widths, like
from arcbias.parsers.neural.stepping import (
    FORBIDDEN,
    PAIR,
    RIGHT,
    Scorer,
    Teacher,
    Walker,
    parse_batch,
    teach_batch,
)
from arcbias.systems.features import DISTANCES, parse_feature
from arcbias.systems.registry import costs_of
from arcbias.systems.rich import window
from arcbias.systems.system import System, Variant

_HIDDEN_DROPOUT, _EXPLORATION = 0.25, 0.9
_SMOOTHING = 0.05
"""The share of each examples that is spread over all permitted classes, against overconfidence."""


def addresses_of(system: System) -> list[str]:
    """Those whose states it looks at: the targets, their neighbours, and each other origin."""
    near = window(system)[1:5]
    origins = {address.rstrip("0123456789") for address in near}
    return [*system.targets, *near, *(f"{name}0" for name in system.origins if name not in origins)]


def _dependents(*addresses: str) -> list[str]:
    return [f"{side}({address})" for address in addresses for side in ("ldep", "rdep")]


class MoveScorer(nn.Module):
    """One hidden layer over the states at a few addresses, and over facts of the tree so far."""

    def __init__(
        self,
        variant: Variant,
        addresses: Sequence[str],
        classes: Integers,
        labels: int,
        widths: Widths,
    ) -> None:
        """The first two addresses are the targets."""
        super().__init__()
        if len(addresses) <= PAIR:
            raise ValueError("it has too few addresses")
        self.variant, self.classes, self.width = variant, classes, widths.hidden
        pair, origins = ",".join(addresses[:PAIR]), tuple(variant.system.origins)
        labelled = dict.fromkeys([*addresses, *_dependents(*addresses[:PAIR])])
        sizes = {f"deprel({address})": labels + 1 for address in labelled}
        sizes |= {f"distance({pair})": len(DISTANCES) + 1, f"arc({pair})": 3}
        facts = [parse_feature(text, origins) for text in sizes]
        self.extractor = compile_features(facts, origins, {"deprel": labels + 2}, [], 0)
        self.addresses = self.extractor.atoms[list(map(list(labelled).index, addresses)), 0]
        self.first_facts = np.cumsum([0, *sizes.values()], dtype=np.int32)[:-1]

        self.project = nn.Linear(widths.state, len(addresses) * widths.hidden)
        self.facts = nn.Parameter(torch.zeros(sum(sizes.values()), widths.hidden))
        # A class shares weights with the others of its move, and with those of its label.
        moves = len(variant.system.moves)
        own_labels = (classes[:, 1] + 1) & LABEL
        self.parts = np.column_stack(
            (classes[:, 0], moves + own_labels, moves + labels + 1 + np.arange(len(classes)))
        )
        self.output = nn.Linear(2 * widths.hidden, self.parts.max() + 1)

    def loss(
        self, states: Tensor, batch: Batch, examples: Examples, is_dynamic: bool, noise: Noise
    ) -> Tensor:
        """Walk with no gradient, and then score all the configurations in one product."""
        assert noise.generator
        variant, numbers = self.variant, self._numbers(states)
        gold = variant.new_gold(int(batch.lengths.max()), is_dynamic)
        teacher = Teacher(examples, costs_of(variant.system), gold, is_dynamic, _EXPLORATION)
        first_rows = batch.rows[batch.lengths.cumsum() - batch.lengths]
        where = batch.sentences, first_rows, batch.starts, batch.lengths
        looks, marks = teach_batch(
            self._walker(batch), self._scorer(*numbers), teacher, *where, noise.generator
        )
        scores = self.scores(like(states, looks), *numbers, noise)
        is_permitted = like(states, marks != FORBIDDEN)
        every = scores.masked_fill(~is_permitted, IMPOSSIBLE).logsumexp(1)
        right = scores.masked_fill(like(states, marks != RIGHT), IMPOSSIBLE).logsumexp(1)
        usual = (scores * is_permitted).sum(1) / is_permitted.sum(1)
        return (every - (1 - _SMOOTHING) * right - _SMOOTHING * usual).sum()

    def parse(
        self, states: Tensor, batch: Batch, given: GivenArcs, margins: Floats, trace: Trace
    ) -> tuple[Integers, Integers]:
        scorer = self._scorer(*self._numbers(states))
        where = batch.rows, batch.starts, batch.lengths
        return parse_batch(self._walker(batch, given), scorer, *where, margins, trace)

    def scores(
        self, looks: Tensor, rows: Tensor, weights: Tensor, biases: Tensor, noise: Noise
    ) -> Tensor:
        """For each configuration and class."""
        sums = functional.embedding_bag(looks[:, PAIR:].contiguous(), rows, mode="sum")
        products = rows.index_select(0, looks[:, 0]) * rows.index_select(0, looks[:, 1])
        hidden = noise.dropout(torch.cat((sums.relu(), products), 1), _HIDDEN_DROPOUT)
        return functional.linear(hidden, weights, biases)

    def _numbers(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The rows that looks pick from, and the classes' weights and biases."""
        rows = torch.cat((self.facts, self.project(states).view(-1, self.width)))
        parts = like(states, self.parts)
        weights = functional.embedding_bag(parts, self.output.weight, mode="sum")
        return rows, weights, functional.embedding(parts, self.output.bias[:, None]).sum((1, 2))

    def _scorer(self, rows: Tensor, weights: Tensor, biases: Tensor) -> Scorer:
        arrays = [each.detach().contiguous().cpu().numpy() for each in (rows, weights.T, biases)]
        return Scorer(arrays[0], len(self.facts), *arrays[1:])

    def _walker(self, batch: Batch, given: GivenArcs = NO_GIVEN_ARCS) -> Walker:
        steps, configuration = walk_for(self.variant, int(batch.lengths.max()), given)
        seen = self.extractor, self.addresses, self.first_facts, self.classes
        return Walker(steps, *seen, configuration)
