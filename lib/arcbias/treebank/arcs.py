"""The arc table: a row for each word, with its arc and its place in the tree."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import polars as pl

from arcbias._core.jit import Integers, Offsets
from arcbias.treebank.columns import coded, known_where, texts, with_series
from arcbias.treebank.extras import EXTRAS
from arcbias.treebank.lines import FIELDS, Kind, LineTable, kind
from arcbias.treebank.trees import Shape, measure_shape

ARC_SCHEMA = pl.Schema(
    {
        "sentence": pl.Int32(),
        "sent_id": pl.String(),
        "file": pl.String(),
        "line": pl.Int32(),
        **{name: pl.Int32() if name in ("id", "head") else pl.String() for name in FIELDS},
        "deprel_base": pl.String(),
        "head_upos": pl.String(),
        "displacement": pl.Int32(),
        "distance": pl.Int32(),
        "sentence_length": pl.Int32(),
        "displacement_no_punct": pl.Int32(),
        "length_no_punct": pl.Int32(),
        "depth": pl.Int32(),
        "subtree_size": pl.Int32(),
        "is_nonprojective": pl.Boolean(),
        **dict.fromkeys(EXTRAS, pl.String()),
    }
)
"""The columns of an arc table, and their types."""
DOCUMENT = "document"
"""The column that names each word's text, where there are several."""
NO_GRAPHS = {"deps": pl.lit("_"), "empty_nodes": pl.lit(None, pl.String)}
"""The columns of a table that has no enhanced graphs."""
SENT_ID = r"^#[ \t]*sent_id(?:[ \t]*=[ \t]*|[ \t]+)"
HEAD_CELLS = "head as given"
"""In words that are to be parsed, the cells of HEAD as text, until a model has looked at them."""
Trees = bool | Literal["given"]
"""Whether a file's trees are read. With "given" they are not, but the table gets HEAD_CELLS."""
_NEED_HEADS = (
    "head",
    "head_upos",
    "displacement",
    "distance",
    "displacement_no_punct",
    *Shape._fields,
)


def displacement(head: str = "head") -> pl.Expr:
    """The head's position minus the word's. Null where the head is the root."""
    return pl.when(pl.col(head) != 0).then(pl.col(head) - pl.col("id"))


def sentence_offsets(words: pl.DataFrame) -> Offsets:
    """Where each sentence starts in a table of words."""
    return np.concatenate((words["id"].to_numpy() == 1, [True])).nonzero()[0]


def sentence_numbers(words: pl.DataFrame) -> Integers:
    """For each word, a number for its sentence, whatever the column `sentence` holds."""
    return np.cumsum(words["id"].to_numpy() == 1, dtype=np.int32) - 1


def head_rows(words: pl.DataFrame) -> Offsets:
    """The row of each word's head. A root has its own."""
    ids, heads = words["id"].to_numpy(), words["head"].to_numpy()
    return np.arange(len(words)) + np.where(heads > 0, heads - ids, 0)


def is_delexicalised(forms: pl.Series | pl.Expr) -> Any:
    """Where a licence withholds the text, forms are `_`, and a parser has just tags to go by."""
    return 2 * (forms == "_").sum() > forms.len()


def arc_table(
    table: LineTable, extras: Mapping[str, pl.Series | pl.Expr], file: str | None, trees: Trees
) -> pl.DataFrame:
    """The arc table of a line table that has no faults. Without trees, its heads are null."""
    head = (pl.col("head") if trees is True else pl.lit(None)).cast(pl.Int32)
    words = table.words.with_columns(
        pl.col("line").cast(pl.Int32), id="position", head=head, **extras
    )
    starts = words["sentence"].filter(words["id"] == 1)
    names = sentence_ids(table.lines, starts)
    arcs = with_tree_columns(words.drop("sentence"))
    arcs = arcs.with_columns(sent_id=names.gather(arcs["sentence"]), file=pl.lit(file, pl.String))
    given = [table.words["head"].alias(HEAD_CELLS)] if trees == "given" else []
    return arcs.select(ARC_SCHEMA.names()).hstack(given)


def with_tree_columns(words: pl.DataFrame) -> pl.DataFrame:
    """All that follows from `id`, `head`, `deprel` and `upos`. Sentences keep any numbers."""
    if words["head"].has_nulls():
        blank = (pl.lit(None, ARC_SCHEMA[name]).alias(name) for name in _NEED_HEADS)
        return with_tree_columns(words.with_columns(head=pl.lit(0, pl.Int32))).with_columns(blank)
    return with_series(words, _tree_columns(words))


def _tree_columns(words: pl.DataFrame) -> list[pl.Series]:
    offsets = sentence_offsets(words)
    heads = words["head"].to_numpy(writable=True)
    lengths = np.diff(offsets).astype(np.int32)
    sentence = sentence_numbers(words)
    head_row, has_head, labels = head_rows(words), heads != 0, coded(words["deprel"])
    counts = (words["upos"] != "PUNCT").to_numpy()
    renumbered = np.cumsum(counts, dtype=np.int32)
    displaced = known_where(has_head, (words["head"] - words["id"]).alias("displacement"))
    return [
        words["sentence"] if "sentence" in words else pl.Series("sentence", sentence),
        texts(
            "deprel_base", [each and each.partition(":")[0] for each in labels.values], labels.codes
        ),
        known_where(has_head, words["upos"][head_row.astype(np.uint32)].alias("head_upos")),
        displaced,
        known_where(has_head, pl.Series("distance", np.abs(heads - words["id"].to_numpy()))),
        pl.Series("sentence_length", lengths[sentence]),
        known_where(
            has_head & counts & counts[head_row],
            pl.Series("displacement_no_punct", renumbered[head_row] - renumbered),
        ),
        pl.Series(
            "length_no_punct", np.add.reduceat(counts, offsets[:-1], dtype=np.int32)[sentence]
        ),
        *map(pl.Series, Shape._fields, measure_shape(heads, offsets)),
    ]


def with_new_trees(words: pl.DataFrame, heads: pl.Series, labels: pl.Series) -> pl.DataFrame:
    """The arc table of a parse. DEPS and empty nodes describe the old trees, and go with them."""
    trees = heads.cast(pl.Int32).alias("head"), labels.alias("deprel")
    return with_tree_columns(words.with_columns(*trees, **NO_GRAPHS))


def sentence_ids(lines: pl.DataFrame, sentences: pl.Series) -> pl.Series:
    named = (
        lines.select("sentence", "kind", "text")
        .filter(kind == Kind.COMMENT)
        .filter(pl.col("text").str.contains(SENT_ID))
        .select("sentence", sent_id=pl.col("text").str.replace(SENT_ID, "").replace("", None))
        .unique("sentence", keep="last")
    )
    return sentences.to_frame().join(named, "sentence", "left", maintain_order="left")["sent_id"]
