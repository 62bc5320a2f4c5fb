"""Where tokens start. The question is put at every character but the spaces."""

import hashlib
import re
import unicodedata
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from arcbias._core.jit import Flags, Offsets
from arcbias.learning.sequence import keys_of
from arcbias.learning.weights import FeatureKeys, SparseWeights
from arcbias.pipeline.tokeniser.decisions import decide, learn

_EPOCHS = 5
_BASE = np.uint64(0x9E3779B97F4A7C15)
_INVERSE = np.uint64(pow(int(_BASE), -1, 1 << 64))
_ADDRESS = re.compile(r"://|www\.|\w@\w")
_LINK = re.compile(r"""\b(?:https?://|www\.)[!#-;=?-~]{0,2000}[\w/=#]""", re.ASCII)
"""It is one token, though a small treebank may have none to learn that from."""
_FEATURES = (
    (),
    (("letter", -1), ("letter", 0)),
    (("letter", 0),),
    (("letter", -1),),
    (("kind", -1), ("kind", 0)),
    (("pair", -2), ("letter", 0)),
    (("letter", -1), ("pair", 0)),
    (("pair", -2),),
    (("pair", 0),),
    (("pair", 0), ("letter", 2)),
    (("letter", -3), ("pair", -2)),
    (("pair", -2), ("pair", 0)),
    (("kinds", -2), ("kinds", 0)),
    (("kinds", -3), ("kinds", -1), ("kinds", 1)),
    (("kind", -1), ("letter", 0), ("kind", 1)),
    (("kind", -2), ("letter", -1), ("kind", 0)),
    (("kinds", -2), ("letter", 0), ("kinds", 1)),
    (("kinds", -3), ("letter", -1), ("kinds", 0)),
    (("run so far", -1), ("letter", 0)),
    (("letter", -1), ("rest of run", 0)),
    (("run so far", -1), ("rest of run", 0)),
    (("run so far", -1), ("kind", 0)),
    (("kind", -1), ("rest of run", 0)),
    (("run so far", -2), ("letter", -1), ("kind", 0)),
    (("kind", -1), ("letter", 0), ("rest of run", 1)),
    (("run's form", -1), ("letter", 0), ("kind", 1)),
    (("run's form", -1), ("run's form", 0)),
    (("chunk so far", -1), ("letter", 0)),
    (("letter", -1), ("rest of chunk", 0)),
    (("chunk so far", -1), ("rest of chunk", 0)),
    (("is address", 0), ("kind", -1), ("kind", 0)),
    (("is address", 0), ("letter", 0), ("kind", 1)),
    (("run before", -1), ("run so far", -1)),
    (("rest of run", 0), ("run after", 0)),
)
"""A *chunk* lies between spaces, and a *run* is of letters, of digits, or of one sign."""


class Characters(NamedTuple):
    """Those of a text, without its spaces. A letter with its accents is one."""

    starts: Offsets
    ends: Offsets
    is_spaced: Flags
    """Whether a space comes before it, or the start of the text."""
    keys: FeatureKeys

    @classmethod
    def of(cls, text: str) -> Self:
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        distinct, places = np.unique(codes, return_inverse=True)
        facts = np.array([_facts(chr(code)) for code in distinct], np.uint64)
        letters, kinds, groups = (facts[places, column] for column in range(3))
        is_space, is_mark = groups == ord(" "), groups == ord("M")
        after_space = np.append(True, is_space[:-1])
        starts = np.flatnonzero(~is_space & (after_space | ~is_mark))
        ends = starts + np.add.reduceat(~is_space, starts, dtype=np.int64)
        is_address = np.zeros(len(text), bool)
        is_address[[match.start() for match in _ADDRESS.finditer(text)]] = True
        values = _values(
            np.add.reduceat(letters, starts),
            *(each[starts] for each in (kinds, groups, after_space, is_address)),
        )
        keys = keys_of(_FEATURES, values, np.array([0, len(starts)]))
        # At a space the question is another one: whether to join, and not whether to split.
        keys += after_space[starts, np.newaxis]
        return cls(starts, ends, after_space[starts], keys)


