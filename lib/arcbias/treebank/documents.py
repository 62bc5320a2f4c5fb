"""Texts that are to be split into words, and which of their characters count as spaces."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import regex

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Flags, Offsets

LONGEST_TEXT = 20_000_000
"""In characters."""
# A pattern that starts with a class of characters is searched for several times as fast.
LINE_BREAK = r"[\n\r](?:(?<=\r)\n)?+"
PARAGRAPH_BREAK = re.compile(rf"[\n\r\u2029](?:(?<=\u2029)|(?:(?<=\r)\n)?+[^\S\r\n]*{LINE_BREAK})")
Texts = str | Iterable[str] | Mapping[Any, str]

_TOO_LONG = f"the text has over {LONGEST_TEXT:,} characters, which is the limit; cut it into parts"
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_ALWAYS_SPACES = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{DI}]")
_NEEDED = regex.compile(
    # Within a word, after a letter that it shapes, or as a part of an emoji.
    r"(?<=[\p{L}\p{M}])(?:\p{DI}++(?=[\p{L}\p{M}])|[\u200c\u200d])"
    r"|(?<=\S)[\p{Variation_Selector}\U000e0020-\U000e007f]*+(?:\u200d(?=\p{ExtPict}))?"
)


class Documents(NamedTuple):
    """Several texts as one, with a line break between them, so that one pass splits them all."""

    text: str
    offsets: Offsets
    """Where each starts, and where one more would."""
    names: list[Any] | None = None
    """A text that came alone has none."""

    @classmethod
    def of(cls, given: Texts) -> Self:
        if isinstance(given, bytes) or not isinstance(given, Iterable):
            raise ArcbiasError(f"expected a text, and not a {type(given).__name__}")
        texts = [given] if isinstance(given, str) else given
        named = dict(texts.items() if isinstance(texts, Mapping) else enumerate(texts))
        for name, text in named.items():
            place = "" if isinstance(given, str) else f"document {name}: "
            if not isinstance(text, str):
                raise ArcbiasError(f"{place}expected a text, and not a {type(text).__name__}")
            if match := _NO_TEXT.search(text):
                raise ArcbiasError(
                    f"{place}this is no text: character {match.start():,} is {match[0]!a}"
                )
        offsets = np.cumsum([0, *(len(text) + 1 for text in named.values())])
        if offsets[-1] - len(named) > LONGEST_TEXT:
            raise ArcbiasError(_TOO_LONG)
        text = "\n".join(named.values())
        if not _VISIBLE.search(text):
            raise ArcbiasError("no sentences: the text is empty")
        return cls(text, offsets, None if isinstance(given, str) else list(named))


class Tokens(NamedTuple):
    """Those of some documents."""

    starts: Offsets
    ends: Offsets
    is_last: Flags
    """In its sentence."""
    words: Mapping[int, list[str]]
    """Those of each token that has several."""


def visible(text: str) -> str:
    """With a space for each character that cannot be seen, unless it belongs to its neighbour."""

    def spaces(run: regex.Match[str]) -> str:
        needed = _NEEDED.match(run.string, run.start())
        return (needed[0] if needed else "").ljust(len(run[0]))

    text = _ALWAYS_SPACES.sub(" ", text)
    return text if text.isascii() else _INVISIBLE.sub(spaces, text)
