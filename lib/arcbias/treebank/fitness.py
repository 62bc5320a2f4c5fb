"""Sentences that are sound, and that no parser can take all the same."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.reader import Loaded, read_files

LONGEST_SENTENCE = 2000
"""The most words that a parser takes in a sentence. Covington's moves grow with their square."""
_UNLABELLED = "the label is _, though other words have labels; label this sentence or leave it out"


def unfit_sentences(arcs: pl.DataFrame, for_training: bool = True) -> pl.DataFrame:
    """The `sentence`, `file`, `line` and `cause` of each. Data with no labels at all is fit."""
    length, is_blank = pl.col("sentence_length"), pl.col("deprel") == "_"
    words = length.cast(pl.String).str.replace(r"([0-9]{3})$", ",$1")
    too_long = pl.format(f"the sentence has {{}} words; the limit is {LONGEST_SENTENCE:,}", words)
    cause = pl.when(length > LONGEST_SENTENCE).then(too_long).otherwise(pl.lit(_UNLABELLED))
    return (
        arcs.filter((length > LONGEST_SENTENCE) | (is_blank & ~is_blank.all() & for_training))
        .unique("sentence", keep="first", maintain_order=True)
        .select("sentence", "file", "line", cause=cause)
    )


def without_unfit(loaded: Loaded, for_training: bool = True) -> Loaded:
    """They count as broken, and the other sentences are numbered again."""
    unfit = unfit_sentences(loaded.arcs, for_training)
    arcs = loaded.arcs.filter(~pl.col("sentence").is_in(unfit["sentence"].implode()))
    if arcs.is_empty():
        _, file, line, cause = unfit.row(0)
        raise TreebankError(Path(file), line, f"{cause}; every sentence is broken")
    numbers = pl.col("sentence").rle_id().cast(arcs.schema["sentence"])
    return Loaded(arcs.with_columns(numbers), pl.concat([loaded.broken, unfit.drop("sentence")]))


def read_fit(
    files: Sequence[Path], encoding: str, skip_broken: bool, trees: bool | None = True
) -> Loaded:
    """Read files for a parser, and refuse or skip the sentences that none can take.

    It gives the arc table, and a table of the sentences that were skipped.
    """
    loaded = read_files(files, encoding, skip_broken, trees)
    if skip_broken:
        return without_unfit(loaded, for_training=bool(trees))
    for _, name, line, cause in unfit_sentences(loaded.arcs, bool(trees)).iter_rows():
        raise TreebankError(next(file for file in files if file.name == name), line, cause)
    return loaded


def check_lengths(words: pl.DataFrame, longest: int = LONGEST_SENTENCE) -> None:
    """Refuse a table with no sentence, or with one that is too long."""
    if words.is_empty():
        raise ArcbiasError("there are no sentences")
    offsets = sentence_offsets(words)
    lengths = offsets[1:] - offsets[:-1]
    sentence = int(lengths.argmax())
    line = (
        f", at line {words['line'][int(offsets[sentence])]},"
        if "line" in words and words["line"].count()
        else ""
    )
    if lengths[sentence] > longest:
        raise ArcbiasError(
            f"sentence {sentence + 1}{line} has {lengths[sentence]:,} words; the limit is"
            f" {longest:,}"
        )
