"""A file to be parsed: its words, and all its lines, to be written back with changes."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias.treebank.faults import SHORTEST_PLACEHOLDER, find_faults, is_placeholder
from arcbias.treebank.fitness import too_long
from arcbias.treebank.lines import (
    DECLARATION,
    FIELDS,
    Kind,
    LineTable,
    is_token,
    is_word,
    kind,
    line_tables,
)
from arcbias.treebank.reader import refuse_if_all_broken, sound_part
from arcbias.treebank.text import read_text

_text = pl.col("text")


class Document(NamedTuple):
    parts: list[LineTable]
    words: pl.DataFrame
    """`sentence`, `line` and the ten fields, as text but for `id`."""
    broken: pl.DataFrame

    @property
    def has_trees(self) -> bool:
        words = self.words.with_columns(pl.col("head").cast(pl.String).fill_null("_"))
        is_chain = is_placeholder(pl.col("id")).all() & (pl.max("id") >= SHORTEST_PLACEHOLDER)
        return not words.select((pl.col("head") == "_").all() | is_chain).item()


def read_document(path: Path, encoding: str, skip_broken: bool) -> Document:
    """Whatever `head` and `deprel` hold is not checked."""
    tables = line_tables(read_text(path, encoding), path, required=("id",))
    return _checked(tables, path, skip_broken, parsed=False)


def read_any_document(path: Path, encoding: str, skip_broken: bool) -> Document:
    """If any word has a head, all the trees are checked."""
    document = read_document(path, encoding, skip_broken)
    if not document.has_trees:
        return document
    sound = _checked(document.parts, path, skip_broken, parsed=True)
    return sound._replace(broken=pl.concat([document.broken, sound.broken]).sort("line"))


def _checked(tables: Iterable[LineTable], path: Path, skip_broken: bool, parsed: bool) -> Document:
    checked = [sound_part(table, _faults(table, parsed), path, skip_broken) for table in tables]
    words = pl.concat(table.words for table, _ in checked).select(
        "line", *FIELDS[1:], id="position", sentence=(pl.col("position") == 1).cum_sum() - 1
    )
    broken = pl.concat(broken for _, broken in checked)
    refuse_if_all_broken(words, broken, path)
    return Document([table for table, _ in checked], words, broken)


def _faults(table: LineTable, parsed: bool) -> pl.DataFrame:
    sentences = table.words.group_by("sentence").agg(pl.first("line"), length=pl.len())
    overlong = sentences.select("line", "sentence", cause=too_long(pl.col("length"))).drop_nulls()
    return pl.concat([find_faults(table, parsed), overlong]).sort("line", maintain_order=True)


def without_graphs(document: Document) -> Document:
    """Without DEPS and empty nodes, which describe the old trees and not a parser's new ones."""
    parts = []
    for part in document.parts:
        lines = part.lines.filter(kind != Kind.EMPTY_NODE)
        if "deps" in part.columns:
            before = rf"^((?:[^\t]*\t){{{part.columns.index('deps')}}})[^\t]*"
            blanked = pl.when(is_token).then(_text.str.replace(before, "${1}_")).otherwise(_text)
            lines = lines.with_columns(blanked)
        parts.append(part._replace(lines=lines))
    return document._replace(parts=parts)


def with_fields(document: Document, fields: Mapping[str, pl.Series]) -> Iterator[str]:
    """The document's text, in pieces, with these columns on its words."""
    start = 0
    for part in document.parts:
        end = start + len(part.words)
        yield _text_of(part, {name: new[start:end].cast(pl.String) for name, new in fields.items()})
        start = end


def _text_of(part: LineTable, fields: Mapping[str, pl.Series]) -> str:
    """A Plus file that has no column for one of the fields gets it at the end."""
    added = [name for name in fields if name not in part.columns]
    word = pl.when(is_word).then(is_word.cum_sum() - 1)
    cells = []
    for index, name in enumerate((*part.columns, *added)):
        given = pl.col("cells").list.get(index, null_on_oob=True)
        new = [pl.lit(fields[name]).gather(word)] if name in fields else []
        cells.append(pl.coalesce(*new, given, pl.lit("_")))
    declaration = _text + "".join(f" {name.upper()}" for name in added)
    text = (
        pl.when(is_token)
        .then(pl.concat_str(cells, separator="\t"))
        .when(_text.str.contains(DECLARATION))
        .then(declaration)
        .otherwise(_text)
    )
    sentence = pl.col("sentence")
    ends_block = (
        pl.when(is_token)
        .then(sentence.ne_missing(sentence.shift(-1)))
        .otherwise(kind.shift(-1) == Kind.BLANK)
    )
    ending = pl.when(ends_block).then(pl.lit("\n\n")).otherwise(pl.lit("\n"))
    return str(
        part.lines.lazy()
        .with_columns(cells=_text.str.split("\t"))
        .select((text + ending).filter(kind != Kind.BLANK).str.join())
        .collect()
        .item()
    )
