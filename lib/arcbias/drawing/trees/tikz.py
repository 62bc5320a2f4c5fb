"""Lines of trees as LaTeX, for the package tikz-dependency."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from arcbias.drawing.latex import SPECIAL
from arcbias.drawing.trees.layout import FORM_SIZE, SMALL_SIZE, Line, note_of, text_width
from arcbias.drawing.trees.panels import Mark, Word
from arcbias.drawing.trees.svg import NOTED, WRONG

_PREAMBLE = r"""% Put \usepackage{tikz-dependency} in the preamble, and \input this file.
% For a script other than Latin, use LuaLaTeX and a font that has it:
%   \usepackage[english, bidi=basic]{babel}  \babelfont{rm}{DejaVu Sans}"""
_POINTS_PER_PIXEL, _POINTS_PER_LEVEL = 0.55, 11
_LINES = {
    Mark.NONE: "",
    Mark.WRONG_HEAD: ", edge style={wrongarc, thick, densely dashed}",
    Mark.NOTED: ", edge style={notedarc, very thick}",
}
_LABELS = {
    Mark.NONE: "",
    Mark.WRONG_HEAD: ", label style={text=wrongarc}",
    Mark.WRONG_LABEL: r", label style={text=wrongarc, draw=wrongarc, font=\bfseries\footnotesize}",
    Mark.NOTED: ", label style={text=notedarc}",
}
_OPENING = [
    r"\begingroup\footnotesize",
    rf"\definecolor{{wrongarc}}{{HTML}}{{{WRONG[1:]}}}%",
    rf"\definecolor{{notedarc}}{{HTML}}{{{NOTED[1:]}}}%",
]
_BEGIN = r"\begin{dependency}[label style={draw=none, font=\footnotesize, inner sep=1pt}]"
_ESCAPES = SPECIAL | {"&": r"\symbol{38}"}
"""TikZ parts the cells of a row even at an & that is escaped."""
FOR_PAGES = {
    "preamble": _PREAMBLE,
    "opening": _OPENING,
    "begin": _BEGIN,
    "escapes": _ESCAPES,
    "pointsPerPixel": _POINTS_PER_PIXEL,
    "pointsPerLevel": _POINTS_PER_LEVEL,
    "styles": [
        _LINES[mark.of_the_line] + _LABELS[mark.of_the_label] for mark in map(Mark, range(8))
    ],
}
"""What a page's script needs in order to save a tree in the same way."""


def as_tikz(title: str, key: str, blocks: Sequence[Sequence[Line]], is_right_to_left: bool) -> str:
    """The title and the key become comments, since a paper has its own caption."""
    parts = [_PREAMBLE, *(f"% {line}" for line in (title, *key.splitlines()) if line)]
    parts += _OPENING
    for line in (line for block in blocks for line in block if line.words):
        parts += _dependency(line, is_right_to_left)
    return "\n".join([*parts, r"\endgroup", ""])


def _text(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def _dependency(line: Line, is_right_to_left: bool) -> Iterator[str]:
    words = list(reversed(line.words) if is_right_to_left else line.words)
    number = {word.column: place for place, word in enumerate(words, 1)}
    if line.title:
        yield rf"\noindent\textbf{{{_text(line.title)}}}\par\nopagebreak"
    yield r"\noindent" + (r"\hspace*{\fill}%" if is_right_to_left else "")
    yield _BEGIN
    yield r"  \begin{deptext}[column sep=0pt]"
    gaps = [rf" \&[{_gap(line, *pair):.0f}pt] " for pair in pairwise(words)]
    forms = (_form(word, is_right_to_left) for word in words)
    yield "    " + "".join(map(str.__add__, forms, [*gaps, r" \\"]))
    yield ("    " + r" \& ".join(rf"{{\tiny {_text(note_of(word))}}}" for word in words) + r" \\")
    yield r"  \end{deptext}"
    for word, head, label, level in line.arcs:
        style = _LINES[word.mark.of_the_line] + _LABELS[word.mark.of_the_label]
        options = f"[edge height={_POINTS_PER_LEVEL * level + (0 if head else 4)}pt{style}]"
        if head:
            hidden = "" if label else ", hide label"
            ends = f"{{{number[head.column]}}}{{{number[word.column]}}}"
            yield rf"  \depedge{options[:-1]}{hidden}]{ends}{{{_text(label)}}}"
        else:
            yield rf"  \deproot{options}{{{number[word.column]}}}{{{_text(label)}}}"
    for first, last, form in line.tokens:
        left, right = sorted((number[first], number[last]))
        yield (
            rf"  \draw (\wordref{{2}}{{{left}}}.south west)"
            rf" -- (\wordref{{2}}{{{right}}}.south east) node[midway, below] {{{_text(form)}}};"
        )
    yield r"\end{dependency}\par"


def _form(word: Word, is_right_to_left: bool) -> str:
    # Between right-to-left marks, brackets face the right way, and signs keep their side.
    text = _text(f"\u200f{word.form}\u200f" if is_right_to_left else word.form)
    return (
        rf"{{\textcolor{{wrongarc}}{{\underline{{{text}}}}}}}"
        if word.is_unaligned
        else f"{{{text}}}"
    )


def _gap(line: Line, first: Word, second: Word) -> float:
    """The room that the layout left between two words for a label."""
    widths = (
        max(text_width(word.form, FORM_SIZE), text_width(note_of(word), SMALL_SIZE))
        for word in (first, second)
    )
    distance = abs(line.centres[second.column] - line.centres[first.column])
    return _POINTS_PER_PIXEL * max(0, distance - sum(widths) / 2 - 6)
