"""What a linear parser has learnt, and how a model stores that."""

from typing import NamedTuple, Self

from arcbias._core.jit import Integers
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Vocabulary
from arcbias.learning.weights import SparseWeights
from arcbias.parsers.classes import checked_classes
from arcbias.parsers.features.encoding import Vocabularies


class Learnt(NamedTuple):
    """`features` has the default ones written out, as they were when it was trained."""

    features: list[str]
    vocabularies: Vocabularies
    root_label: str
    classes: Integers
    """Rows of a move and a label."""
    weights: SparseWeights
    """They may have one more column than there are classes, for the idle move of a beam."""

    @classmethod
    def of(cls, stored: Stored, move_names: list[str], has_idle_move: bool) -> Self:
        vocabularies = {name: Vocabulary.of(each) for name, each in stored["vocabularies"].items()}
        labels = len(vocabularies["deprel"])
        classes = checked_classes(stored["classes"], stored["moves"], move_names, labels)
        weights = SparseWeights.checked(stored, len(classes) + has_idle_move)
        return cls(stored["features"], vocabularies, str(stored["root_label"]), classes, weights)

    def stored(self, move_names: list[str]) -> Stored:
        return {
            "features": self.features,
            "moves": move_names,
            "vocabularies": {name: list(values) for name, values in self.vocabularies.items()},
            "root_label": self.root_label,
            "classes": self.classes,
            **self.weights._asdict(),
        }
