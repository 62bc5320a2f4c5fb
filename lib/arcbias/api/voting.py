"""Make one parse of several."""

from collections.abc import Sequence
from math import isfinite
from numbers import Real
from os import PathLike

import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias.parsers.voting import elected
from arcbias.pipeline.confidence import without_confidence
from arcbias.treebank.arcs import sentence_offsets, with_new_trees
from arcbias.treebank.checked import TreebankLike, arc_table_of
from arcbias.treebank.surface import sentence_named


def vote(*parses: TreebankLike, weights: Sequence[float] | None = None) -> pl.DataFrame:
    """Combine several parses of the same words, each a file or an arc table, into a better one.

    Each parse gives a vote to each of its arcs, or else its number among the `weights`. A sentence
    gets the tree whose arcs have the most votes, and each arc gets the relation that most of its
    voters gave it. A tie goes to the earlier parse, so name the best first.

    The result is the first parse's arc table with the new trees. Its column `votes` has the share
    of all votes that went to each word's head and relation together.
    """
    names = [
        str(each) if isinstance(each, str | PathLike) else f"parse {number}"
        for number, each in enumerate(parses, 1)
    ]
    return vote_of(list(map(arc_table_of, parses)), names, weights)


def vote_of(
    parses: Sequence[pl.DataFrame], names: Sequence[str], weights: Sequence[float] | None
) -> pl.DataFrame:
    if len(parses) < 2:
        raise ArcbiasError("a vote takes two parses or more")
    if weights is not None:
        weights = list(weights)
        if len(weights) != len(parses):
            sizes = counted(len(weights), "weight"), counted(len(parses), "parse")
            raise ArcbiasError(" for ".join(sizes))
        if not all(isinstance(each, Real) and isfinite(each) and each > 0 for each in weights):
            raise ArcbiasError(f"each weight should be a number above 0, and they are {weights}")
    first = parses[0]
    for other, name in zip(parses[1:], names[1:], strict=True):
        _check_same_words(first, other, names[0], name)
    head, deprel, votes = elected(parses, sentence_offsets(first), weights).get_columns()
    return with_new_trees(without_confidence(first), head, deprel).with_columns(votes)


def _check_same_words(first: pl.DataFrame, other: pl.DataFrame, *names: str) -> None:
    size = min(len(first), len(other))
    ours, theirs = (
        each.head(size).select("id", pl.col("form").str.normalize()) for each in (first, other)
    )
    rows = ((ours["id"] != theirs["id"]) | (ours["form"] != theirs["form"])).arg_true()
    if len(rows):
        one, two = (
            f"word {each['id'][rows[0]]}, {each['form'][rows[0]]!r}" for each in (ours, theirs)
        )
        cause = (
            f"in {sentence_named(first, rows[0])}, {names[0]} has {one}, and {names[1]} has {two}"
        )
    elif len(first) != len(other):
        cause = f"{names[0]} has {len(first):,} words, and {names[1]} has {len(other):,}"
    else:
        return
    raise ArcbiasError(
        f"a vote takes parses of the same words in the same sentences, but {cause}. Split the text"
        " once, and give that file to each parser"
    )
