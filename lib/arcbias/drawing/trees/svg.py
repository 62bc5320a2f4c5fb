"""Lines of trees as SVG. Every mark differs in its stroke too, so it reads in grey."""

from collections.abc import Iterator, Sequence
from html import escape

from arcbias.drawing.trees.layout import (
    BESIDE_A_LABEL,
    FORM_SIZE,
    GAP,
    SMALL_SIZE,
    Arc,
    Line,
    note_of,
    text_width,
)
from arcbias.drawing.trees.panels import Mark

INK, GREY, WRONG, NOTED = "#1c1c1c", "#5f5f5f", "#B84A00", "#0072B2"
_FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
_LEVEL, _MARGIN, _CORNER, _ASIDE = 19, 12, 6, 5
_STROKES = {
    Mark.NONE: (GREY, 'stroke-width="1"'),
    Mark.WRONG_HEAD: (WRONG, 'stroke-width="2" stroke-dasharray="5 3"'),
    Mark.NOTED: (NOTED, 'stroke-width="2"'),
}
FOR_SCRIPTS = {
    "sizes": {
        "form": FORM_SIZE,
        "small": SMALL_SIZE,
        "gap": GAP,
        "besideLabel": BESIDE_A_LABEL,
        "level": _LEVEL,
        "corner": _CORNER,
        "aside": _ASIDE,
    },
    "inks": {"plain": GREY, "text": INK, "wrong": WRONG, "noted": NOTED},
    "marks": {
        "head": Mark.WRONG_HEAD.value,
        "label": Mark.WRONG_LABEL.value,
        "noted": Mark.NOTED.value,
    },
}
"""What trees.js takes from here, so that a page's trees look as these do."""
_LABELS = {
    Mark.NONE: f'fill="{INK}"',
    Mark.WRONG_HEAD: f'fill="{WRONG}"',
    Mark.WRONG_LABEL: f'fill="{WRONG}" font-weight="bold" text-decoration="underline"',
    Mark.NOTED: f'fill="{NOTED}"',
}


def as_svg(title: str, key: str, blocks: Sequence[Sequence[Line]], is_right_to_left: bool) -> str:
    """`blocks` has lines that belong together. A rule parts one from the next."""
    lines = [line for block in blocks for line in block]
    edges = [edge for line in lines for edge in _edges(line)]
    left = min(0, *edges)
    headings = [(title, 13), *((each, SMALL_SIZE) for each in key.splitlines())]
    texts = [*headings, *((line.title, 12) for line in lines)]
    width = max(max(edges) - left, *(text_width(*each) for each in texts)) + 2 * _MARGIN
    canvas = _Canvas(width, _MARGIN - left, is_right_to_left)
    for text, size in headings:
        canvas.heading(text, size, f'fill="{GREY}"')
    for number, block in enumerate(blocks):
        if number and len(block) > 1:
            canvas.rule()
        for line in block:
            canvas.draw(line)
    wide, high = f"{width:.0f}", f"{canvas.y + _MARGIN:.0f}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide}" height="{high}"'
        f' viewBox="0 0 {wide} {high}" font-family="{_FONT}" role="img">\n'
        f"<title>{_text(title or 'A dependency tree')}</title>\n"
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(canvas.parts) + "\n</svg>\n"
    )


