"""The one check of a user's arc table, which may have been filtered, sorted, joined or edited.

docs/reference/tables.md says what a table must be. The kernels check no bounds, so they must never
see ids or heads that have not been through here.
"""

from os import PathLike
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.treebank.arcs import ARC_SCHEMA, sentence_offsets, with_tree_columns
from arcbias.treebank.comments import misspelt, tokens_lacking_a_name, with_new_texts
from arcbias.treebank.layout import SPLITS
from arcbias.treebank.lines import FIELDS
from arcbias.treebank.origins import are_as_read, outdated_tokens
from arcbias.treebank.reader import NAMING_COLUMNS, read
from arcbias.treebank.surface import LAST_ID, SENTENCE, word_named
from arcbias.treebank.trees import are_trees, cycle_starts

Table = pl.DataFrame | pl.LazyFrame
TreebankLike = Table | str | PathLike[str]

_TEXTS = [name for name in FIELDS if name not in ("id", "head")]
_WHOLE_SENTENCES = (
    "Filter whole sentences, as with .over('sentence'): without some of its words, a sentence's ids"
    " and heads no longer fit. To remove single words, use arcbias.drop"
)
_CELLS = r"(?:\t[^\t\r\n]*){9,}"
_LINES = {
    "comments": (r"(?:#[^\r\n]*)?", "does not start with #"),
    "closing_comments": (r"(?:#[^\r\n]*)?", "does not start with #"),
    "multiword_token": (rf"[0-9]+-[0-9]+{_CELLS}", "is not ten cells, from a range such as 1-2"),
    "empty_nodes": (rf"[0-9]+\.[0-9]+{_CELLS}", "is not ten cells, from an id such as 1.1"),
}
"""What each line of such a column must match, and what is said of one that does not."""
_GIVEN_ROW = "row as given"
_NAMES_OF_A_SENTENCE = ("release", "treebank", "split", "file", "sentence")

_id, _head = pl.col("id"), pl.col("head")


def arc_table_of(source: TreebankLike, trees: bool = True) -> pl.DataFrame:
    """The arc table of a path, or your own table once it is checked and brought up to date.

    Its words are put in order, and its derived columns and `# text` are computed again. It keeps
    its sentence numbers and your own columns. It has heads just if `trees`.
    """
    if isinstance(source, str | PathLike):
        return read(source, trees=trees)
    if not trees:
        return checked(as_polars(source).with_columns(head=pl.lit(None, pl.Int32)))
    return with_trees(checked(source))


def checked(table: Table) -> pl.DataFrame:
    """As `arc_table_of`, for a table whose heads either make trees or are all missing."""
    words = _in_order(_with_all_columns(as_polars(table)))
    length = pl.len().over(SENTENCE)
    _refuse(words, length < LAST_ID, f"starts a token that is cut short. {_WHOLE_SENTENCES}")
    _check_texts(words)
    if words["head"].count():
        _refuse(words, _head.is_null(), "has no head, though other words have")
        is_outside = ~_head.is_between(0, length)
        _refuse(words, is_outside, f"has a head that is not in the sentence. {_WHOLE_SENTENCES}")
        cycles = cycle_starts(words["head"].to_numpy(writable=True), sentence_offsets(words))
        _refuse(words, pl.lit(pl.Series(cycles)), "lies on a cycle of heads")
    return with_tree_columns(_respelt(_numbered(words)))


def with_sound_trees(table: Table) -> pl.DataFrame:
    """For what reads only ids, heads and words' fields. A table that is in order is not rebuilt."""
    words = as_polars(table)
    numbers = ("sentence", "id", "head")
    if len(words) and all(words.schema.get(name) == pl.Int32 for name in numbers):
        texts = [name for name in (*NAMING_COLUMNS, "file", *_TEXTS) if name in words]
        is_plain = all(words.schema[name] == pl.String for name in texts)
        if is_plain and not words[numbers].null_count().sum_horizontal().item():
            names = [name for name in _NAMES_OF_A_SENTENCE if name in words]
            goes_on = (pl.col(name).eq_missing(pl.col(name).shift()) for name in names)
            ids, heads = (words[name].to_numpy(writable=True) for name in ("id", "head"))
            is_whole = words.select(((_id == 1) | pl.all_horizontal(goes_on)).all()).item()
            if is_whole and are_trees(ids, heads) and not _has_repeated_sentence(words):
                return words
    return with_trees(checked(words))


def _has_repeated_sentence(words: pl.DataFrame) -> bool:
    """A join can repeat a sentence of one word, and leave the ids in order."""
    is_repeated = (_id == _id.shift()) & (pl.col("sentence") == pl.col("sentence").shift())
    return bool(words.select(is_repeated.any()).item())


def checked_with_rows(table: Table) -> tuple[pl.DataFrame, pl.Series]:
    """The `checked` table, and the row that each of its words had in the table as it was given."""
    words = checked(as_polars(table).with_row_index(_GIVEN_ROW))
    return words.drop(_GIVEN_ROW), words[_GIVEN_ROW]


def with_trees(words: pl.DataFrame) -> pl.DataFrame:
    if words["head"].has_nulls():
        raise ArcbiasError("the table has no trees: its column head is missing or null")
    return words


def own_columns(words: pl.DataFrame) -> list[pl.Series]:
    """Those that an arc table need not have: the names of its splits, and a user's own."""
    return [column for column in words.get_columns() if column.name not in ARC_SCHEMA]


