"""Text, and a page's tables and figures, as LaTeX for a paper in two columns."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from math import ceil
from typing import Any

COLUMN_WIDTH, PAGE_WIDTH = 219, 455
"""In points: 7.7 cm and 16 cm, as in the style of the ACL."""
SPECIAL = {
    **{each: f"\\{each}" for each in "#$%&_{}"},
    **{each: rf"\texttt{{\symbol{{{ord(each)}}}}}" for each in '"`'},
    "|": r"\textbar{}",
    "\\": r"\textbackslash{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    # TeX would join two of these into a dash or a quotation mark.
    **{each: rf"{each}\kern0pt{{}}" for each in "-',"},
}
_SYMBOLS = {
    "δ": r"\delta",
    "Δ": r"\Delta",
    "−": "-",
    "²": "^2",
    "†": r"\dagger",
    "±": r"\pm",
    "·": r"\cdot",
    "→": r"\to",
}
_IN_PROSE = {
    **{each: rf"\ensuremath{{{name}}}" for each, name in _SYMBOLS.items()},
    # After the end of a table's row, these would be read as its options.
    **{each: f"{{{each}}}" for each in "[*"},
}
_BOLD = "\x01"
"""It marks a cell while the table is laid out. A cell's own text has no control characters."""
_LETTER, _BETWEEN_COLUMNS = 4.9, 8
_MOST_SHRUNK, _MOST_LINES = 0.8, 40
_LONGEST_CELL, _LONGEST_UNBROKEN = 40, 14


def as_latex(text: str) -> str:
    """Text that LaTeX prints as it is."""
    return text.translate(str.maketrans(SPECIAL))


def prose(text: str) -> str:
    """The same with real minus signs and symbols, and with places to break a long name."""
    text = re.sub(r"(?<![\w)-])-(?=[0-9])", "−", " ".join(text.split()))
    breakable = re.sub(rf"\S{{{_LONGEST_UNBROKEN}}}(?=\S{{4}})", "\\g<0>\n", text)
    plain = re.sub(r"([-',])\\kern0pt\{\}(?!\1)", r"\1", as_latex(breakable))
    return plain.translate(str.maketrans(_IN_PROSE)).replace("\n", r"\allowbreak{}")


def figure_float(name: str, file: str, is_wide: bool, caption: str) -> str:
    size = r"width=\linewidth, height=0.75\textheight, keepaspectratio"
    return _float("figure", is_wide, rf"\includegraphics[{size}]{{{file}}}", caption, f"fig:{name}")


def table_floats(name: str, table: Mapping[str, Any], caption: str) -> str:
    """A stored Table. One that no page could hold is cut into several."""
    columns, bold = table["columns"], table.get("bold", {})
    rows = [
        [
            _BOLD * (name in bold and bold[name][line]) + cell
            for name, cell in zip(columns, row, strict=True)
        ]
        for line, row in enumerate(table["rows"])
    ]
    lengths = [
        max(len(cell) for cell in (*heading.split(), *(row[place] for row in rows), ""))
        for place, heading in enumerate(columns)
    ]
    floats: list[str] = []
    for places in _side_by_side(lengths, table["numeric"]):
        width = _width([lengths[place] for place in places])
        for some in _on_pages([[row[place] for place in places] for row in rows]):
            body = _tabular(
                [_heading(columns[place], lengths[place]) for place in places],
                [_alignment(lengths[place], table["numeric"][place]) for place in places],
                some,
            )
            label = f"tab:{name}" + (f"-{len(floats) + 1}" if floats else "")
            text = f"{table['title']}, continued." if floats else caption
            floats.append(_float("table", width * 0.95 > COLUMN_WIDTH, body, text, label))
    return "\n".join(floats)


def _float(kind: str, is_wide: bool, body: str, caption: str, label: str) -> str:
    environment = f"{kind}*" if is_wide else kind
    lines = (
        rf"\begin{{{environment}}}[tp]",
        r"\centering\setlength{\emergencystretch}{6em}",
        body,
        rf"\caption{{{prose(caption)}}}",
        rf"\label{{{label}}}",
        rf"\end{{{environment}}}",
    )
    return "\n".join(lines) + "\n"


def _width(lengths: Sequence[int]) -> float:
    return sum(min(each, _LONGEST_CELL) * _LETTER + _BETWEEN_COLUMNS for each in lengths)


def _side_by_side(lengths: Sequence[int], numeric: Sequence[bool]) -> Iterator[list[int]]:
    """As many columns as fit the page. Those that label the rows come again in each part."""
    labels = [0, 1] if len(lengths) > 2 and not numeric[1] and lengths[1] < 20 else [0]
    part = list(labels)
    for place in range(len(labels), len(lengths)):
        is_full = _width([lengths[each] for each in (*part, place)]) * _MOST_SHRUNK > PAGE_WIDTH
        if is_full and part != labels:
            yield part
            part = list(labels)
        part.append(place)
    yield part


def _on_pages(rows: Sequence[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    page: list[Sequence[str]] = []
    lines = 0
    for row in (piece for whole in rows for piece in _in_pieces(whole)):
        own = max(1 if len(cell) <= _LONGEST_CELL else ceil(len(cell) / 30) for cell in row)
        if page and lines + own > _MOST_LINES:
            yield page
            page, lines = [], 0
        page.append(row)
        lines += own
    yield page


def _in_pieces(row: Sequence[str]) -> Iterator[Sequence[str]]:
    """A row cannot go on to another page, so one with a very long cell becomes several."""
    pieces = (textwrap.wrap(cell, 10 * _LONGEST_CELL) or [""] for cell in row)
    return zip_longest(*pieces, fillvalue="")


def _alignment(length: int, is_numeric: bool) -> str:
    if length > _LONGEST_CELL:
        return f"p{{{_LONGEST_CELL * _LETTER:.0f}pt}}"
    return "r" if is_numeric else "l"


def _heading(text: str, length: int) -> str:
    """One that is longer than its column's cells goes on several lines."""
    lines = textwrap.wrap(text, max(length, 1), break_long_words=False, break_on_hyphens=False)
    if len(lines) < 2 or length > _LONGEST_CELL:
        return prose(text)
    return r"\shortstack{" + r"\\".join(map(prose, lines)) + "}"


def _cell(text: str) -> str:
    if text.startswith(_BOLD):
        return rf"\textbf{{{prose(text[1:])}}}"
    return "--" if text == "-" else prose(text)


def _tabular(
    headings: Sequence[str], alignments: Sequence[str], rows: Sequence[Sequence[str]]
) -> str:
    def line(cells: Iterable[str]) -> str:
        ragged = (
            rf"\raggedright {cell}" if alignment[0] == "p" else cell
            for cell, alignment in zip(cells, alignments, strict=True)
        )
        return " & ".join(ragged) + r" \tabularnewline"

    return "\n".join(
        (
            r"\begingroup\small\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(alignments)}}}",
            r"\toprule",
            line(headings),
            r"\midrule",
            *(line(map(_cell, row)) for row in rows),
            r"\bottomrule",
            r"\end{tabular}}\endgroup",
        )
    )
