"""The labeller with the tagger's perceptron as its learner."""

from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import Field, StrictInt

from arcbias._core.costs import MIB, Cost
from arcbias._core.jit import Integers
from arcbias.learning import progress
from arcbias.learning.sequence import Classes, Classifier
from arcbias.learning.stored import Stored, prefixed, within
from arcbias.learning.vocabularies import composed
from arcbias.learning.weights import SparseWeights
from arcbias.parsers.guided import GivenArcs
from arcbias.parsers.labelling.features import LANDMARKS, Seen
from arcbias.parsers.labelling.inventory import Inventory
from arcbias.parsers.labelling.parser import Labeller
from arcbias.parsers.parser import LABELLER, Predictor, Size
from arcbias.treebank.arcs import head_rows

_STAGES = ("labels.", "relations.")
_SECONDS_PER_WORD, _BYTES_PER_WORD = 5e-6, 2500
"""In one epoch."""


class PerceptronLabeller(Labeller):
    """One classifier goes through the words for their labels, and another for their relations."""

    kind = LABELLER

    learner: Literal["perceptron"] = "perceptron"
    epochs: Annotated[StrictInt, Field(ge=1, le=100)] = 12
    """Up to 100."""

    @property
    def columns(self) -> tuple[str, ...]:
        return "form", self.tags, "feats"

    def training_cost(self, training: Size) -> Cost:
        seconds = 0.2 + self.epochs * training.words * _SECONDS_PER_WORD
        return Cost(seconds, 100 * MIB + training.words * _BYTES_PER_WORD)

    def learn(
        self, words: pl.DataFrame, dev: pl.DataFrame | None, generator: np.random.Generator
    ) -> Stored:
        inventory, targets = Inventory.learnt(self.system, self.lifting, words, self.tags)
        of_heads = words[self.tags][head_rows(words)].value_counts(name="n")
        landmarks = composed(of_heads.sort("n", self.tags, descending=True)[self.tags][:LANDMARKS])
        seen = Seen.of(words, self.tags)
        keys = seen.for_labels(landmarks), seen.for_relations(targets.heads)
        answers = targets.labels, targets.relations
        stored: Stored = {"inventory": inventory.to_json(), "landmarks": landmarks}
        for number, (stage, parts) in enumerate(_parts_of(inventory).items()):
            progress.report(number / len(_STAGES), f"learning the {stage.rstrip('.')}")
            examples = keys[number], seen.offsets, answers[number], Classes.of(parts)
            weights = Classifier.trained(*examples, self.epochs, generator).weights
            stored = {**stored, **prefixed(stage, weights._asdict())}
        progress.report(1, f"{len(inventory.labels):,} labels")
        return stored

    def open(self, stored: Stored) -> Predictor:
        inventory = Inventory.of(self.system, self.lifting, stored["inventory"])
        landmarks = list(map(str, stored["landmarks"]))
        of_labels, of_relations = (
            Classifier.of(
                SparseWeights.checked(within(stage, stored), parts.max()), Classes.of(parts)
            )
            for stage, parts in _parts_of(inventory).items()
        )

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            seen, given = Seen.of(words, self.tags), GivenArcs.of(words, inventory.names).heads
            offsets = seen.offsets
            labels = of_labels.choose(
                seen.for_labels(landmarks), offsets, inventory.allowed(offsets)
            )
            heads = inventory.heads(labels, words[self.tags], offsets, given)
            relations = of_relations.choose(seen.for_relations(heads), offsets)
            return pl.DataFrame(inventory.arcs(heads, relations, offsets))

        return predict


def _parts_of(inventory: Inventory) -> dict[str, Integers]:
    relations = np.arange(1, len(inventory.relations) + 1, dtype=np.int32)[:, np.newaxis]
    return dict(zip(_STAGES, (inventory.parts, relations.copy()), strict=True))
