"""Which words fit a rule file's patterns. Each pattern is tested on all words at once."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from arcbias._core.jit import Flags
from arcbias.applications.patterns import Pattern
from arcbias.matching.forest import VALUE, Coded, Forest

_APOSTROPHE = "\N{RIGHT SINGLE QUOTATION MARK}"
_KEY = VALUE.str.normalize().str.to_lowercase().str.replace_all(_APOSTROPHE, "'")
"""What `key_of` gives."""


def key_of(text: str) -> str:
    """Without regard to case, to how accents are stored, or to the shape of an apostrophe."""
    return normalize("NFC", text).lower().replace(_APOSTROPHE, "'")


def _after_a_sibling(forest: Forest, flags: Flags) -> Flags:
    first = np.full(len(forest), len(forest))
    np.minimum.at(first, forest.head[flags], np.flatnonzero(flags))
    return np.asarray((first[forest.head] < np.arange(len(forest))) & forest.is_word[forest.head])


def _earlier(forest: Forest, flags: Flags) -> Flags:
    before = flags.cumsum() - flags
    return np.asarray(before > before[forest.anchor])


def _later(forest: Forest, flags: Flags) -> Flags:
    so_far = flags.cumsum()
    return np.asarray(so_far[forest.starts[forest.sentence + 1] - 1] > so_far)


_REACH: dict[str, Callable[[Forest, Flags], Flags]] = {
    "when": lambda _, flags: flags,
    "unless": lambda _, flags: ~flags,
    "head": lambda forest, flags: flags[forest.head],
    "dependent": Forest.heads_one,
    "ancestor": Forest.is_below_one,
    "holds": Forest.holds_one,
    "previous": lambda _, flags: np.roll(flags, 1),
    "next": lambda _, flags: np.roll(flags, -1),
    "after_sibling": _after_a_sibling,
    "earlier": _earlier,
    "later": _later,
}
"""From the words that fit an inner pattern to those for which the key holds."""


class Fitting:
    def __init__(self, forest: Forest) -> None:
        self._forest = forest
        self._by_rule: dict[int, tuple[Sequence[Pattern], Flags]] = {}
        self._by_text: dict[tuple[str, ...], Flags] = {}

    def of(self, patterns: Sequence[Pattern]) -> Flags:
        """For each word, whether it fits one of them."""
        if id(patterns) not in self._by_rule:
            self._by_rule[id(patterns)] = patterns, self._any(patterns)[self._forest.is_word]
        return self._by_rule[id(patterns)][1]

    def with_key(self, texts: Sequence[str]) -> Flags:
        """For each word, whether its form is one of these, as the key `word` compares them."""
        return self._keys[0].where(_is_among([*map(key_of, texts)]))[self._forest.is_word]

    def _any(self, patterns: Sequence[Pattern]) -> Flags:
        """For each node. No anchor fits."""
        found = np.zeros(len(self._forest), np.bool_)
        for pattern in patterns:
            flags = self._forest.is_word.copy()
            for key in pattern.model_fields_set:
                if (given := getattr(pattern, key)) is not None and flags.any():
                    flags &= self._holds(key, given)
            found |= flags
        return found

    def _holds(self, key: str, given: Any) -> Flags:
        forest = self._forest
        if key in _REACH:
            return _REACH[key](forest, self._any(given))
        if key == "side":
            is_left = np.arange(len(forest)) < forest.head
            return np.asarray((is_left == (given == "left")) & forest.is_word[forest.head])
        if (key, *given) not in self._by_text:
            self._by_text[key, *given] = self._has_text(key, given)
        return self._by_text[key, *given]

    def _has_text(self, key: str, texts: Sequence[str]) -> Flags:
        column = self._forest.column
        if key == "word":
            is_word = _is_among([*map(key_of, texts)])
            return reduce(or_, (each.where(is_word) for each in self._keys))
        if key == "feature":
            is_feature = _is_among(texts, pl.element())
            return self._features.where(VALUE.list.eval(is_feature).list.any())
        if key == "relation":
            return column("deprel").where(_is_among([*texts, *(f"{each}:*" for each in texts)]))
        names = ("upos", "xpos") if key == "tag" else ("form",)
        return reduce(or_, (column(name).where(_is_among(texts)) for name in names))

    @cached_property
    def _keys(self) -> list[Coded]:
        return [self._forest.column(name).mapped(_KEY) for name in ("form", "lemma")]

    @cached_property
    def _features(self) -> Coded:
        """As lists."""
        feats = self._forest.column("feats")
        lists = [each and _single_features(each) for each in feats.values]
        return feats._replace(values=pl.Series(lists, dtype=pl.List(pl.String)))


def _single_features(feats: str) -> list[str]:
    """`PronType=Int,Rel` is two."""
    pairs = (feature.partition("=") for feature in feats.split("|"))
    return [f"{name}={value}" for name, _, values in pairs for value in values.split(",")]


def _is_among(texts: Sequence[str], value: pl.Expr = VALUE) -> pl.Expr:
    """In a text, `*` stands for any letters."""
    is_exact = value.is_in([text for text in texts if "*" not in text])
    wild = [".*".join(map(pl.escape_regex, text.split("*"))) for text in texts if "*" in text]
    return is_exact | value.str.contains(rf"(?s)\A(?:{'|'.join(wild)})\z") if wild else is_exact
