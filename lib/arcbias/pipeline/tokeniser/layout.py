"""What the lines of a text say of its sentences, before any model has read it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from arcbias.treebank.documents import LINE_BREAK, PARAGRAPH_BREAK, Documents

_GROUP = 40_000
"""Short passages are split together up to so many characters, whose arrays fit the CPU's cache."""
_MARKED_LINE = re.compile(
    r"(?m)^[ \t]*+(?:([-*•◦‣])|([0-9]{1,3}(?=[.)])|[a-z](?=\)))[.)]|(#{1,6}))[ \t].*\n?"
)
_LAST_SIGNS = ".:;!?"


def breaks_in(text: str, start: int, end: int, by_line: bool) -> Iterator[int]:
    """The places in a passage that no sentence goes across."""
    yield start
    pattern = re.compile(LINE_BREAK) if by_line else PARAGRAPH_BREAK
    yield from (match.end() for match in pattern.finditer(text, start, end))
    if not by_line:
        yield from _items_and_headings(text, start, end)


def _items_and_headings(text: str, start: int, end: int) -> Iterator[int]:
    """A wrapped line can start with a dash or a number too, so an item needs a second sign.

    That is a line before it that ends a sentence, or another item that it goes with.
    """
    lines, last_item = list(_MARKED_LINE.finditer(text, start, end)), None
    for line, following in pairwise([*lines, None]):
        assert line
        if line[3]:
            yield from line.span()
            continue
        above = text[
            max(start, text.rfind("\n", start, max(start, line.start() - 1))) : line.start()
        ].strip()
        if last_item and PARAGRAPH_BREAK.search(text, last_item.start(), line.start()):
            last_item = None
        if (
            not above
            or above[-1] in _LAST_SIGNS
            or above[0] == "#"
            or (last_item and (last_item.end() == line.start() or _go_together(last_item, line)))
            or (
                following
                and (line[2] or following.start() == line.end())
                and _go_together(line, following)
            )
        ):
            yield (last_item := line).start()


def _go_together(first: re.Match[str], second: re.Match[str]) -> bool:
    if first[2] and second[2]:
        base = 10 if (first[2] + second[2]).isdigit() else 36
        return int(second[2], base) == int(first[2], base) + 1
    return bool(first[1]) and first[1] == second[1]


def groups_of(documents: Documents) -> Iterator[list[int]]:
    """Where the passages start and end, in groups that are split at once."""
    group = [0]
    for end in documents.offsets[1:].clip(max=len(documents.text)).tolist():
        if end - group[0] > _GROUP and len(group) > 1:
            yield group
            group = group[-1:]
        group.append(end)
    yield group
