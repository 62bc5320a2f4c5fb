"""Choose each word's XPOS among those that its UPOS and FEATS were seen with."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Offsets
from arcbias.learning.keys import Features, hashed
from arcbias.learning.ranking import Ranker
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Attributes
from arcbias.learning.weights import FeatureKeys
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded, coded_rows, texts

_MOST_CANDIDATES = 40
_OF_A_FORM = ("lower", "shape", "suffix[2]", "suffix[3]", "prefix[2]")
_FEATURES = Features.of(
    (),
    *(((name, 0),) for name in ("tags", *_OF_A_FORM)),
    *(((name, place),) for name in ("lower", "tags") for place in (-1, 1)),
    *((("lower", 0), ("upos", place)) for place in (-1, 1)),
    (("lower", 0), ("tags", 0)),
    (("upos", -1), ("upos", 1)),
    (("lower", 0), ("deprel", 0)),
    (("deprel", 0),),
)


class XposTagger(NamedTuple):
    names: list[str]
    candidates: dict[str, list[int]]
    """By a UPOS with its FEATS, by a UPOS alone, and by "" for the rest; the commonest first."""
    ranker: Ranker

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        tags, candidates = coded(words["xpos"]), dict[str, list[int]]()
        for key in (pl.format("{}\t{}", "upos", "feats"), pl.col("upos"), pl.lit("")):
            pairs = words.select(key=key, tag=pl.Series(tags.codes)).group_by("key", "tag").len()
            for own, tag, _ in pairs.sort("len", "key", "tag", descending=True).iter_rows():
                candidates[own] = [*candidates.get(own, ()), tag][:_MOST_CANDIDATES]
        _, asked, offsets, offered = _choices(words, candidates)
        is_right = offered == np.repeat(tags.codes[asked], np.diff(offsets))
        keys = _keys(words, asked, offsets, offered)
        return cls(tags.values, candidates, Ranker.trained(keys, offsets, is_right, generator))

    @classmethod
    def of(cls, stored: Stored) -> Self:
        names = list(map(str, stored["names"]))
        candidates = {key: list(map(int, own)) for key, own in stored["candidates"].items()}
        if not all(
            0 <= min(own) <= max(own) < len(names) for own in (candidates[""], *candidates.values())
        ):
            raise ValueError("a tag is out of range")
        return cls(names, candidates, Ranker.of(stored))

    def stored(self) -> Stored:
        return {"names": self.names, "candidates": self.candidates, **self.ranker.weights._asdict()}

    def column(self, words: pl.DataFrame) -> pl.Series:
        chosen, asked, offsets, offered = _choices(words, self.candidates)
        if len(asked):
            chosen[asked] = offered[
                self.ranker.choose(_keys(words, asked, offsets, offered), offsets)
            ]
        return texts("xpos", self.names, chosen)


def _choices(
    words: pl.DataFrame, candidates: dict[str, list[int]]
) -> tuple[Integers, Offsets, Offsets, Integers]:
    """Each word's commonest tag; the words that have a choice; and those choices, end to end."""
    tags, codes = coded_rows(words, "upos", "feats")
    lists = [
        candidates.get(f"{upos}\t{feats}") or candidates.get(upos) or candidates[""]
        for upos, feats in tags
    ]
    sizes, flat = (
        np.array(list(map(len, lists))),
        np.array([tag for own in lists for tag in own], np.int32),
    )
    firsts, sizes = (sizes.cumsum() - sizes)[codes], sizes[codes]
    asked = np.flatnonzero(sizes > 1)
    offsets = np.append(0, sizes[asked].cumsum())
    places = np.arange(offsets[-1]) + np.repeat(firsts[asked] - offsets[:-1], sizes[asked])
    return flat[firsts], asked, offsets, flat[places]


def _keys(words: pl.DataFrame, asked: Offsets, offsets: Offsets, offered: Integers) -> FeatureKeys:
    columns = {name: coded(words[name]) for name in ("form", "upos", "feats", "deprel")}
    forms = columns.pop("form")
    cells = Attributes(forms.values)
    values = {name: hashed(cells[name])[forms.codes] for name in _OF_A_FORM}
    values |= {name: hashed(own.values)[own.codes] for name, own in columns.items()}
    values["tags"] = values["upos"] << np.uint64(32) ^ values["feats"]
    keys = np.repeat(_FEATURES.keys(values, sentence_offsets(words), asked), np.diff(offsets), 0)
    keys *= 2 * offered.astype(np.uint64)[:, np.newaxis] + np.uint64(1)
    return keys
