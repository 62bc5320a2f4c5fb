"""Sentences as the numbers that a network reads, and batches of them.

The network sees a sentence of n words as n + 2 *places*: a start, which stands for the root, the
words, and an end. All arrays here have a row for each place, one sentence after the other.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Numbers, Offsets
from arcbias.learning.vocabularies import Vocabulary, composed
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.features.encoding import Vocabularies, padded, parts_of
from arcbias.parsers.roots import DUMMY
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded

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
    """Rows of a tag and the parts of FEATS. A network that tags has just the UPOS that is given."""
    vectors: NDArray[np.float16]
    """An encoder's, by word and not by place. Without one, it has no columns."""

    @classmethod
    def of(cls, words: pl.DataFrame, vocabularies: Vocabularies, tags: str) -> Self:
        offsets, forms = sentence_offsets(words), coded(words["form"])
        distinct = composed(forms.values)
        known = _numbers(vocabularies["words"], map(str.lower, distinct))
        tag_rows = np.full((len(words), int("tags" in vocabularies)), NOTHING)
        if "tags" in vocabularies and tags in words:
            own = coded(words[tags].fill_null(""))
            tag_rows[:, 0] = own.spread(_numbers(vocabularies["tags"], composed(own.values)))
        if "feats" in vocabularies:
            own = coded(words["feats"])
            parts = [
                _numbers(vocabularies["feats"], parts_of(each)) for each in composed(own.values)
            ]
            tag_rows = np.column_stack((tag_rows, padded(parts, NOTHING)[own.codes]))
        return cls(
            offsets,
            _in_places(forms.spread(known, np.int64), offsets),
            _in_places(FIRST_VALUE + forms.codes.astype(np.int64), offsets),
            _letter_rows(vocabularies["letters"], distinct),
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


def learn_vocabularies(words: pl.DataFrame, tags: str, reads_feats: bool) -> dict[str, list[str]]:
    """`tags` is the column that the network reads them from."""
    forms = composed(words["form"])
    counts = Counter(map(str.lower, forms))
    values = {
        "words": [form for form, count in counts.items() if count >= _FEWEST_USES],
        "letters": list("".join(map(_letters, dict.fromkeys(forms)))),
        "deprel": coded(words["deprel"]).values,
        "tags": coded(words[tags]).values,
    }
    if reads_feats:
        values["feats"] = [part for each in coded(words["feats"]).values for part in parts_of(each)]
    return {name: list(dict.fromkeys(composed(each))) for name, each in values.items()}


def _letters(form: str) -> str:
    """The middle of a long word is left out."""
    is_short = len(form) <= 2 * _LETTERS_AT_EACH_END
    return form if is_short else form[:_LETTERS_AT_EACH_END] + form[-_LETTERS_AT_EACH_END:]


def _numbers(vocabulary: Vocabulary, values: Iterable[str]) -> Numbers:
    places = vocabulary.places(values).astype(np.int64)
    return np.where(places < len(vocabulary), FIRST_VALUE + places, NOTHING)


def _letter_rows(vocabulary: Vocabulary, forms: Sequence[str]) -> Numbers:
    """Each form's letters between START and END, after a row for each marker."""
    spelt = list(map(_letters, forms))
    counts = np.array([0] * FIRST_VALUE + list(map(len, spelt)))
    rows = np.full((len(counts), counts.max() + 2), NOTHING, np.int64)
    rows[:, 1:-1][np.arange(counts.max()) < counts[:, None]] = _numbers(vocabulary, "".join(spelt))
    rows[:, 0], rows[np.arange(FIRST_VALUE, len(rows)), counts[FIRST_VALUE:] + 1] = START, END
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
