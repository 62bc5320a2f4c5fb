"""A word's attributes, and their places among those that training saw."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

import polars as pl

from arcbias._core.jit import Integers
from arcbias.treebank.columns import coded

_LONGEST_SHAPE = 6


class Vocabulary(dict[str, int]):
    """Each value's place. An unseen one comes after the last."""

    @classmethod
    def of(cls, values: Iterable[str]) -> Self:
        return cls((str(each), place) for place, each in enumerate(dict.fromkeys(values)))

    @classmethod
    def of_column(cls, column: pl.Series) -> Self:
        return cls.of(composed(coded(column).values))

    def places(self, values: Iterable[str]) -> list[int]:
        place_of, unseen = self.get, len(self)
        return [place_of(each, unseen) for each in values]

    def positions(self, column: pl.Series) -> Integers:
        own = coded(column)
        return own.spread(self.places(composed(own.values)))


def composed(values: Iterable[str]) -> list[str]:
    """An accent may be part of its letter or follow it, and the word is the same."""
    return [unicodedata.normalize("NFC", each) for each in values]


def values_of(attribute: str, cells: Sequence[str]) -> Sequence[str]:
    """From the composed cells of its column: those, or a part of each, such as `suffix[3]`."""
    name, _, argument = attribute.removesuffix("]").partition("[")
    if name == "lower":
        return list(map(str.lower, cells))
    if name == "shape":
        return list(map(shape_of, cells))
    if not argument:
        return cells
    if name == "feats":
        search = re.compile(rf"(?i)(?:^|\|){argument}=([^|]*)").search
        return [found[1] if found else "_" for found in map(search, cells)]
    part = slice(int(argument)) if name == "prefix" else slice(-int(argument), None)
    return [each.lower()[part] for each in cells]


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        kind = unicodedata.category(sign := chr(code))
        is_small = kind in ("Ll", "Lo", "Lm") or kind[0] == "M"
        own = "A" if kind == "Lu" else "a" if is_small else "0" if kind[0] == "N" else sign
        return self.setdefault(code, own)


_KINDS = _Kinds()


def shape_of(form: str) -> str:
    """`Aa` for *Paris*, and `0.0` for *3.14*."""
    return _without_repeats(form.translate(_KINDS))


@lru_cache(1 << 12)
def _without_repeats(kinds: str) -> str:
    return re.sub(r"([Aa0])\1+", r"\1", kinds)[:_LONGEST_SHAPE]
