"""The characters of a text, and what the tokeniser may know of each."""

import hashlib
import re
import sys
import unicodedata
from typing import NamedTuple, Self

import numpy as np
import regex

from arcbias._core.jit import Flags, Offsets, kernel
from arcbias.learning.weights import FeatureKeys

_BASE = np.uint64(0x9E3779B97F4A7C15)
_ONE, _LONGEST_RUN = np.uint64(1), 5
ATTRIBUTES = (
    *("letter", "kind", "pair", "kinds", "run's form", "run before", "run after"),
    *("run so far", "rest of run", "chunk so far", "rest of chunk", "is address"),
)
"""A *chunk* lies between spaces, and a *run* is of letters, of digits, or of one sign."""
_OWN_LETTER, _OWN_KIND, _PAIR, _KINDS, _RUN_FORM, _RUN_BEFORE, _RUN_AFTER = range(7)
_RUN_SO_FAR, _REST_OF_RUN, _CHUNK_SO_FAR, _REST_OF_CHUNK, _IS_ADDRESS = range(7, 12)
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
            is_first.nonzero()[0],
            ~is_space & np.append((is_space | is_first)[1:], True),
        )
        own, sums = (
            facts.take(starts, 0).T.copy(),
            np.append(np.uint64(0), facts[:, _LETTER].cumsum()),
        )
        ends = is_last.nonzero()[0] + 1
        may_join = (own[_CAN_JOIN] | facts[starts - 1, _CAN_JOIN]).astype(bool)
        letters = sums[ends] - sums[starts]
        return cls(starts, ends, after_space[starts], may_join, letters, own[_KIND], own[_GROUP])

    @property
    def is_inside_word(self) -> Flags:
        """Whether it is a letter after a letter."""
        is_letter = self.groups == _LETTERS
        return np.concatenate(([False], is_letter[1:] & is_letter[:-1] & ~self.is_spaced[1:]))

    @property
    def triples(self) -> FeatureKeys:
        """A hash of each with the character before it and, if no space parts them, the next."""
        triples = self.letters.copy()
        triples[1:] += self.letters[:-1] * _BASE
        triples *= _BASE
        triples[:-1] += self.letters[1:] * ~self.is_spaced[1:]
        return triples

    def values(self, text: str, offsets: Offsets) -> FeatureKeys:
        """A row for each of ATTRIBUTES. None depends on another passage, which `offsets` part."""
        signs = self.starts.searchsorted([match.start() for match in _ADDRESS.finditer(text)])
        values = np.zeros((len(ATTRIBUTES), len(self.starts)), np.uint64)
        values[_IS_ADDRESS, signs] = 1
        _fill(values, self.letters, self.kinds, self.groups, self.is_spaced, offsets)
        return values


@kernel
def _fill(
    values: FeatureKeys,
    letters: FeatureKeys,
    kinds: FeatureKeys,
    groups: FeatureKeys,
    is_spaced: Flags,
    offsets: Offsets,
) -> None:
    """A stretch of letters has a rolling hash."""
    for passage in range(len(offsets) - 1):
        first, last = offsets[passage], offsets[passage + 1] - 1
        run = chunk = first
        run_power = chunk_power = _ONE
        for row in range(first, last + 1):
            values[_OWN_LETTER, row] = letters[row] + np.uint64(is_spaced[row])
            values[_OWN_KIND, row] = kinds[row] + np.uint64(is_spaced[row])
            if is_spaced[row] or row == first:
                chunk, chunk_power = row, _ONE
            if row == chunk or groups[row] != groups[row - 1]:
                run, run_power = row, _ONE
            values[_RUN_SO_FAR, row] = letters[row] * run_power
            values[_CHUNK_SO_FAR, row] = letters[row] * chunk_power
            if row > run:
                values[_RUN_SO_FAR, row] += values[_RUN_SO_FAR, row - 1]
            if row > chunk:
                values[_CHUNK_SO_FAR, row] += values[_CHUNK_SO_FAR, row - 1]
                values[_IS_ADDRESS, row] |= values[_IS_ADDRESS, row - 1]
            # Until the way back, this row holds where the run starts.
            values[_RUN_FORM, row] = run
            run_power, chunk_power = run_power * _BASE, chunk_power * _BASE
        run_end = last
        for row in range(last, first - 1, -1):
            run, after = np.int64(values[_RUN_FORM, row]), row + 1 if row < last else first
            values[_PAIR, row] = values[_OWN_LETTER, row] * _BASE + values[_OWN_LETTER, after]
            values[_KINDS, row] = values[_OWN_KIND, row] * _BASE + values[_OWN_KIND, after]
            values[_REST_OF_RUN, row] = values[_REST_OF_CHUNK, row] = letters[row]
            if row < last and not is_spaced[after]:
                values[_REST_OF_CHUNK, row] += values[_REST_OF_CHUNK, after] * _BASE
                values[_IS_ADDRESS, row] = values[_IS_ADDRESS, after]
            if row < last and not is_spaced[after] and groups[after] == groups[row]:
                values[_REST_OF_RUN, row] += values[_REST_OF_RUN, after] * _BASE
            else:
                run_end = row
            # At a passage's edge, a run stands for its missing neighbour.
            whole, size = values[_RUN_SO_FAR, run_end], min(run_end + 1 - run, _LONGEST_RUN)
            values[_RUN_BEFORE, row] = values[_RUN_SO_FAR, run - 1] if run > first else whole
            values[_RUN_AFTER, row] = values[_REST_OF_RUN, run_end + 1] if run_end < last else whole
            values[_RUN_FORM, row] = values[_OWN_KIND, run] * _BASE + np.uint64(size)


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
