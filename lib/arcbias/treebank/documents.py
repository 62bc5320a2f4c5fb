"""Texts that are to be split into words, and which of their characters count as spaces."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import regex

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Flags, Offsets

PASSAGE = 300_000
"""A document is cut into passages of about so many characters at most, which bounds the memory."""
# A pattern that starts with a class of characters is searched for several times as fast.
LINE_BREAK = r"[\n\r](?>(?<=\r)\n|)"
PARAGRAPH_BREAK = re.compile(rf"[\n\r\u2029](?:(?<=\u2029)|(?>(?<=\r)\n|)[^\S\r\n]*{LINE_BREAK})")
EMPTY = "no sentences: the text is empty"
Texts = str | Iterable[str] | Mapping[Any, str]
Cutter = Callable[[str, int], int | None]
"""From a text and a passage's start, the start of the next. None if the text has no other yet."""

_SURE_ENDS = r"\w{4}[.!?]\s|[。]", r"\s", r"(?s).(?=[^\W_])", "(?s)."
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_ALWAYS_SPACES = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff]")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{DI}]")
_LAST_VISIBLE = regex.compile(f"(?r){_VISIBLE.pattern}")
_NEEDED = regex.compile(
    # Within a word, after a letter that it shapes, or as a part of an emoji.
    r"(?<=[\p{L}\p{M}])(?:\p{DI}++(?=[\p{L}\p{M}])|[\u200c\u200d])"
    r"|(?<=\S)[\p{Variation_Selector}\U000e0020-\U000e007f]*+(?:\u200d(?=\p{ExtPict}))?"
)


class Passage(NamedTuple):
    """A stretch of a document that is split on its own. Most documents are one passage."""

    text: str
    name: Any = None
    """Its document's. A text that came alone has none."""
    start: int = 0
    line: int = 1
    starts_paragraph: bool = True
    is_last: bool = True


class Documents(NamedTuple):
    """Several passages as one text, with line breaks between, so that one pass splits them all."""

    text: str
    offsets: Offsets
    """Where each starts, and where one more would."""
    passages: Sequence[Passage]

    @classmethod
    def of(cls, passages: Sequence[Passage]) -> Self:
        offsets = np.cumsum([0, *(len(each.text) + 1 for each in passages)])
        return cls("\n".join([each.text for each in passages]), offsets, passages)


class Tokens(NamedTuple):
    """Those of some documents."""

    starts: Offsets
    ends: Offsets
    is_last: Flags
    """In its sentence."""
    words: Mapping[int, list[str]]
    """Those of each token that has several."""


def named_texts(given: Any) -> Iterable[tuple[Any, Any]]:
    """Of some `Texts`, each with its name or its place. One that came alone has neither."""
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise ArcbiasError(f"expected a text, and not a {type(given).__name__}")
    if isinstance(given, str):
        return [(None, given)]
    return given.items() if isinstance(given, Mapping) else enumerate(given)


def passages_of_texts(texts: Iterable[tuple[Any, Any]], by_line: bool) -> Iterator[Passage]:
    for name, text in texts:
        try:
            if not isinstance(text, str):
                raise ArcbiasError(f"expected a text, and not a {type(text).__name__}")
            yield from passages_of([text], name, surest_end(by_line))
        except ArcbiasError as error:
            raise ArcbiasError(f"document {name}: " * (name is not None) + str(error)) from None


def has_words(text: str) -> bool:
    return bool(_VISIBLE.search(text))


def check_text(text: str, start: int = 0) -> None:
    if match := _NO_TEXT.search(text):
        raise ArcbiasError(f"this is no text: character {start + match.start():,} is {match[0]!a}")


def passages_of(blocks: Iterable[str], name: Any, next_cut: Cutter) -> Iterator[Passage]:
    """Those of one document. Where they are cut does not depend on the blocks that it comes in."""
    held, size, enough = list[str](), 0, PASSAGE
    start, line, starts_paragraph = 0, 1, True
    for block in chain(blocks, [None]):
        if block is not None:
            check_text(block, start + size)
            held.append(block)
            size += len(block)
        if size > (PASSAGE if block is None else enough):
            text, done = "".join(held), 0
            while cut := next_cut(text, done):
                yield Passage(own := text[done:cut], name, start, line, starts_paragraph, False)
                gap = visible(own[last.end() :] if (last := _LAST_VISIBLE.search(own)) else own)
                start, line = start + len(own), line + len(re.findall(LINE_BREAK, own))
                starts_paragraph, done = bool(PARAGRAPH_BREAK.search(gap)), cut
            held, size = [text[done:]], len(text) - done
            enough = max(PASSAGE, 2 * size)
    yield Passage("".join(held), name, start, line, starts_paragraph)


Item = TypeVar("Item")


def in_batches(sized: Iterable[tuple[Item, int]], size: int) -> Iterator[list[Item]]:
    """Each batch ends with the item that brings it to that size."""
    batch, total = [], 0
    for item, own in sized:
        batch.append(item)
        if (total := total + own) >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def surest_end(by_line: bool) -> Cutter:
    """It cuts plain text at the word after the surest end of a sentence that it can find."""
    return partial(_cut, by_line)


def _cut(by_line: bool, text: str, start: int) -> int | None:
    if not (first := _VISIBLE.search(text, start)) or len(text) - first.start() <= PASSAGE:
        return None
    window = first.start() + PASSAGE // 2, first.start() + PASSAGE
    ends = (LINE_BREAK if by_line else PARAGRAPH_BREAK.pattern, *_SURE_ENDS)
    end = next(filter(None, (re.compile(each).search(text, *window) for each in ends))).end()
    return following.start() if (following := _VISIBLE.search(text, end)) else None


def visible(text: str) -> str:
    """With a space for each character that cannot be seen, unless it belongs to its neighbour."""

    def spaces(run: regex.Match[str]) -> str:
        needed = _NEEDED.match(run.string, run.start())
        return (needed[0] if needed else "").ljust(len(run[0]))

    text = _ALWAYS_SPACES.sub(" ", text)
    return text if text.isascii() else _INVISIBLE.sub(spaces, text)
