"""Some sentences as numbered nodes, on which a test of a word is an array of flags.

Each sentence has an *anchor*, which heads its root, and then its words. So the numbers of two nodes
of a sentence differ as their positions do.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers, routine, simple_kernel
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.trees import Shape, measure_shape, preorder_ranks

Hashes = NDArray[np.uint64]
VALUE = pl.col("value")
"""What the expressions that `Coded` takes are written on."""


class Coded(NamedTuple):
    """A text for each node, as a number. Whatever is asked of it is asked once of each value."""

    codes: Integers
    values: pl.Series
    """The first is that of a node that was given none."""

    def mapped(self, expression: pl.Expr) -> Self:
        return self._replace(values=self.values.to_frame("value").select(expression).to_series())

    def where(self, test: pl.Expr) -> Flags:
        """The nodes that have a value, and one that passes the test."""
        flags: Flags = self.mapped((test & VALUE.is_not_null()).fill_null(False)).values.to_numpy()
        return flags.take(self.codes)

    def otherwise(self, other: "Coded") -> "Coded":
        """With another's value where it has none."""
        if not self.values.count():
            return other
        codes = np.where(self.where(pl.lit(True)), self.codes, other.codes + len(self.values))
        return Coded(codes, pl.concat([self.values, other.values]))

    def at(self, nodes: pl.Expr) -> pl.Expr:
        return pl.lit(self.values).gather(at(self.codes, nodes))


def at(values: NDArray[Any], nodes: pl.Expr) -> pl.Expr:
    """What an array with a value for each node has for those in a column."""
    dtype = pl.Series(values[:0]).dtype
    return nodes.map_batches(lambda own: pl.Series(values.take(own.to_numpy())), dtype)


class Forest:
    """Of whole sentences with sound trees. Each array has a value for every node."""

    def __init__(self, words: pl.DataFrame) -> None:
        self.words, self.offsets = words, sentence_offsets(words)
        self.starts = (self.offsets + np.arange(len(self.offsets))).astype(np.int32)
        """Each sentence's anchor, and lastly the number of nodes."""
        self.is_word = np.ones(self.starts[-1], np.bool_)
        self.is_word[self.starts[:-1]] = False
        self._coded: dict[str, Coded] = {}

    def __len__(self) -> int:
        return len(self.is_word)

    @cached_property
    def sentence(self) -> Integers:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    @cached_property
    def anchor(self) -> Integers:
        return np.repeat(self.starts[:-1], np.diff(self.starts))

    @cached_property
    def head(self) -> Integers:
        """An anchor has itself."""
        return np.asarray(self.of_words(self._heads, 0) + self.anchor)

    @cached_property
    def preorder(self) -> Integers:
        """Another numbering, in which the descendants of a node come straight after it."""
        ranks = self.of_words(preorder_ranks(self._heads, self.offsets).astype(np.int32), 0)
        return np.where(self.is_word, ranks + self.sentence + 1, self.anchor)

    @cached_property
    def subtree_end(self) -> Integers:
        """In `preorder`, the first number after a node's descendants."""
        sizes = self.of_words(self.shape.subtree_size, 0)
        sizes[self.starts[:-1]] = np.diff(self.starts)
        return np.asarray(self.preorder + sizes)

    @cached_property
    def shape(self) -> Shape:
        """Of the words alone."""
        return measure_shape(self._heads, self.offsets)

    def of_words(self, values: NDArray[Any], of_anchors: Any) -> NDArray[Any]:
        spread = np.full(len(self), of_anchors, values.dtype)
        spread[self.is_word] = values
        return spread

    def column(self, name: str) -> Coded:
        """One of the table's, as it is written. A cell that is missing or empty is `_`."""
        return self.remembered(f"column {name}", lambda: self._column(name))

    def coded(self, texts: pl.Series, of_sentences: bool = False) -> Coded:
        """From a text or a null for each word, or else for each anchor."""
        has_one = ~self.is_word if of_sentences else self.is_word
        codes, firsts = _numbered(texts.hash().rechunk().to_numpy(writable=True), has_one)
        values = texts.gather(firsts).cast(pl.String)
        return Coded(codes, values.clear(1).append(values).alias("value"))

    def remembered(self, name: str, make: Callable[[], Coded]) -> Coded:
        if name not in self._coded:
            self._coded[name] = make()
        return self._coded[name]

    def heads_one(self, flags: Flags) -> Flags:
        """The nodes that have a dependent among those flagged."""
        found = np.zeros(len(self), np.bool_)
        found[self.head[flags & self.is_word]] = True
        return found

    def holds_one(self, flags: Flags) -> Flags:
        """The nodes that are flagged, or have a descendant that is."""
        ranked = np.zeros(len(self) + 1, np.int32)
        ranked[self.preorder[flags] + 1] = 1
        before = ranked.cumsum()
        return np.asarray(before[self.subtree_end] > before[self.preorder])

    def is_below_one(self, flags: Flags) -> Flags:
        """The nodes that have an ancestor among those flagged."""
        opened, closed = (
            np.bincount(each, minlength=len(self) + 1)
            for each in (self.preorder[flags] + 1, self.subtree_end[flags])
        )
        return np.asarray((opened - closed).cumsum()[self.preorder] > 0)

    @cached_property
    def _heads(self) -> Integers:
        return self.words["head"].cast(pl.Int32).to_numpy(writable=True)

    def _column(self, name: str) -> Coded:
        texts = self.words.get_column(name, default=None)
        texts = pl.repeat("_", len(self.words), eager=True) if texts is None else texts
        is_blank = VALUE.fill_null("") == ""
        filled = pl.when(is_blank, pl.int_range(pl.len()) > 0).then(pl.lit("_")).otherwise(VALUE)
        return self.coded(texts).mapped(filled.alias("value"))


@simple_kernel(microseconds=2)
def _numbered(hashes: Hashes, has_one: Flags) -> tuple[Integers, Integers]:
    """Each node's number for its hash, from 1, and the first place of each hash.

    That takes a third of the time of a cast to Polars' categories.
    """
    codes, firsts = np.zeros(len(has_one), np.int32), np.empty(len(hashes), np.int32)
    size, count = 4096, -1
    while count < 0:
        numbers, known = np.zeros(size, np.int32), np.empty(size, np.uint64)
        count = _fill(hashes, has_one, numbers, known, codes, firsts)
        size *= 16
    return codes, firsts[:count]


@routine
def _fill(
    hashes: Hashes,
    has_one: Flags,
    numbers: Integers,
    known: Hashes,
    codes: Integers,
    firsts: Integers,
) -> int:
    """Gives the count of distinct hashes, or -1 if the table of `numbers` is too small."""
    last, count, place = len(numbers) - 1, 0, 0
    for node in range(len(has_one)):
        if has_one[node]:
            own = hashes[place]
            slot = np.int64(own >> np.uint64(32)) & last
            while numbers[slot] and known[slot] != own:
                slot = (slot + 1) & last
            if not numbers[slot]:
                if 4 * count > last:
                    return -1
                firsts[count], known[slot], numbers[slot] = place, own, count + 1
                count += 1
            codes[node] = numbers[slot]
            place += 1
    return count
