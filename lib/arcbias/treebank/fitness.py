"""Sentences that are sound trees, and that no parser can take all the same."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from arcbias.errors import TreebankError
from arcbias.treebank.reader import Loaded, read_files

LONGEST_SENTENCE = 2000
"""Two of the systems take a number of moves that grows with the square of the length."""
_UNLABELLED = "the label is _, though other words have labels; label this sentence or leave it out"


def too_long(length: pl.Expr) -> pl.Expr:
    """What is wrong with a sentence of this length, or null."""
    words = length.cast(pl.String).str.replace(r"([0-9]{3})$", ",$1")
    cause = pl.format(f"the sentence has {{}} words; the limit is {LONGEST_SENTENCE:,}", words)
    return pl.when(length > LONGEST_SENTENCE).then(cause)


def unfit_sentences(arcs: pl.DataFrame) -> pl.DataFrame:
    """The `sentence`, `file`, `line` and `cause` of each. Data with no labels at all is fit."""
    is_blank = pl.col("deprel") == "_"
    return (
        arcs.filter((pl.col("sentence_length") > LONGEST_SENTENCE) | is_blank & ~is_blank.all())
        .unique("sentence", keep="first", maintain_order=True)
        .select("sentence", "file", "line", cause=too_long(pl.col("sentence_length")))
        .with_columns(pl.col("cause").fill_null(_UNLABELLED))
    )


def without_unfit(loaded: Loaded) -> Loaded:
    """They count as broken, and the other sentences are numbered again."""
    unfit = unfit_sentences(loaded.arcs)
    arcs = loaded.arcs.filter(~pl.col("sentence").is_in(unfit["sentence"].implode()))
    if arcs.is_empty():
        _, file, line, cause = unfit.row(0)
        raise TreebankError(Path(file), line, f"{cause}; every sentence is broken")
    numbers = pl.col("sentence").rle_id().cast(arcs.schema["sentence"])
    return Loaded(arcs.with_columns(numbers), pl.concat([loaded.broken, unfit.drop("sentence")]))


def read_training(files: Sequence[Path], encoding: str, skip_broken: bool) -> Loaded:
    """Trees for a parser to learn from."""
    loaded = read_files(files, encoding, skip_broken)
    if skip_broken:
        return without_unfit(loaded)
    for _, name, line, cause in unfit_sentences(loaded.arcs).iter_rows():
        raise TreebankError(next(file for file in files if file.name == name), line, cause)
    return loaded