class TokenFinder(NamedTuple):
    weights: SparseWeights
    joins: bool
    """Whether a token can hold a space, as in Vietnamese."""

    @classmethod
    def trained(cls, text: str, starts: Offsets, generator: np.random.Generator) -> Self:
        characters = Characters.of(text)
        answers = np.isin(characters.starts, starts)
        joins = bool((characters.is_spaced & ~answers).any())
        asked = ~characters.is_spaced | joins
        return cls(learn(characters.keys[asked], answers[asked], _EPOCHS, generator), joins)

    def spans(self, text: str, breaks: Offsets) -> tuple[Offsets, Offsets]:
        """Where each token starts and ends. None goes across one of the `breaks`."""
        characters = Characters.of(text)
        asked, is_first = ~characters.is_spaced | self.joins, characters.is_spaced.copy()
        is_first[asked] = decide(self.weights, characters.keys[asked])
        for link in _LINK.finditer(text):
            first, end = np.searchsorted(characters.starts, link.span())
            is_first[first : end + 1] = True
            is_first[first + 1 : end] = False
        is_first |= np.diff(np.searchsorted(breaks, characters.starts, "right"), prepend=-1) > 0
        return characters.starts[is_first], characters.ends[np.append(is_first[1:], True)]


@cache
def _facts(character: str) -> tuple[int, int, int]:
    """Numbers for the letter without its case, for its kind, and for the runs that it can be in.

    A letter's number is the sum of its parts', so it does not matter how its accents are stored.
    """
    if character.isspace():
        return 0, 0, ord(" ")
    kind = unicodedata.category(character)
    plain = "0" if kind == "Nd" else unicodedata.normalize("NFD", character.lower())
    letter = sum(map(_number, plain)) % (1 << 64)
    is_mark = kind[0] == "M" or kind == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff"
    group = ord("M") if is_mark else ord(kind[0]) if kind[0] in "LN" else letter
    # Signs that a treebank lacks are thus treated as the others of their class are.
    return letter, _number(kind if kind[0] in "LN" else "sign"), group


def _number(text: str) -> int:
    return int.from_bytes(hashlib.shake_128(text.encode()).digest(8))


def _values(
    letters: FeatureKeys,
    kinds: FeatureKeys,
    groups: FeatureKeys,
    is_spaced: Flags,
    is_address: Flags,
) -> dict[str, FeatureKeys]:
    rows = np.arange(len(letters))
    sums = np.append(np.uint64(0), np.cumsum(letters * np.cumprod(np.full(len(rows), _BASE))))
    inverses = np.cumprod(np.full(len(rows), _INVERSE))

    def spelling(starts: Offsets, ends: Offsets) -> FeatureKeys:
        """A rolling hash of each stretch of letters."""
        return np.asarray((sums[ends] - sums[starts]) * inverses[starts])

    def stretches(is_first: Flags) -> tuple[Offsets, Offsets]:
        edges, numbers = np.append(np.flatnonzero(is_first), len(rows)), np.cumsum(is_first)
        return edges[numbers - 1], edges[numbers]

    run_start, run_end = stretches(is_spaced | np.append(True, groups[1:] != groups[:-1]))
    chunk_start, chunk_end = stretches(is_spaced)
    run, addresses = spelling(run_start, run_end), np.append(0, np.cumsum(is_address))
    letter, kind = letters + is_spaced, kinds + is_spaced
    return {
        "letter": letter,
        "pair": letter * _BASE + np.roll(letter, -1),
        "kind": kind,
        "kinds": kind * _BASE + np.roll(kind, -1),
        "run so far": spelling(run_start, rows + 1),
        "rest of run": spelling(rows, run_end),
        "run's form": kind[run_start] * _BASE
        + np.minimum(run_end - run_start, 5).astype(np.uint64),
        "run before": run.take(run_start - 1, mode="clip"),
        "run after": run.take(run_end, mode="clip"),
        "chunk so far": spelling(chunk_start, rows + 1),
        "rest of chunk": spelling(rows, chunk_end),
        "is address": (addresses[chunk_end] > addresses[chunk_start]).astype(np.uint64),
    }