def with_own_columns(result: pl.DataFrame, words: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """A result whose rows are those `rows` of `words`, with what those have of `own_columns`."""
    own = [column.gather(rows) for column in own_columns(words) if column.name not in result]
    naming = [column for column in own if column.name in NAMING_COLUMNS]
    return pl.DataFrame([*naming, *result.get_columns()]).with_columns(own)


def is_table(given: Any) -> bool:
    """Of Polars, pandas or Arrow. The class is asked, since a lazy table would work them out."""
    return hasattr(type(given), "columns")


def as_polars(table: Any) -> pl.DataFrame:
    """From a table of Polars, pandas or Arrow."""
    if isinstance(table, Table):
        return table.lazy().collect()
    if not hasattr(table, "__arrow_c_stream__") or not is_table(table):
        raise ArcbiasError(f"expected an arc table, and not a {type(table).__name__}")
    try:
        return pl.DataFrame(table)
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise ArcbiasError(f"Polars cannot take this table: {error}") from None


def _with_all_columns(words: pl.DataFrame) -> pl.DataFrame:
    if "id" not in words:
        raise ArcbiasError("not an arc table: it has no column id")
    if words.is_empty():
        raise ArcbiasError("the table has no words")
    for name, dtype in words.schema.items():
        if name.startswith("^") and name.endswith("$"):
            raise ArcbiasError(f"Polars takes the column {name} for a pattern; rename it")
        is_odd = dtype.is_nested() or dtype.is_object() or dtype == pl.Binary
        if is_odd and name in (*NAMING_COLUMNS, *ARC_SCHEMA):
            raise ArcbiasError(
                f"the column {name} should have one value for each word, as a file has, and it"
                f" holds a {dtype.base_type()}"
            )
    for name in ("sentence", "id", "head"):
        if name in words and words[name].count():
            numbers = words[name].cast(pl.Int32, strict=False)
            if not numbers.cast(words.schema[name]).equals(words[name]):
                raise ArcbiasError(f"the column {name} should hold whole numbers")
    columns = (
        (pl.col(name) if name in words else pl.lit(None)).cast(dtype, strict=False).alias(name)
        for name, dtype in ARC_SCHEMA.items()
    )
    return words.with_columns(columns).with_columns(
        pl.col(_TEXTS).fill_null("_").replace("", "_"), pl.col(*_LINES).replace("", None)
    )


def _in_order(words: pl.DataFrame) -> pl.DataFrame:
    """Sentences keep their order, unless their rows are mixed. Then they go by their numbers."""
    names = [name for name in _NAMES_OF_A_SENTENCE if name in words]
    key = pl.struct(*names, pl.when(pl.col("sentence").is_null()).then("sent_id"))
    goes_on = key.eq_missing(key.shift())
    is_misplaced = ~((_id == 1) | ((_id == _id.shift() + 1) & goes_on)).fill_null(False)
    if words.select(is_misplaced.any()).item():
        stands_together = words.select((~goes_on).sum() == key.n_unique()).item()
        order = [key.rle_id()] if stands_together else [*map(_rank_of, names), key]
        words = words.sort(*order, "id", nulls_last=True)
        _refuse(words, goes_on & (_id == _id.shift()), "comes twice, as after a join or a concat")
        _refuse(words, is_misplaced, f"is not preceded by the word before it. {_WHOLE_SENTENCES}")
    is_repeated = goes_on & (pl.col("line") == pl.col("line").shift()) & (_id == _id.shift())
    _refuse(words, is_repeated & (_id.shift(-1) == 2), "comes twice, as after a join")
    return words


def _rank_of(name: str) -> pl.Expr:
    if name != "split":
        return pl.col(name)
    return pl.col(name).cast(pl.String).cast(pl.Enum(SPLITS), strict=False)


def _check_texts(words: pl.DataFrame) -> None:
    """Refuse what could not be written as a file that reads back the same."""
    for name in (*_TEXTS, "sent_id"):
        _refuse(
            words, pl.col(name).str.contains(r"[\t\n\r]"), f"has a tab or a line break in {name}"
        )
    for name, (line, fault) in _LINES.items():
        is_sound = pl.col(name).str.contains(rf"\A{line}(?:\n{line})*\z")
        _refuse(words, ~is_sound, f"has a line in {name} that {fault}")


def _numbered(words: pl.DataFrame) -> pl.DataFrame:
    """A sentence that has no number gets one that no other has."""
    given = pl.col("sentence")
    new = ((_id == 1) & given.is_null()).cum_sum().cast(pl.Int32) + given.max().fill_null(-1)
    return words.with_columns(given.fill_null(new)) if words["sentence"].has_nulls() else words


def _respelt(words: pl.DataFrame) -> pl.DataFrame:
    """No old spelling of an edited word is left, in its multiword token or in `# text`."""
    if not (words["comments"].count() or words["multiword_token"].count()):
        return words
    if (is_as_read := are_as_read(words)).all():
        return words
    outdated = [*outdated_tokens(words), *tokens_lacking_a_name(words, ~is_as_read)]
    words = words.with_columns(words["multiword_token"].clone().scatter(sorted({*outdated}), None))
    return with_new_texts(words, misspelt(words, ~is_as_read))


def _refuse(words: pl.DataFrame, is_wrong: pl.Expr, fault: str) -> None:
    for row in words.select(is_wrong).to_series().arg_true().head(1):
        raise ArcbiasError(f"{word_named(words, row)}, {fault}")
