"""The helpers that programs of other people call. Each checks its table, as all public names do."""

from collections.abc import Iterator

import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.jit import Offsets
from arcbias.treebank import arcs, parsable, surface, writer
from arcbias.treebank.checked import Table, as_polars, checked, checked_with_rows, with_trees


def sentence_offsets(words: Table) -> Offsets:
    """Where each sentence starts in a table of words, whose rows must be in order."""
    table, rows = checked_with_rows(_without_trees(words))
    if not rows.is_sorted():
        raise ArcbiasError(
            "the table's words are not in order, so its sentences start nowhere;"
            " arcbias.treebank.arc_table_of puts them in order"
        )
    return arcs.sentence_offsets(table)


def with_new_trees(words: Table, heads: pl.Series, labels: pl.Series) -> pl.DataFrame:
    """The arc table of a parse. DEPS and empty nodes describe the old trees, and go with them.

    `heads` and `labels` have a value for each row, in the order of the table as you give it.
    """
    table = as_polars(words)
    if {len(heads), len(labels)} != {len(table)}:
        raise ArcbiasError(
            f"{counted(len(heads), 'head')} and {counted(len(labels), 'label')} for"
            f" {counted(len(table), 'word')}"
        )
    return with_trees(checked(table.with_columns(head=heads, deprel=labels, **arcs.NO_GRAPHS)))


def check_lengths(words: Table, longest: int = parsable.LONGEST_SENTENCE) -> None:
    """Refuse a table with no sentence, or with one that is too long."""
    parsable.check_lengths(checked(_without_trees(words)), longest)


def as_written(words: Table) -> pl.DataFrame:
    """For each row, its `token` as the text has it, the `spaces` after that, and where it lies.

    `start` and `end` count characters: in the whole text if MISC has a `TokenRange`, and else in
    the sentence. All words of a multiword token have its place, and the first has its text.
    """
    table, rows = checked_with_rows(_without_trees(words))
    return surface.as_written(table)[rows.arg_sort()]


def as_text(words: Table) -> Iterator[str]:
    """The CoNLL-U text of an arc table, in pieces."""
    return writer.as_text(checked(words))


def _without_trees(words: Table) -> pl.DataFrame:
    return as_polars(words).drop("head", strict=False)
