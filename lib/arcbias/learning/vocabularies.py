"""A word's attributes, and their places among those that training saw."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import repeat
from operator import itemgetter
from typing import Self

import numpy as np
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

    def places(self, values: Iterable[str]) -> Integers:
        return np.fromiter(map(self.get, values, repeat(len(self))), np.int32)

    def positions(self, column: pl.Series) -> Integers:
        own = coded(column)
        return self.places(composed(own.values))[own.codes]


def composed(values: Iterable[str]) -> list[str]:
    """An accent may be part of its letter or follow it, and the word is the same."""
    return list(map(partial(unicodedata.normalize, "NFC"), values))


class Attributes(dict[str, Sequence[str]]):
    """What each of a column's `cells` has for an attribute, such as `suffix[3]`, once it is asked.

    The column's own name gives the cells, composed.
    """

    def __init__(self, cells: Iterable[str]) -> None:
        self.cells = composed(cells)

    def __missing__(self, attribute: str) -> Sequence[str]:
        name, _, argument = attribute.removesuffix("]").partition("[")
        values: Iterable[str] = self.cells
        if name in ("lower", "shape"):
            values = map(str.lower if name == "lower" else _shape_of, values)
        elif name in ("prefix", "suffix"):
            part = slice(int(argument)) if name == "prefix" else slice(-int(argument), None)
            values = map(itemgetter(part), self["lower"])
        elif argument:
            search = re.compile(rf"(?i)(?:^|\|){argument}=([^|]*)").search
            values = (found[1] if found else "_" for found in map(search, values))
        return self.setdefault(attribute, list(values))


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        kind = unicodedata.category(sign := chr(code))
        is_small = kind in ("Ll", "Lo", "Lm") or kind[0] == "M"
        own = "A" if kind == "Lu" else "a" if is_small else "0" if kind[0] == "N" else sign
        return self.setdefault(code, own)


_KINDS = _Kinds()


def _shape_of(form: str) -> str:
    """`Aa` for *Paris*, and `0.0` for *3.14*."""
    if form.isalpha() and (form.islower() or (form[0].isupper() and form[1:].islower())):
        return "a" if form.islower() else "Aa"
    return _without_repeats(form.translate(_KINDS))


@lru_cache(1 << 12)
def _without_repeats(kinds: str) -> str:
    return re.sub(r"([Aa0])\1+", r"\1", kinds)[:_LONGEST_SHAPE]
