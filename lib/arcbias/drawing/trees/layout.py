"""Where the words and arcs of panels go on a page, in pixels.

A sentence that is too wide goes on in further lines. An arc whose head is on another line is not
drawn across: it comes straight down, as the root's does, and its label names the head.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from arcbias.drawing.trees.panels import FROM_ELSEWHERE, FROM_ROOT, Panel, Token, Word

FORM_SIZE, SMALL_SIZE = 15, 11
"""Of the letters of forms, and of those of labels and notes."""
GAP, BESIDE_A_LABEL = 10, 28


class Arc(NamedTuple):
    """The arc to a word, at its height above the line."""

    word: Word
    head: Word | None
    """None if it comes straight down."""
    label: str
    level: int


class Line(NamedTuple):
    """The part of one panel that lies on one line."""

    title: str
    words: Sequence[Word]
    arcs: Sequence[Arc]
    tokens: Sequence[Token]
    centres: dict[int, float]
    """Of each column, from the start of the line."""

    @property
    def levels(self) -> int:
        return max((arc.level for arc in self.arcs), default=0)


def text_width(text: str, size: float) -> float:
    """A generous guess, since the reader's font is not known."""
    return size * (0.6 * cell_len(text) + 0.15 * sum(each.isupper() for each in text))


def note_of(word: Word) -> str:
    return f"{word.id} {word.note}".strip()


def lines_of(panels: Sequence[Panel], width: float) -> Iterator[list[Line]]:
    """For each line, that part of each panel. The panels' columns stand one above the other."""
    for centres in _wrapped(panels, width):
        yield [_line(panel, centres) for panel in panels]


def _wrapped(panels: Sequence[Panel], width: float) -> Iterator[dict[int, float]]:
    widths: dict[int, float] = {}
    needs: dict[int, list[tuple[int, float]]] = {}
    """For a column, each earlier one that it has to keep a distance from."""
    inside_tokens: set[int] = set()
    for panel in panels:
        for word in panel.words:
            own = text_width(word.form, FORM_SIZE), text_width(note_of(word), SMALL_SIZE)
            widths[word.column] = max(widths.get(word.column, 0), *own)
            if word.head is not None and word.head >= 0:
                first, last = sorted((word.head, word.column))
                room = text_width(word.label, SMALL_SIZE) + BESIDE_A_LABEL
                needs.setdefault(last, []).append((first, room))
        for token in panel.tokens:
            inside_tokens.update(range(token.first + 1, token.last + 1))

    columns, start = sorted(widths), 0
    while start < len(columns):
        centres: dict[int, float] = {}
        edge = 0.0
        for column in columns[start:]:
            apart = (
                centres[other] + room for other, room in needs.get(column, ()) if other in centres
            )
            centre = max([edge + widths[column] / 2, *apart])
            if centres and centre + widths[column] / 2 > width:
                # A multiword token stays whole, unless it fills the line.
                end = max(
                    each
                    for each in (*centres, column)
                    if each not in inside_tokens or each == columns[start]
                )
                centres = {each: x for each, x in centres.items() if each < end} or centres
                break
            centres[column], edge = centre, centre + widths[column] / 2 + GAP
        start += len(centres)
        yield centres


def _line(panel: Panel, centres: dict[int, float]) -> Line:
    by_column = {word.column: word for word in panel.words}
    words = [word for word in panel.words if word.column in centres]
    spans: list[tuple[float, float, float, Arc]] = []
    for word in words:
        x, label = centres[word.column], word.label
        if word.head in centres:
            left, right = sorted((x, centres[word.head]))
            spans.append((right - left, left, right, Arc(word, by_column[word.head], label, 0)))
        elif word.head is not None:
            if word.head == FROM_ELSEWHERE:
                label += " from another sentence"
            elif word.head != FROM_ROOT:
                label += f" from {by_column[word.head].id}"
            half = text_width(label, SMALL_SIZE) / 2 + 2
            spans.append((float("inf"), x - half, x + half, Arc(word, None, label.strip(), 0)))

    # Short arcs go lowest, and each lies just above all that it overlaps.
    placed: list[tuple[float, float, Arc]] = []
    for _, left, right, arc in sorted(spans, key=lambda span: span[0]):
        below = (each.level for start, end, each in placed if start < right and left < end)
        placed.append((left, right, arc._replace(level=1 + max(below, default=0))))
    tokens = [
        token._replace(last=min(token.last, words[-1].column))
        for token in panel.tokens
        if token.first in centres
    ]
    return Line(panel.title, words, [arc for *_, arc in placed], tokens, centres)
