"""CSV in which text stays text when a spreadsheet opens it."""

import logging
from collections.abc import Iterator

import polars as pl

from arcbias._core.errors import counted

_FORMULA = r"(?s)^(['\s]*[=+\-@].|'*[\t\r])"
"""A lone sign or a row of dashes is no formula. Text that looks guarded is guarded again, so that
the guard can be undone."""

log = logging.getLogger(__name__)


def as_csv(table: pl.LazyFrame) -> Iterator[bytes]:
    """In pieces. Text that would be run as a formula gets an apostrophe, and the log a count."""
    table, marked = without_lists(table), 0
    names = pl.Series(table.collect_schema().names(), dtype=pl.String)
    headings = pl.select(_guarded(pl.lit(names))).to_series()
    texts = pl.selectors.string().as_expr()
    header = pl.DataFrame(schema=headings.to_list()).write_csv()
    for batch in table.collect_batches():
        cells = batch.with_columns(_guarded(texts))
        marked += sum(int((cells[each.name] != each).sum()) for each in batch.select(texts))
        yield (header + cells.write_csv(include_header=False)).encode()
        header = ""
    yield header.encode()
    if marked:
        log.info(
            "The CSV has an apostrophe before %s that a spreadsheet would run as a formula, such"
            " as -il. Parquet keeps such cells as they are",
            counted(marked, "cell"),
        )


def without_lists(table: pl.LazyFrame) -> pl.LazyFrame:
    """A list's items are joined by spaces."""
    lists = pl.selectors.list().as_expr()
    return table.with_columns(lists.cast(pl.List(pl.String)).list.join(" "))


def _guarded(text: pl.Expr) -> pl.Expr:
    guarded = text.str.replace(_FORMULA, "'${1}")
    return pl.when(text.str.contains("^-+$")).then(text).otherwise(guarded)