class _Canvas:
    """Draws from the top down."""

    def __init__(self, width: float, indent: float, is_right_to_left: bool) -> None:
        self.parts: list[str] = []
        self.y = float(_MARGIN)
        self._width, self._indent, self._is_right_to_left = width, indent, is_right_to_left

    def heading(self, text: str, size: int, style: str) -> None:
        if text:
            self.y += size + 4
            place = f'x="{_MARGIN}" y="{self.y - 4:.0f}" font-size="{size}"'
            self.parts.append(f"<text {place} {style}>{_text(text)}</text>")

    def rule(self) -> None:
        self.parts.append(f'<path d="M0 {self.y:.0f}H{self._width:.0f}" stroke="#dcdcdc"/>')
        self.y += 6

    def draw(self, line: Line) -> None:
        self.heading(line.title, 12, 'font-weight="bold"')
        self.y += 8 + _LEVEL * line.levels
        x = {column: self._x(centre) for column, centre in line.centres.items()}
        self.parts += [self._stroke(arc, x) for arc in line.arcs]
        self.parts += [self._label(arc, x) for arc in line.arcs if arc.label]
        direction = ' direction="rtl"' if self._is_right_to_left else ""
        for word in line.words:
            style = (
                f'fill="{WRONG}" text-decoration="underline"'
                if word.is_unaligned
                else f'fill="{INK}"'
            )
            self._centred(x[word.column], 17, word.form, FORM_SIZE, style + direction)
            self._centred(x[word.column], 32, note_of(word), SMALL_SIZE, f'fill="{GREY}"')
        for first, last, form in line.tokens:
            start, end = sorted((x[first], x[last]))
            self.parts.append(
                f'<path d="M{start - 10:.1f} {self.y + 36:.0f}v4H{end + 10:.1f}v-4" fill="none"'
                f' stroke="{GREY}"/>'
            )
            self._centred((start + end) / 2, 54, form, 13, f'fill="{INK}"{direction}')
        self.y += 66 if line.tokens else 44

    def _x(self, centre: float) -> float:
        x = centre + self._indent
        return self._width - x if self._is_right_to_left else x

    def _centred(self, x: float, down: float, text: str, size: int, style: str) -> None:
        self.parts.append(_centred(x, self.y + down, text, size, style))

    def _stroke(self, arc: Arc, x: dict[int, float]) -> str:
        colour, stroke = _STROKES[arc.word.mark.of_the_line]
        end, top, base = x[arc.word.column], self.y - _LEVEL * arc.level, self.y
        path = f"M{end:.1f} {top:.0f}"
        if arc.head:
            way = 1 if end > x[arc.head.column] else -1
            path = (
                f"M{x[arc.head.column] + way * _ASIDE:.1f} {base:.0f}V{top + _CORNER:.0f}"
                f"q0 -{_CORNER} {way * _CORNER} -{_CORNER}H{end - way * _CORNER:.1f}"
                f"q{way * _CORNER} 0 {way * _CORNER} {_CORNER}"
            )
        return (
            f'<path d="{path}V{base - 5:.0f}" fill="none" stroke="{colour}" {stroke}/>'
            f'<path d="M{end:.1f} {base:.0f}l-3 -6h6z" fill="{colour}"/>'
        )

    def _label(self, arc: Arc, x: dict[int, float]) -> str:
        middle = (x[arc.word.column] + x[(arc.head or arc.word).column]) / 2
        y, width = self.y - _LEVEL * arc.level, text_width(arc.label, SMALL_SIZE) + 4
        text = _centred(middle, y + 4, arc.label, SMALL_SIZE, _LABELS[arc.word.mark.of_the_label])
        return (
            f'<rect x="{middle - width / 2:.1f}" y="{y - 6:.0f}" width="{width:.1f}" height="13"'
            f' fill="white"/>{text}'
        )


def _edges(line: Line) -> Iterator[float]:
    """How far each text reaches, both ways."""
    texts = [
        *((word.column, word.form, FORM_SIZE) for word in line.words),
        *((word.column, note_of(word), SMALL_SIZE) for word in line.words),
        *((arc.word.column, arc.label, SMALL_SIZE) for arc in line.arcs if not arc.head),
        *((token.first, token.form, 13) for token in line.tokens),
    ]
    for column, text, size in texts:
        yield from (line.centres[column] + way * text_width(text, size) / 2 for way in (-1, 1))


def _centred(x: float, y: float, text: str, size: int, style: str) -> str:
    place = f'x="{x:.1f}" y="{y:.0f}" font-size="{size}" text-anchor="middle"'
    return f"<text {place} {style}>{_text(text)}</text>"


def _text(text: str) -> str:
    """XML has no way to write U+FFFE and U+FFFF."""
    return escape(text).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})
