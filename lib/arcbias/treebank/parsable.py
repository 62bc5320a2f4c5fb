"""Sentences that are sound, and that no parser can take all the same."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import Readable, path_of
from arcbias.treebank.arcs import Trees, sentence_offsets
from arcbias.treebank.comments import without_sentences
from arcbias.treebank.reader import Loaded, numbered_through, read_files, read_in_pieces
from arcbias.treebank.surface import SENTENCE, sentence_named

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
    """They count as broken. The other sentences keep their numbers."""
    unfit = unfit_sentences(loaded.arcs, for_training)
    is_unfit = loaded.arcs["sentence"].is_in(unfit["sentence"].implode())
    arcs = without_sentences(loaded.arcs, is_unfit)
    if arcs.is_empty():
        _, file, line, cause = unfit.row(0)
        raise TreebankError(file and Path(file), line, f"{cause}; every sentence is broken")
    return Loaded(arcs, pl.concat([loaded.broken, unfit.drop("sentence")]))


def renumbered(loaded: Loaded) -> Loaded:
    """A file's sentences are numbered as if the broken ones had never been in it."""
    return loaded._replace(arcs=loaded.arcs.with_columns(sentence=SENTENCE.cast(pl.Int32)))


def read_fit(
    files: Sequence[Path], encoding: str, skip_broken: bool, trees: Trees | None = True
) -> Loaded:
    """Read files for a parser, and refuse or skip the sentences that none can take.

    It gives the arc table, and a table of the sentences that were skipped.
    """
    return _fit(read_files(files, encoding, skip_broken, trees), files, skip_broken, trees)


def fit_pieces(
    file: Readable, encoding: str, skip_broken: bool, trees: Trees | None
) -> Iterator[Loaded]:
    """The same of one file, a few thousand sentences at a time."""
    pieces = read_in_pieces([file], encoding, skip_broken, trees)
    fit = (_fit(each, [path_of(file)], skip_broken, trees) for each in pieces)
    return numbered_through(fit) if skip_broken else fit


def _fit(loaded: Loaded, files: Sequence[Path], skip_broken: bool, trees: Trees | None) -> Loaded:
    if skip_broken:
        return renumbered(without_unfit(loaded, for_training=trees is True))
    for _, name, line, cause in unfit_sentences(loaded.arcs, trees is True).iter_rows():
        raise TreebankError(next(file for file in files if file.name == name), line, cause)
    return loaded


def check_lengths(words: pl.DataFrame, longest: int = LONGEST_SENTENCE) -> None:
    """Refuse a table with no sentence, or with one that is too long."""
    if words.is_empty():
        raise ArcbiasError("there are no sentences")
    offsets = sentence_offsets(words)
    lengths = offsets[1:] - offsets[:-1]
    if lengths[sentence := int(lengths.argmax())] > longest:
        raise ArcbiasError(
            f"{sentence_named(words, int(offsets[sentence]))} has {lengths[sentence]:,} words; the"
            f" limit is {longest:,}"
        )
