"""Tables and paragraphs as plain text."""

import textwrap
from collections.abc import Mapping, Sequence

import polars as pl
from rich.cells import cell_len

from arcbias._core.printable import printable

_WIDTH = 100


def paragraph(text: str) -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def cells(table: pl.DataFrame, formats: Mapping[str, str] | None = None) -> list[tuple[str, ...]]:
    """A table's rows as text. `formats` has columns' format specifications."""
    columns = [
        ["-" if value is None else printable(format(value, style)) for value in column]
        for column in table.get_columns()
        for style in [(formats or {}).get(column.name) or _default_style(column)]
    ]
    return list(zip(*columns, strict=True))


def with_interval(rows: pl.DataFrame, style: str) -> pl.Series:
    """Three columns, a value and the ends of its interval, as one of text: `5.0 (4.1 to 5.9)`."""
    texts = [
        None
        if value is None
        else f"{value:{style}}" + ("" if low is None else f" ({low:{style}} to {high:{style}})")
        for value, low, high in rows.iter_rows()
    ]
    return pl.Series(rows.columns[0], texts, pl.String)


def text_table(
    table: pl.DataFrame,
    formats: Mapping[str, str] | None = None,
    starred: Mapping[str, Sequence[bool]] | None = None,
) -> str:
    """Numbers to the right and words to the left."""
    stars = [(starred or {}).get(name) for name in table.columns]
    rows = [tuple(map(printable, table.columns))] + [
        tuple(cell + " *" * bool(own and own[line]) for cell, own in zip(row, stars, strict=True))
        for line, row in enumerate(cells(table, formats))
    ]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, dtype: pl.DataType) -> str:
        padding = " " * (width - cell_len(cell))
        return padding + cell if dtype.is_numeric() else cell + padding

    lines = ("  " + "   ".join(map(padded, row, widths, table.dtypes)) for row in rows)
    return "\n".join(line.rstrip() for line in lines)


def _default_style(column: pl.Series) -> str:
    if column.dtype.is_float():
        return ".3e" if column.abs().is_between(0, 1e-4, closed="none").any() else ".4f"
    return "," if column.dtype.is_integer() else ""
