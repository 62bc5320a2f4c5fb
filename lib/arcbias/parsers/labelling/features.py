"""What the perceptron looks at when it chooses a word's label, and then its relation.

Models store the features' keys, so a change to those outdates them.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Offsets
from arcbias.learning.keys import Feature, Features, hashed
from arcbias.learning.vocabularies import Attributes
from arcbias.learning.weights import FeatureKeys
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded
from arcbias.treebank.trees import word_ids

LANDMARKS = 6
"""For so many tags, those that are most often heads, it knows how far off the nearest one is."""
_FARTHEST = 8
_SIDES = [f"{side}{number}" for number in range(LANDMARKS) for side in ("before", "after")]


def _features(text: str) -> list[Feature]:
    """`tag@1+form` is the next word's tag with this word's form."""
    terms = ([term.partition("@") for term in each.split("+")] for each in text.split())
    return [[(name, int(place or 0)) for name, _, place in each] for each in terms]


# The classifier joins the second and the fifth of each with its own last choices.
_OF_LABELS = Features.of(
    (),
    *_features("""
        tag  form  feats  tag+tag@1  tag@-1+tag  ending  tag+feats
        tag@-1  tag@1  tag@2  tag@-2+tag  tag+tag@2  tag+tag@3  tag@-3+tag
        form@-1  form@1  form@-1+tag  tag+form@1  tag+form@2  form+tag@1  tag@-1+form
        tag@-2+tag@-1+tag  tag@-1+tag+tag@1  tag+tag@1+tag@2  tag@1+tag@2+tag@3
        feats+feats@1  feats@-1+feats  tag+feats@1  feats@-1+tag  feats+tag@1
        id  tag+id  tag+rest  tag+next+run  tag+previous
    """),
    *_features(" ".join(f"tag+{side}" for side in _SIDES)),
    *_features("tag+before0+after0  tag+before1+after1  tag+after0+after1  tag+before0+before1"),
    *_features(" ".join(f"id+tag+{each}" for each in ("tag@1", *_SIDES[:4]))),
)
_OF_RELATIONS = Features.of(
    (),
    *_features("""
        tag  form  feats  tag+head_tag+side  ending  reach  tag+head_tag+reach
        form+head_tag+side  tag+head_form+side  form+head_form  feats+head_tag+side
        tag+feats+side  tag+head_feats+side  ending+head_tag+side  tag@-1+tag+head_tag
        tag+tag@1+head_tag  form@-1+tag  tag+form@1  tag+head_tag+above_tag
        tag+first_tag+head_tag  tag+first_form+head_tag  tag+last_tag+head_tag  tag+last_form
        tag+first_form+side  tag+head_first_form+side  tag+head_last_tag+side
    """),
)


class Seen(NamedTuple):
    """A number for each attribute of each word."""

    values: dict[str, FeatureKeys]
    offsets: Offsets

    @classmethod
    def of(cls, words: pl.DataFrame, tags: str) -> Self:
        forms, own, feats = (coded(words[name]) for name in ("form", tags, "feats"))
        cells = Attributes(forms.values)
        values = {
            "form": hashed(cells["lower"])[forms.codes],
            "ending": hashed(cells["suffix[3]"])[forms.codes],
            "tag": hashed(Attributes(own.values).cells)[own.codes],
            "feats": hashed(Attributes(feats.values).cells)[feats.codes],
        }
        return cls(values, sentence_offsets(words))

    def for_labels(self, landmarks: Sequence[str]) -> FeatureKeys:
        ids, tags = word_ids(self.offsets), self.values["tag"]
        rest = np.diff(self.offsets).repeat(np.diff(self.offsets)) - ids
        places = {"id": ids, "rest": np.minimum(rest, _FARTHEST)}
        wanted = hashed([*landmarks, *[""] * LANDMARKS][:LANDMARKS])
        for number, tag in enumerate(wanted):
            before, after = _distances(tags == tag, ids, rest)
            places |= {f"before{number}": _blurred(before), f"after{number}": _blurred(after)}
        # A run of like tags is seen as one, with its length and the tags at its two ends.
        before, _ = _distances(tags != np.roll(tags, -1), ids, rest)
        _, after = _distances(tags != np.roll(tags, 1), ids, rest)
        rows = np.arange(len(ids))
        values = {name: each.astype(np.uint64) for name, each in places.items()} | {
            "run": _blurred(after).astype(np.uint64),
            "previous": tags[rows - before] * (before > 0),
            "next": tags[rows + after] * (after > 0),
        }
        return _OF_LABELS.keys(self.values | values, self.offsets)

    def for_relations(self, heads: Integers) -> FeatureKeys:
        rows, values = np.arange(len(heads)), dict(self.values)
        offset = np.where(has_head := heads > 0, heads - word_ids(self.offsets), 0)
        above, first, last = rows + offset, rows.copy(), rows.copy()
        np.minimum.at(first, above, rows)
        np.maximum.at(last, above, rows)
        for name in ("tag", "form"):
            values[f"first_{name}"] = values[name][first] * (first < rows)
            values[f"last_{name}"] = values[name][last] * (last > rows)
        for name in ("tag", "form", "feats", "first_form", "last_tag"):
            values[f"head_{name}"] = values[name][above] * has_head
        values["above_tag"] = values["head_tag"][above]
        values["side"] = (np.sign(offset) + 2).astype(np.uint64)
        values["reach"] = (offset.clip(-5, 5) + 6).astype(np.uint64)
        return _OF_RELATIONS.keys(values, self.offsets)


def _distances(is_wanted: np.ndarray, ids: Integers, rest: Integers) -> tuple[Offsets, Offsets]:
    """To the nearest wanted word before each word, and after it. 0 if its sentence has none."""
    rows = np.arange(len(ids))
    found = np.concatenate(([-len(ids)], np.flatnonzero(is_wanted), [2 * len(ids)]))
    counts = is_wanted.cumsum()
    before, after = rows - found[counts - is_wanted], found[counts + 1] - rows
    return before * (before < ids), after * (after <= rest)


def _blurred(distances: Offsets) -> Offsets:
    return np.asarray(np.minimum(distances, _FARTHEST) + (distances > 1.5 * _FARTHEST))
