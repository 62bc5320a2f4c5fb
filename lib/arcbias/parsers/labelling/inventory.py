"""The labels and the relations that a labeller has seen, and what it makes of its choices."""

from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Flags, Integers, Numbers, Offsets
from arcbias.encodings.coding import decoded, encoded, permitted
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.repair import repaired
from arcbias.learning.sequence import Allowed
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Vocabulary
from arcbias.learning.weights import MOST_CLASSES
from arcbias.parsers.lifting import LABEL, Lifting, make_projective, without_rare_marks
from arcbias.parsers.roots import Roots
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import texts
from arcbias.treebank.trees import word_ids


class Targets(NamedTuple):
    """What is to be learnt of each word. Its label and its relation are places in an inventory."""

    heads: Integers
    relations: Integers
    labels: Integers


class Inventory(NamedTuple):
    encoding: Encoding
    lifting: Lifting
    labels: Numbers
    """A row for each, the commonest first."""
    relations: Integers
    """Each is a place in `names`, with any marks of lifting."""
    names: Vocabulary
    tags: Vocabulary
    has_single_roots: bool

    @classmethod
    def learnt(
        cls, encoding: Encoding, lifting: Lifting, words: pl.DataFrame, tags: str
    ) -> tuple[Self, Targets]:
        """A tree that the encoding cannot give back is made projective first."""
        names, known = (Vocabulary.of_column(words[name]) for name in ("deprel", tags))
        heads, marked = words["head"].to_numpy().copy(), names.positions(words["deprel"])
        offsets, numbers = sentence_offsets(words), tag_numbers(encoding, known, words[tags])
        lifting.lift(heads, marked, offsets)
        make_projective(heads, offsets, are_lost(encoding, heads, numbers, offsets))
        labels, of_words = _distinct(encoded(encoding, heads, numbers, offsets))
        relations, of_arcs = _distinct(without_rare_marks(marked))
        own = cls(encoding, lifting, labels, relations, names, known, Roots.of(words).are_single)
        if (classes := max(own.parts.max(), len(relations))) > MOST_CLASSES:
            raise ArcbiasError(
                f"under {encoding.name} the trees make {classes:,} classes; the limit is"
                f" {MOST_CLASSES:,}"
            )
        return own, Targets(heads, of_arcs, of_words)

    @classmethod
    def of(cls, encoding: Encoding, lifting: Lifting, stored: Stored) -> Self:
        labels = np.array(stored["labels"], np.int64).reshape(-1, encoding.parts)
        relations, names = np.array(stored["relations"], np.int32), Vocabulary.of(stored["names"])
        if not len(labels) or relations.min() < 0 or (relations & LABEL).max() >= len(names):
            raise ValueError("a class is out of range")
        tags, is_single = Vocabulary.of(stored["tags"]), bool(stored["has_single_roots"])
        return cls(encoding, lifting, labels, relations.ravel(), names, tags, is_single)

    def to_json(self) -> dict[str, Any]:
        return {
            "labels": self.labels.tolist(),
            "relations": self.relations.tolist(),
            "names": list(self.names),
            "tags": list(self.tags),
            "has_single_roots": self.has_single_roots,
        }

    @property
    def parts(self) -> Integers:
        """A label scores its own weights and, if it has several parts, those of each one's value.

        So a rare label learns from the common ones. All count from 1.
        """
        columns = [np.arange(1, len(self.labels) + 1)]
        for part in self.labels.T if self.labels.shape[1] > 1 else ():
            columns.append(columns[-1].max() + 1 + np.unique(part, return_inverse=True)[1])
        return np.column_stack(columns).astype(np.int32)

    def allowed(self, offsets: Offsets) -> Allowed:
        """The labels that the encoding permits at each word's place."""
        lengths = np.diff(offsets)
        distinct, which = np.unique(lengths, return_inverse=True)
        starts = np.append(0, distinct.cumsum())
        places = word_ids(starts), distinct.repeat(distinct).astype(np.int32)
        kinds = starts[which].repeat(lengths) + word_ids(offsets) - 1
        return Allowed(permitted(self.encoding, self.labels, *places), kinds.astype(np.int32))

    def heads(
        self, chosen: Integers, tags: pl.Series, offsets: Offsets, given: Integers
    ) -> Integers:
        """The trees that the chosen labels spell, with any `given` heads, and repaired."""
        numbers = tag_numbers(self.encoding, self.tags, tags)
        heads = decoded(self.encoding, self.labels[chosen], numbers, offsets)
        heads = np.where(given >= 0, given, heads) if len(given) else heads
        return repaired(heads, offsets, self.has_single_roots)

    def arcs(self, heads: Integers, chosen: Integers, offsets: Offsets) -> list[pl.Series]:
        """The columns `head` and `deprel`, with lifted arcs put back."""
        self.lifting.lower(heads := heads.copy(), relations := self.relations[chosen], offsets)
        return [pl.Series("head", heads), texts("deprel", list(self.names), relations)]


def tag_numbers(encoding: Encoding, known: Vocabulary, tags: pl.Series) -> Integers:
    return known.positions(tags) + 1 if encoding.reads_tags else np.zeros(len(tags), np.int32)


def are_lost(encoding: Encoding, heads: Integers, tags: Integers, offsets: Offsets) -> Flags:
    """For each tree, whether its labels are decoded as another."""
    back = decoded(encoding, encoded(encoding, heads, tags, offsets), tags, offsets)
    return np.logical_or.reduceat(back.clip(0) != heads, offsets[:-1])


def _distinct(values: np.ndarray) -> tuple[np.ndarray, Integers]:
    """The distinct ones, the commonest first, and the place of each value among them."""
    distinct, which, counts = np.unique(values, axis=0, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return distinct[order], order.argsort()[which.ravel()].astype(np.int32)
