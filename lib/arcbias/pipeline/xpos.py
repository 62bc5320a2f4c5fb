"""Choose each word's XPOS among those that it was seen with or, if it is rare, its tags were."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Offsets
from arcbias.learning.keys import Features, hashed
from arcbias.learning.ranking import Ranker
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Attributes, composed
from arcbias.learning.weights import FeatureKeys
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded, coded_rows, texts

_MOST_CANDIDATES, _FEWEST_USES = 40, 2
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
    """By a common word's form, UPOS and FEATS, by the last two, by UPOS, and by "" for the rest.

    The commonest tag comes first.
    """
    ranker: Ranker

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        """It learns from common words too, as if it had to choose for them."""
        tags, of_tags = coded(words["xpos"]), pl.format("{}\t{}", "upos", "feats")
        candidates = _seen_with(words, tags.codes, of_tags, pl.col("upos"), pl.lit(""))
        _, asked, offsets, offered = _choices(words, candidates)
        is_right = offered == np.repeat(tags.codes[asked], np.diff(offsets))
        ranker = Ranker.trained(_keys(words, asked, offsets, offered), offsets, is_right, generator)
        word = pl.format("{}\t{}", pl.col("form").str.normalize(), of_tags)
        common = pl.when(pl.len().over(word) >= _FEWEST_USES).then(word)
        return cls(tags.values, candidates | _seen_with(words, tags.codes, common), ranker)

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


def _seen_with(words: pl.DataFrame, tags: Integers, *keys: pl.Expr) -> dict[str, list[int]]:
    seen: dict[str, list[int]] = {}
    for key in keys:
        uses = words.select(key=key, tag=pl.Series(tags)).drop_nulls().group_by("key", "tag").len()
        for own, tag, _ in uses.sort("len", "key", "tag", descending=True).iter_rows():
            seen[own] = [*seen.get(own, ()), tag][:_MOST_CANDIDATES]
    return seen


def _choices(
    words: pl.DataFrame, candidates: dict[str, list[int]]
) -> tuple[Integers, Offsets, Offsets, Integers]:
    """Each word's commonest tag; the words that have a choice; and those choices, end to end."""
    distinct, codes = coded_rows(words, "form", "upos", "feats")
    get = candidates.get
    lists = [
        get(whole) or get(f"{upos}\t{feats}") or get(upos) or candidates[""]
        for whole, (_, upos, feats) in zip(
            composed(map("\t".join, distinct)), distinct, strict=True
        )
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
