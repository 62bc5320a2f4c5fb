"""The root, and the words that a parser leaves on it."""

from typing import Self

import polars as pl
from pydantic import Field

from arcbias._core.settings import Settings
from arcbias.systems.features import COLUMNS
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.surface import SENTENCE
from arcbias.treebank.trees import measure_shape

ROOT_ONLY_LABELS = ("root", "ROOT")
_SLIPS = 0.01
"""A share of the trees that may be annotation errors, and so says nothing of the scheme."""
DUMMY = "<root>"
_ends_sentence = pl.col("id").shift(-1, fill_value=1) == 1


class Roots(Settings):
    """What the roots of the training trees were like."""

    labels: list[str] = Field(min_length=1)
    """Those of each sentence's main root, the commonest first."""
    reserved: list[str]
    """Those that no word with a head may have."""
    are_single: bool

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        on_root = words["head"] == 0
        main = words["deprel"].filter(_main_roots(words) == words["id"])
        counts = main.value_counts(name="n").sort("n", "deprel", descending=[True, False])
        usual = (pl.col("n") > _SLIPS * len(main)) | (pl.int_range(pl.len()) == 0)
        labels = counts.filter(usual)["deprel"].to_list()
        reserved = {*labels} - {*words["deprel"].filter(~on_root).unique()} - {"_"}
        forests = words.select(SENTENCE).to_series().filter(on_root).rle().struct.field("len") > 1
        return cls(
            labels=labels,
            reserved=sorted({*reserved, *ROOT_ONLY_LABELS}),
            are_single=bool(forests.sum() <= _SLIPS * len(main)),
        )


def with_dummy_root(words: pl.DataFrame, label: str | None = None) -> pl.DataFrame:
    """End each sentence with a word that stands for the root.

    With a `label` for that word, the sentences have trees, and it heads their roots.
    """
    blanks = {name: pl.lit(DUMMY) for name in COLUMNS if name in words}
    dummies = words.with_row_index().filter(_ends_sentence).with_columns(pl.col("id") + 1, **blanks)
    if label is not None:
        position = pl.when(_ends_sentence).then(pl.col("id") + 1).backward_fill()
        dummies = dummies.with_columns(head=0, deprel=pl.lit(label))
        words = words.with_columns(head=pl.when(head=0).then(position).otherwise("head"))
    return pl.concat([words.with_row_index(), dummies]).sort("index", "id").drop("index")


def without_dummy_root(predictions: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The `head` and `deprel` of the real ones among words that `ids` numbers."""
    dummy = pl.when(_ends_sentence).then("id").backward_fill()
    return (
        predictions.with_columns(id=ids)
        .with_columns(head=pl.when(head=dummy).then(0).otherwise("head"))
        .filter(~_ends_sentence)
        .drop("id")
    )


def with_single_roots(parsed: pl.DataFrame, roots: Roots) -> pl.DataFrame:
    """Change `head` and `deprel` so that each sentence has one root, as UD requires.

    The main root stays, labelled as a root. The others become its dependents, as `punct` or `dep`.
    """
    root, label = pl.lit(_main_roots(parsed)), pl.col("deprel")
    on_root, stays = pl.col("head") == 0, pl.col("id") == root
    other = pl.when(_is_punctuation(parsed)).then(pl.lit("punct")).otherwise(pl.lit("dep"))
    return parsed.with_columns(
        head=pl.when(on_root & ~stays).then(root).otherwise("head"),
        deprel=pl.when(stays & label.is_in(roots.labels))
        .then(label)
        .when(stays | pl.lit(roots.labels == ["_"]))
        .then(pl.lit(roots.labels[0]))
        .when(on_root | label.is_in(roots.reserved))
        .then(other)
        .otherwise(label),
    )


def _main_roots(words: pl.DataFrame) -> pl.Series:
    """For each word, the root of its sentence that has the most descendants.

    In a tie, a word goes before punctuation.
    """
    heads = words["head"].to_numpy(writable=True)
    size = pl.lit(pl.Series(measure_shape(heads, sentence_offsets(words)).subtree_size))
    claims = words.select(
        sentence=SENTENCE, claim=pl.when(head=0).then(2 * size + ~_is_punctuation(words))
    )
    return claims.select(pl.col("claim").arg_max().over("sentence").cast(pl.Int32) + 1).to_series()


def _is_punctuation(words: pl.DataFrame) -> pl.Expr:
    return pl.col("upos") == "PUNCT" if "upos" in words else pl.lit(False)
