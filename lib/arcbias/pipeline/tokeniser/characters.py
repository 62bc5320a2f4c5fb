"""The characters of a text, and what the tokeniser may know of each."""

import hashlib
import re
import sys
import unicodedata
from typing import NamedTuple, Self

import numpy as np
import regex

from arcbias._core.jit import Flags, Offsets
from arcbias.learning.weights import FeatureKeys

_BASE = np.uint64(0x9E3779B97F4A7C15)
_INVERSE = np.uint64(pow(int(_BASE), -1, 1 << 64))
_ADDRESS = re.compile(r"://|www\.|@(?<=\w@)(?=\w)")
_MAY_JOIN = regex.compile(r"[^\p{GCB=Other}\p{GCB=Control}\p{GCB=LV}\p{GCB=LVT}\s]")
_LETTER, _KIND, _GROUP, _CAN_JOIN, _COLUMNS = range(5)
_FACTS = np.zeros((sys.maxunicode + 1, _COLUMNS), np.uint64)
"""For each code point that has been met."""
_SPACE, _MARK, _LETTERS = map(ord, " ML")
SOFT_HYPHEN = "\xad"


class Characters(NamedTuple):
    """Those of a text, without its spaces. A letter with its accents is one."""

    starts: Offsets
    ends: Offsets
    is_spaced: Flags
    """Whether a space comes before it, or the start of the text."""
    may_join: Flags
    """Whether it may be in one grapheme cluster with the character before it."""
    letters: FeatureKeys
    kinds: FeatureKeys
    groups: FeatureKeys

    @classmethod
    def of(cls, text: str) -> Self:
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        if not (facts := _FACTS.take(codes, 0))[:, _GROUP].all():
            for code in np.unique(codes[facts[:, _GROUP] == 0]):
                _FACTS[code] = _facts(chr(code))
            facts = _FACTS.take(codes, 0)
        is_space, is_mark = facts[:, _GROUP] == _SPACE, facts[:, _GROUP] == _MARK
        after_space = np.append(True, is_space[:-1])
        is_first = ~is_space & (after_space | ~is_mark)
        starts, is_last = (
            np.flatnonzero(is_first),
            ~is_space & np.append((is_space | is_first)[1:], True),
        )
        own, sums = (
            facts.take(starts, 0).T.copy(),
            np.append(np.uint64(0), facts[:, _LETTER].cumsum()),
        )
        ends = np.flatnonzero(is_last) + 1
        may_join = (own[_CAN_JOIN] | facts[starts - 1, _CAN_JOIN]).astype(bool)
        letters = sums[ends] - sums[starts]
        return cls(starts, ends, after_space[starts], may_join, letters, own[_KIND], own[_GROUP])

    @property
    def is_inside_word(self) -> Flags:
        """Whether it is a letter after a letter, and not a capital after a small one."""
        is_letter, is_capital = self.groups == _LETTERS, self.kinds == _CAPITAL
        goes_on = is_letter[1:] & is_letter[:-1] & (is_capital[1:] <= is_capital[:-1])
        return ~self.is_spaced & np.append(False, goes_on)

    @property
    def triples(self) -> FeatureKeys:
        """A hash of each with the character before it and, if no space parts them, the next."""
        following = np.append(self.letters[1:] * ~self.is_spaced[1:], np.uint64(0))
        return np.asarray((np.roll(self.letters, 1) * _BASE + self.letters) * _BASE + following)

    def values(self, text: str, offsets: Offsets) -> dict[str, FeatureKeys]:
        """A *chunk* lies between spaces, and a *run* is of letters, of digits, or of one sign.

        `offsets` say where each passage starts, and no value depends on another passage.
        """
        rows, (*_, is_spaced, _, letters, kinds, groups) = np.arange(len(self.starts)), self
        sums = np.append(np.uint64(0), np.cumsum(letters * np.cumprod(np.full(len(rows), _BASE))))
        inverses = np.cumprod(np.full(len(rows), _INVERSE))

        def spelling(starts: Offsets, ends: Offsets) -> FeatureKeys:
            """A rolling hash of each stretch of letters."""
            return np.asarray((sums[ends] - sums[starts]) * inverses[starts])

        def stretches(edges: Offsets) -> tuple[Offsets, Offsets]:
            sizes = np.diff(edges)
            return np.repeat(edges[:-1], sizes), np.repeat(edges[1:], sizes)

        def edges_of(is_first: Flags) -> Offsets:
            return np.append(np.flatnonzero(is_first), len(rows))

        run_start, run_end = stretches(
            edges_of(is_spaced | np.append(True, groups[1:] != groups[:-1]))
        )
        (chunk_start, chunk_end), (first, end) = stretches(edges_of(is_spaced)), stretches(offsets)
        signs = self.starts.searchsorted([match.start() for match in _ADDRESS.finditer(text)])
        run, following = spelling(run_start, run_end), np.where(rows + 1 < end, rows + 1, first)
        letter, kind = letters + is_spaced, kinds + is_spaced
        return {
            "letter": letter,
            "pair": letter * _BASE + letter[following],
            "kind": kind,
            "kinds": kind * _BASE + kind[following],
            "run so far": spelling(run_start, rows + 1),
            "rest of run": spelling(rows, run_end),
            "run's form": kind[run_start] * _BASE
            + np.minimum(run_end - run_start, 5).astype(np.uint64),
            "run before": run[np.maximum(run_start - 1, first)],
            "run after": run[np.minimum(run_end, end - 1)],
            "chunk so far": spelling(chunk_start, rows + 1),
            "rest of chunk": spelling(rows, chunk_end),
            "is address": (np.bincount(chunk_start[signs], minlength=len(rows)) > 0)[
                chunk_start
            ].astype(np.uint64),
        }


def _facts(character: str) -> tuple[int, int, int, bool]:
    """Numbers for the letter without its case, for its kind, and for the runs that it can be in.

    A letter's number is the sum of its parts', so it does not matter how its accents are stored.
    """
    if character.isspace():
        return 0, 0, _SPACE, False
    kind = unicodedata.category(character)
    plain = "0" if kind == "Nd" else unicodedata.normalize("NFD", character.lower())
    letter = sum(map(_number, plain.strip(SOFT_HYPHEN))) % (1 << 64)
    is_mark = kind[0] == "M" or kind == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff"
    group = _MARK if is_mark else ord(kind[0]) if kind[0] in "LN" else letter
    # Signs that a treebank lacks are thus treated as the others of their class are.
    own_kind = _number(kind if kind[0] in "LN" else "sign")
    return letter, own_kind, group, bool(_MAY_JOIN.match(character))


def _number(text: str) -> int:
    return int.from_bytes(hashlib.shake_128(text.encode()).digest(8))


_CAPITAL = np.uint64(_number("Lu"))
