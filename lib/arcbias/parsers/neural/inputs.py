"""Sentences as the numbers that a network reads, and batches of them.

The network sees a sentence of n words as n + 2 *places*: a start, which stands for the root, the
words, and an end. All arrays here have a row for each place, one sentence after the other.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Offsets
from arcbias.learning.vocabularies import positions_in
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.features.encoding import Vocabularies, parts_of
from arcbias.parsers.roots import DUMMY
from arcbias.treebank.arcs import sentence_offsets

Numbers = NDArray[np.int64]

NOTHING, START, END, FIRST_VALUE = range(4)
"""NOTHING pads, and stands for a value that is unknown. A vocabulary counts from FIRST_VALUE."""
_LETTERS_AT_EACH_END = 8
_FEWEST_USES = 2
"""A rarer word is known by its letters alone."""


class Inputs(NamedTuple):
    offsets: Offsets
    """Where each sentence starts among the words."""
    words: Numbers
    spellings: Numbers
    """Rows of `letters`."""
    letters: Numbers
    """A padded row for each distinct form."""
    tags: Numbers
    """Rows of a tag and the parts of FEATS. A network that reads no tags has no columns here."""
    vectors: NDArray[np.float16]
    """An encoder's, by word and not by place. Without one, it has no columns."""

    @classmethod
    def of(cls, words: pl.DataFrame, vocabularies: Vocabularies, tags: str) -> Self:
        offsets, forms = sentence_offsets(words), words["form"].str.normalize("NFC")
        distinct = forms.unique(maintain_order=True)
        letters = _padded(vocabularies["letters"], _letters(distinct), START, END)
        markers = np.zeros((FIRST_VALUE, letters.shape[1]), np.int64)
        markers[:, 0] = START
        tag_rows = np.empty((len(words), 0), np.int64)
        if "tags" in vocabularies:
            feats = words["feats"].str.normalize("NFC")
            kinds = feats.unique()
            parts = _padded(vocabularies["feats"], parts_of(kinds))[positions_in(kinds, feats)]
            tag_rows = np.column_stack((_numbers(vocabularies["tags"], words[tags]), parts))
        return cls(
            offsets,
            _in_places(_numbers(vocabularies["words"], forms.str.to_lowercase()), offsets),
            _in_places(_numbers(distinct, forms), offsets),
            np.concatenate((markers, letters)),
            _in_places(tag_rows, offsets),
            _vectors(words),
        )

    @property
    def lengths(self) -> Numbers:
        return np.diff(self.offsets)


class Batch(NamedTuple):
    """Some sentences, and how their places lie in a padded grid of time by sentence."""

    sentences: Numbers
    lengths: Numbers
    starts: Numbers
    """Each sentence's first place in the batch."""
    places: Numbers
    """The batch's places among all the inputs'."""
    words: Numbers
    """Which places of the batch are words."""
    rows: Numbers
    """Those words' rows in the table that the inputs came from."""
    to_grid: Numbers
    """For each direction of reading, the place in each cell. Padding follows the sentence."""
    from_grid: Numbers
    """For each direction, each place's cell."""

    @classmethod
    def of(cls, inputs: Inputs, sentences: Numbers) -> Self:
        firsts = inputs.offsets[sentences]
        lengths = inputs.offsets[sentences + 1] - firsts
        sizes = lengths + 2
        starts, owner = sizes.cumsum() - sizes, np.repeat(np.arange(len(sentences)), sizes)
        position = np.arange(len(owner)) - starts[owner]
        times = np.stack((position, sizes[owner] - 1 - position))
        from_grid = times * len(sentences) + owner
        to_grid = np.zeros((2, sizes.max() * len(sentences)), np.int64)
        np.put_along_axis(to_grid, from_grid, np.arange(len(owner)), 1)
        words = np.flatnonzero(times.all(0))
        places = (firsts + 2 * sentences)[owner] + position
        rows = (firsts[owner] + position - 1)[words]
        return cls(sentences, lengths, starts, places, words, rows, to_grid, from_grid)


def learn_vocabularies(words: pl.DataFrame, tags: str | None) -> dict[str, pl.Series]:
    """`tags` is the column that the network reads them from, if it reads any."""
    forms = words["form"].str.normalize("NFC")
    lower = forms.str.to_lowercase()
    values = {
        "words": lower.filter(
            lower.to_frame().select(pl.len().over("form")).to_series() >= _FEWEST_USES
        ),
        "letters": _letters(forms.unique(maintain_order=True)).explode(),
        "deprel": words["deprel"],
    }
    if tags:
        values |= {
            "tags": words[tags],
            "feats": parts_of(words["feats"].unique(maintain_order=True)).explode(),
        }
    return {
        name: each.str.normalize("NFC").unique(maintain_order=True) for name, each in values.items()
    }


def table_sizes(vocabularies: Mapping[str, Sequence[str]]) -> dict[str, int]:
    return {name: FIRST_VALUE + len(values) for name, values in vocabularies.items()}


def _letters(forms: pl.Series) -> pl.Series:
    """The middle of a long word is left out."""
    ends = forms.str.head(_LETTERS_AT_EACH_END) + forms.str.tail(_LETTERS_AT_EACH_END)
    is_short = forms.str.len_chars() <= 2 * _LETTERS_AT_EACH_END
    return forms.zip_with(is_short, ends).str.extract_all("(?s).")


def _numbers(vocabulary: pl.Series, values: pl.Series) -> Numbers:
    positions = positions_in(vocabulary, values).astype(np.int64)
    return np.where(positions < len(vocabulary), FIRST_VALUE + positions, NOTHING)


def _padded(vocabulary: pl.Series, lists: pl.Series, *ends: int) -> Numbers:
    """A row for each list. With `ends`, it lies between those two numbers."""
    counts, margin = lists.list.len().to_numpy().astype(np.int64), len(ends) // 2
    rows = np.full((len(lists), counts.max() + len(ends)), NOTHING, np.int64)
    values = _numbers(vocabulary, lists.filter(counts > 0).explode())
    rows[:, margin : margin + counts.max()][np.arange(counts.max()) < counts[:, None]] = values
    if ends:
        rows[:, 0], rows[np.arange(len(rows)), counts + 1] = ends
    return rows


def _in_places(values: Numbers, offsets: Offsets) -> Numbers:
    """With a row for each sentence's start and end, which is marked in the first column."""
    bounds = np.repeat(offsets, 2)[1:-1]
    markers = np.zeros((len(bounds), *values.shape[1:]), np.int64)
    markers.reshape(len(bounds), markers.size // len(bounds))[:, :1] = np.tile(
        [[START], [END]], (len(offsets) - 1, 1)
    )
    return np.insert(values, bounds, markers, 0)


def _vectors(words: pl.DataFrame) -> NDArray[np.float16]:
    if VECTORS not in words:
        return np.empty((len(words), 0), np.float16)
    vectors: NDArray[np.float16] = words[VECTORS].to_numpy()
    is_dummy = (words["form"] == DUMMY).to_numpy()
    return np.where(is_dummy[:, None], np.float16(0), vectors) if is_dummy.any() else vectors
