"""A sentence as linked words, which rules can walk. Only one sentence at a time needs to exist."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import polars as pl

from arcbias.applications.fitting import Fitting, key_of
from arcbias.applications.patterns import Pattern
from arcbias.matching.forest import Forest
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
    upos: str
    xpos: str
    relation: str
    sentence: Sequence["Word"] = field(repr=False)
    fitting: Fitting = field(repr=False)
    key: str = field(init=False)
    """The form as rules see it."""
    head: "Word | None" = field(default=None, repr=False)
    dependents: list["Word"] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        self.key = key_of(self.form)

    @property
    def is_punctuation(self) -> bool:
        return is_punctuation(self.upos, self.xpos)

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


def sentences_of(words: pl.DataFrame) -> Iterator[list[Word]]:
    """`words` has the columns of CoNLL-U, and sound trees."""
    check_lengths(words)
    for piece in whole_sentences([words]):
        forest = Forest(piece)
        fitting = Fitting(forest)
        table = piece.select(pl.col(_COLUMNS).fill_null("_"), pl.col("head").cast(pl.Int32))
        for start, end in pairwise(forest.offsets.tolist()):
            sentence: list[Word] = []
            rows = table[start:end].rows()
            for index, (form, upos, xpos, relation, _) in enumerate(rows):
                word = Word(index, start + index, form, upos, xpos, relation, sentence, fitting)
                sentence.append(word)
            for word, (*_, head) in zip(sentence, rows, strict=True):
                if head:
                    word.head = sentence[head - 1]
                    word.head.dependents.append(word)
            yield sentence
