"""Take an arc table from a user, who may have filtered, sorted, joined or edited it.

The kernels check no bounds, so they must never see ids or heads that have not been through here.
"""

from os import PathLike

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.treebank.arcs import ARC_SCHEMA, sentence_offsets, with_tree_columns
from arcbias.treebank.lines import FIELDS
from arcbias.treebank.reader import NAMING_COLUMNS, read
from arcbias.treebank.surface import LAST_ID, SENTENCE
from arcbias.treebank.trees import cycle_starts

TreebankLike = pl.DataFrame | pl.LazyFrame | str | PathLike[str]

_TEXTS = [name for name in FIELDS if name not in ("id", "head")]
_WHOLE_SENTENCES = (
    "Filter whole sentences, as with .over('sentence'): without some of its words, a sentence's ids"
    " and heads no longer fit. To remove single words, use arcbias.drop"
)

_id, _head = pl.col("id"), pl.col("head")


def checked(table: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
    """The table with whole sentences in order, and with all derived columns computed again.

    It needs only the column `id`. Its heads are either all missing, or they make trees.
    """
    if not isinstance(table, pl.DataFrame | pl.LazyFrame):
        raise ArcbiasError(f"expected an arc table, and not a {type(table).__name__}")
    words = _with_all_columns(table.lazy().collect())
    key = pl.struct(name for name in (*NAMING_COLUMNS, "file", "sentence") if name in words)
    follows = (_id == _id.shift() + 1) & key.eq_missing(key.shift())
    is_misplaced = ~((_id == 1) | follows).fill_null(False)
    if words.select(is_misplaced.any()).item():
        words = _sorted(words, key)
    _refuse(words, is_misplaced, f"is not preceded by the word before it. {_WHOLE_SENTENCES}")
    length = pl.len().over(SENTENCE)
    _refuse(words, length < LAST_ID, f"starts a token that is cut short. {_WHOLE_SENTENCES}")
    for name in (*_TEXTS, "sent_id"):
        _refuse(
            words, pl.col(name).str.contains(r"[\t\n\r]"), f"has a tab or a line break in {name}"
        )
    if words["head"].count():
        _refuse(words, _head.is_null(), "has no head, though other words have")
        is_outside = ~_head.is_between(0, length)
        _refuse(words, is_outside, f"has a head that is not in the sentence. {_WHOLE_SENTENCES}")
        cycles = cycle_starts(words["head"].to_numpy(writable=True), sentence_offsets(words))
        _refuse(words, pl.lit(pl.Series(cycles)), "lies on a cycle of heads")
    numbers = words["sentence"]
    words = with_tree_columns(words)
    return words if numbers.has_nulls() else words.with_columns(numbers)


def _with_all_columns(words: pl.DataFrame) -> pl.DataFrame:
    if "id" not in words:
        raise ArcbiasError("not an arc table: it has no column id")
    if words.is_empty():
        raise ArcbiasError("the table has no words")
    for name in (name for name in ("id", "head") if name in words and words[name].count()):
        numbers = words[name].cast(pl.Int32, strict=False)
        if not numbers.cast(words.schema[name]).equals(words[name]):
            raise ArcbiasError(f"the column {name} should hold whole numbers")
    columns = (
        (pl.col(name) if name in words else pl.lit(None)).cast(dtype, strict=False).alias(name)
        for name, dtype in ARC_SCHEMA.items()
    )
    return words.with_columns(columns).with_columns(pl.col(_TEXTS).fill_null("_").replace("", "_"))


def _sorted(words: pl.DataFrame, key: pl.Expr) -> pl.DataFrame:
    """Sentences stay in the order of their first rows."""
    first_rows = words.select(key.alias("key")).with_row_index().select(pl.min("index").over("key"))
    return words.sort(pl.lit(first_rows.to_series()), "id")


def _refuse(words: pl.DataFrame, is_wrong: pl.Expr, fault: str) -> None:
    for word in words.filter(is_wrong).head(1).iter_rows(named=True):
        name = word["sent_id"] or word["sentence"]
        sentence = "" if name is None else f" of sentence {name}"
        raise ArcbiasError(f"word {word['id']}{sentence}, {word['form']!r}, {fault}")


def arc_table_of(source: TreebankLike, trees: bool = True) -> pl.DataFrame:
    """The arc table of a path, or a user's own once it is checked. It has heads just if `trees`."""
    if isinstance(source, str | PathLike):
        return read(source, trees=trees)
    if not trees and isinstance(source, pl.DataFrame | pl.LazyFrame):
        source = source.with_columns(head=pl.lit(None, pl.Int32))
    words = checked(source)
    if trees and words["head"].has_nulls():
        raise ArcbiasError("the table has no trees: its column head is missing or null")
    return words
