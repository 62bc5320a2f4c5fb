"""A whole network: a reader, a scorer of moves, arcs or labels, and perhaps a tagger."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import polars as pl
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers
from arcbias._core.settings import Settings
from arcbias.learning.analyses import GIVEN_TAGS, Analyses
from arcbias.learning.stored import Stored, prefixed, within
from arcbias.learning.vocabularies import Vocabulary
from arcbias.learning.weights import Floats
from arcbias.parsers.classes import checked_classes
from arcbias.parsers.examples import Examples
from arcbias.parsers.guided import GivenArcs
from arcbias.parsers.labelling.inventory import Inventory
from arcbias.parsers.labelling.parser import Labeller
from arcbias.parsers.limits import MOST_LABELS
from arcbias.parsers.margins import NO_TRACE, Trace, new_margins
from arcbias.parsers.neural.batching import by_length
from arcbias.parsers.neural.biaffine import ArcScorer
from arcbias.parsers.neural.inputs import Batch, Inputs
from arcbias.parsers.neural.labels import LabelScorer
from arcbias.parsers.neural.moves import MoveScorer
from arcbias.parsers.neural.reader import Noise, Reader, Widths, like, sums_of_parts
from arcbias.parsers.parser import Parser

_PLACES_PARSED_AT_ONCE = 800
_TAGGING_WEIGHT = 0.5


class Design(Settings):
    """All that a model stores besides its weights."""

    widths: Widths
    vocabularies: dict[str, list[str]]
    analyses: dict[str, list[str]] | None
    """Those that it chooses from, if it tags."""
    root_label: str = ""
    moves: list[str] = Field(default=[])
    classes: list[list[int]] = Field(default=[])
    addresses: list[str] = Field(default=[], max_length=100)
    """These four are of a transition-based parser."""
    inventory: dict[str, Any] | None = None
    """That of a labeller."""


class Network(nn.Module):
    def __init__(self, parser: Parser, design: Design) -> None:
        super().__init__()
        self.design, widths = design, design.widths
        self.tags = GIVEN_TAGS[0] if design.analyses else parser.tags
        self.vocabularies = {
            name: Vocabulary.of(each) for name, each in design.vocabularies.items()
        }
        if not 0 < (labels := len(self.vocabularies["deprel"])) <= MOST_LABELS:
            raise ValueError("a size is out of range")
        self.reader = Reader(self.vocabularies, widths)
        self.scorer: MoveScorer | ArcScorer | LabelScorer
        if variant := parser.variant:
            system = variant.system
            classes = checked_classes(design.classes, design.moves, system.move_names, labels)
            if {*classes[:, 0]} != {*system.moves}:
                raise ValueError("a move has no class")
            self.scorer = MoveScorer(variant, design.addresses, classes, labels, widths)
        elif isinstance(parser, Labeller):
            inventory = Inventory.of(parser.system, parser.lifting, design.inventory or {})
            self.scorer = LabelScorer(inventory, widths)
        else:
            self.scorer = ArcScorer(parser.root, labels, widths)
        self.analyses = Analyses.from_json(design.analyses) if design.analyses else None
        if self.analyses:
            self.tagger = nn.Linear(widths.state, self.analyses.part_count + 1)

    @classmethod
    def of(cls, parser: Parser, stored: Stored) -> Self:
        network = cls(parser, Design.checked(stored["design"]))
        weights = {
            name: torch.from_numpy(each) for name, each in within("weights.", stored).items()
        }
        network.load_state_dict(weights)
        if not all(each.isfinite().all() for each in weights.values()):
            raise ValueError("a weight is out of range")
        if (parser.tagging, parser.frozen_encoder is None) != (
            "predicted" if network.analyses else "gold",
            network.design.widths.encoder == 0,
        ):
            raise ValueError("its network does not fit its settings")
        return network

    def stored(self, weights: Mapping[str, Tensor]) -> Stored:
        arrays = {name: weights[name].numpy() for name in sorted(weights)}
        return {"design": self.design.model_dump(mode="json"), **prefixed("weights.", arrays)}

    def inputs_of(self, words: pl.DataFrame) -> Inputs:
        inputs = Inputs.of(words, self.vocabularies, self.tags)
        if inputs.vectors.shape[1] != self.design.widths.encoder:
            raise ArcbiasError("the encoder is not the one that the model was trained with")
        return inputs

    def loss(
        self,
        inputs: Inputs,
        batch: Batch,
        examples: Examples,
        analyses: Integers,
        is_dynamic: bool,
        noise: Noise,
    ) -> Tensor:
        """`analyses` has each word's, or -1 if it has none to learn."""
        states = self.reader(inputs, batch, noise)
        loss = self.scorer.loss(states, batch, examples, is_dynamic, noise)
        if not self.analyses:
            return loss
        scores, right = self._tag_scores(states, batch), analyses[batch.rows].astype(np.int64)
        return loss + _TAGGING_WEIGHT * functional.cross_entropy(
            scores, like(scores, right), ignore_index=-1, reduction="sum"
        )

    @torch.no_grad()
    def predict(
        self, words: pl.DataFrame, trace: Trace = NO_TRACE
    ) -> tuple[Integers, Integers, Floats, list[pl.Series]]:
        """Each word's head, label and margin; and its `upos` and `feats`, if the network tags."""
        inputs, given = self.inputs_of(words), GivenArcs.of(words, self.vocabularies["deprel"])
        (heads, labels, analyses), margins = np.zeros((3, len(words)), np.int32), new_margins(words)
        allowed = self.analyses.allowed(words) if self.analyses else None
        cuts = range(_PLACES_PARSED_AT_ONCE, len(inputs.letters), _PLACES_PARSED_AT_ONCE)
        spelt = torch.cat(list(map(self.reader.spelt, np.split(inputs.letters, cuts))))
        for sentences in by_length(inputs.lengths + 2, _PLACES_PARSED_AT_ONCE):
            batch = Batch.of(inputs, sentences)
            states, rows = self.reader(inputs, batch, Noise(), spelt), batch.rows
            if allowed is not None:
                scores = self._tag_scores(states, batch).cpu().numpy()
                if len(allowed.kinds):
                    scores[~allowed.classes[allowed.kinds[rows]]] = -np.inf
                analyses[rows] = scores.argmax(1)
            own = margins[rows] if len(margins) else margins
            work = states, batch, given.of_rows(rows), own
            if isinstance(self.scorer, MoveScorer):
                heads[rows], labels[rows] = self.scorer.parse(*work, trace)
            elif isinstance(self.scorer, LabelScorer):
                predicted = self.analyses and self.analyses.columns(analyses[rows])
                tags = predicted[0] if predicted else words[self.tags][rows]
                heads[rows], labels[rows] = self.scorer.parse(*work, tags)
            else:
                heads[rows], labels[rows] = self.scorer.parse(*work)
            margins[rows[: len(own)]] = own
        return heads, labels, margins, self.analyses.columns(analyses) if self.analyses else []

    def _tag_scores(self, states: Tensor, batch: Batch) -> Tensor:
        assert self.analyses
        of_words = states.index_select(0, like(states, batch.words))
        return sums_of_parts(self.tagger(of_words), self.analyses.parts)
