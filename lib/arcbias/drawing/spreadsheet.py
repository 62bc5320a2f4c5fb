"""CSV in which text stays text when a spreadsheet opens it."""

import polars as pl

_FORMULA = r"(?s)^(['\s]*[=+\-@].|'*[\t\r])"
"""A lone sign or a row of dashes is no formula. Text that looks guarded is guarded again, so that
the guard can be undone."""


def as_cells(table: pl.LazyFrame) -> pl.LazyFrame:
    """Lists become text, and text that would be run as a formula gets a leading apostrophe."""
    table = without_lists(table)
    texts = [name for name, dtype in table.collect_schema().items() if dtype == pl.String]
    names = pl.Series(table.collect_schema().names(), dtype=pl.String)
    return table.with_columns(_guarded(pl.selectors.by_name(texts).as_expr())).rename(
        dict(zip(names, pl.select(_guarded(pl.lit(names))).to_series(), strict=True))
    )


def without_lists(table: pl.LazyFrame) -> pl.LazyFrame:
    """A list's items are joined by spaces."""
    lists = pl.selectors.list().as_expr()
    return table.with_columns(lists.cast(pl.List(pl.String)).list.join(" "))


def _guarded(text: pl.Expr) -> pl.Expr:
    guarded = text.str.replace(_FORMULA, "'${1}")
    return pl.when(text.str.contains("^-+$")).then(text).otherwise(guarded)
