"""What the training data is like, and which steps that rules out."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias.parsers.lifting import COVERED, Lifting
from arcbias.treebank.arcs import sentence_offsets

COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
_MOST_NONPROJECTIVE = 15
"""Percent of trees. Above it, no projective system is tried without lifting."""
_ROOT_LABELS = 3


class Survey(NamedTuple):
    sentences: int
    words: int
    nonprojective_trees: float
    """In percent."""
    covered_roots: int
    root_labels: list[str]
    """The commonest, in order."""
    idle_columns: dict[str, str]
    """Those that carry nothing, and why."""

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        offsets = sentence_offsets(words)
        crossing = np.logical_or.reduceat(words["is_nonprojective"].to_numpy(), offsets[:-1])
        marks = np.zeros(len(words), np.int32)
        Lifting(covered_roots="head").lift(words["head"].to_numpy().copy(), marks, offsets)
        roots = (
            words.filter(head=0).group_by("deprel").len().sort(-pl.col("len").cast(int), "deprel")
        )
        return cls(
            len(crossing),
            len(words),
            float(100 * crossing.mean()),
            int(np.count_nonzero(marks & COVERED)),
            roots["deprel"].head(_ROOT_LABELS).to_list(),
            {name: why for name in COLUMNS if (why := _idleness(words, name))},
        )

    def lacks(self, need: str) -> str | None:
        """Why the data does not have what a step needs, if it does not."""
        share = self.nonprojective_trees
        is_met, reason = {
            "root labels": (len(self.root_labels) > 1, "all roots have the same label"),
            "covered roots": (self.covered_roots > 0, "no root lies under an arc"),
            "crossing arcs": (share > 0, "every tree is projective"),
            "few crossing arcs": (
                share <= _MOST_NONPROJECTIVE,
                f"{share:.0f}% of the trees are non-projective",
            ),
        }[need]
        return None if is_met else reason


def _idleness(words: pl.DataFrame, name: str) -> str | None:
    column = words[name]
    # Where a licence withholds the text, a few words keep theirs.
    if column.n_unique() == 1 or (
        name in ("form", "lemma") and (column == "_").sum() > 0.95 * len(words)
    ):
        return f"{name.upper()} is empty"
    original = {"lemma": "form", "xpos": "upos"}.get(name)
    if original and column.equals(words[original]):
        return f"{name.upper()} repeats {original.upper()}"
    return None
