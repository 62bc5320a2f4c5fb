"""The columns of an arc table that hold what a file has besides its words.

With them, a table can be written back as the file that it was read from. Each is null on most
words. A line in them has CoNLL-U's ten cells in their usual order, and then any others.
"""

from collections.abc import Sequence

import polars as pl

from arcbias.treebank.lines import FIELDS, Kind, LineTable, is_word, kind

EXTRAS = {
    "comments": "the comment lines above the word, and so above its sentence if it is the first",
    "multiword_token": "the line of the token that starts with the word, such as `1-2 vámonos ...`",
    "empty_nodes": "the lines of the empty nodes after the word, and before it if it is the first",
    "closing_comments": "on a file's last word, the comments after the last sentence",
    "declared_columns": "in CoNLL-U Plus, the columns that `global.columns` names",
    "other_cells": "in CoNLL-U Plus, the word's cells that CoNLL-U does not have",
}
_text = pl.col("text")


def extra_columns(table: LineTable) -> tuple[dict[str, pl.Series | pl.Expr], str | None]:
    """The EXTRAS of a line table's words, and the comments that are left after the last."""
    others = table.lines.select(
        "kind",
        "text",
        "id",
        next_word=is_word.cum_sum(),
        # A block of comments alone keeps the blank line after it.
        ends_block=(kind.shift(-1) == Kind.BLANK).fill_null(False),
    ).filter(~is_word, kind != Kind.BLANK)
    size, next_word = len(table.words), pl.col("next_word")
    comments = others.filter(kind == Kind.COMMENT).select(
        word=next_word, text=pl.when("ends_block").then(_text + "\n").otherwise(_text)
    )
    tokens, wanted = others.filter(kind != Kind.COMMENT), [*FIELDS, *other_names(table.columns)]
    is_in_order = list(table.columns) == wanted and _have_cells(tokens["text"], len(wanted))
    tokens = tokens.select(
        "kind",
        word=next_word - ((kind == Kind.EMPTY_NODE) & ~pl.col("id").str.starts_with("0.")),
        text=_text if is_in_order else _cells(_text, table.columns, wanted),
    )
    columns: dict[str, pl.Series | pl.Expr] = dict.fromkeys(EXTRAS, pl.lit(None, pl.String))
    for name, lines in {
        "comments": comments.filter(pl.col("word") < size),
        "multiword_token": tokens.filter(kind == Kind.RANGE),
        "empty_nodes": tokens.filter(kind == Kind.EMPTY_NODE),
    }.items():
        if len(lines):
            columns[name] = _on_words(lines, size)
    if table.declaration:
        columns["declared_columns"] = pl.lit(table.declaration)
    if names := other_names(table.columns):
        cells = table.lines.filter(is_word).select(_cells(_text, table.columns, names))
        columns["other_cells"] = cells.to_series()
    return columns, "\n".join(comments.filter(word=size)["text"]) or None


def _have_cells(lines: pl.Series, width: int) -> bool:
    return bool((lines.str.count_matches("\t", literal=True) == width - 1).all())


def other_names(columns: Sequence[str]) -> list[str]:
    return [name for name in columns if name not in FIELDS]


def rearranged(lines: pl.Expr, columns: Sequence[str], wanted: Sequence[str]) -> pl.Expr:
    """Text of one line or several, whose cells are `columns`, with the `wanted` cells instead."""
    return lines.str.split("\n").list.eval(_cells(pl.element(), columns, wanted)).list.join("\n")


def _cells(line: pl.Expr, columns: Sequence[str], wanted: Sequence[str]) -> pl.Expr:
    cells = line.str.split("\t")
    chosen = (
        cells.list.get(columns.index(name), null_on_oob=True).fill_null("_")
        if name in columns
        else pl.lit("_")
        for name in wanted
    )
    return pl.concat_str(chosen, separator="\t")


def _on_words(lines: pl.DataFrame, size: int) -> pl.Series:
    # Joining inside the aggregation takes four times as long.
    grouped = lines.group_by("word", maintain_order=True).agg("text")
    texts = grouped["text"].list.join("\n")
    return texts.clear(size).scatter(grouped["word"], texts)
