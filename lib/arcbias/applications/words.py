"""A sentence as linked words, which rules can walk. Only those that a rule may touch are made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, repeat, starmap

import numpy as np
import polars as pl

from arcbias._core.jit import Flags
from arcbias.applications.fitting import Fitting, key_of
from arcbias.applications.patterns import Pattern
from arcbias.matching.forest import Forest
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded, coded_rows
from arcbias.treebank.parsable import check_lengths
from arcbias.treebank.pieces import whole_sentences

_COLUMNS = ("form", "upos", "xpos", "deprel")
_BRACKET_TAGS = ("-LRB-", "-RRB-")


@dataclass(eq=False, slots=True)
class Word:
    index: int
    """From 0."""
    row: int
    """Among the words that `fitting` knows."""
    form: str
    key: str
    """The form as rules see it."""
    upos: str
    relation: str
    is_punctuation: bool
    is_chosen: bool
    """Whether it is one of those for which its sentence was made."""
    sentence: Sequence["Word"] = field(repr=False)
    fitting: Fitting = field(repr=False)
    head: "Word | None" = field(default=None, repr=False)
    dependents: list["Word"] = field(default_factory=list, repr=False)

    def neighbour(self, offset: int) -> "Word | None":
        index = self.index + offset
        return self.sentence[index] if 0 <= index < len(self.sentence) else None

    def ancestors(self) -> Iterator["Word"]:
        word = self
        while word.head:
            yield (word := word.head)

    def subtree(self) -> Iterator["Word"]:
        """Itself first, and the rest in no order."""
        waiting = [self]
        while waiting:
            yield (word := waiting.pop())
            waiting += word.dependents


def fits(word: Word, patterns: Sequence[Pattern]) -> bool:
    return bool(patterns and word.fitting.of(patterns)[word.row])


def is_punctuation(upos: str, xpos: str) -> bool:
    """With no UPOS, it is as in the *SEM 2012 task: a Penn tag with no letter, or a bracket."""
    if upos != "_" or xpos == "_":
        return upos == "PUNCT"
    return xpos in _BRACKET_TAGS or not any(map(str.isalnum, xpos))


def sentences_with(
    words: pl.DataFrame, choose: Callable[[Fitting], Flags]
) -> Iterator[tuple[int, list[Word]]]:
    """The sentences that have a chosen word, each with its place among all.

    `words` has the columns of CoNLL-U, and sound trees.
    """
    check_lengths(words)
    before = 0
    for piece in whole_sentences([words]):
        forest = Forest(piece)
        is_chosen = choose(Fitting(forest))
        has_one = np.logical_or.reduceat(is_chosen, forest.offsets[:-1])
        if (is_kept := np.repeat(has_one, np.diff(forest.offsets))).any():
            places = (before + np.flatnonzero(has_one)).tolist()
            yield from zip(places, _linked(piece.filter(is_kept), is_chosen[is_kept]), strict=True)
        before += len(has_one)


def _linked(words: pl.DataFrame, is_chosen: Flags) -> Iterator[list[Word]]:
    fitting = Fitting(Forest(words))
    table = words.select("id", pl.col(_COLUMNS).fill_null("_"), pl.col("head").cast(pl.Int32))
    forms, relations = coded(table["form"]), coded(table["deprel"])
    tags, tag_of = coded_rows(table, "upos", "xpos")
    cells = (
        (table["id"] - 1).to_numpy(),
        np.arange(len(table)),
        forms.spread(forms.values, object),
        forms.spread([*map(key_of, forms.values)], object),
        np.array([upos for upos, _ in tags], object)[tag_of],
        relations.spread(relations.values, object),
        np.array([*starmap(is_punctuation, tags)])[tag_of],
        is_chosen,
    )
    columns, heads = [each.tolist() for each in cells], table["head"].to_list()
    for start, end in pairwise(sentence_offsets(table).tolist()):
        sentence: list[Word] = []
        own = (each[start:end] for each in columns)
        sentence += map(Word, *own, repeat(sentence), repeat(fitting))
        for word, head in zip(sentence, heads[start:end], strict=True):
            if head:
                word.head = sentence[head - 1]
                word.head.dependents.append(word)
        yield sentence
