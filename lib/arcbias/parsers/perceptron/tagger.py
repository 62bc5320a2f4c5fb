"""A tagger for UPOS and FEATS, on the same perceptron as the parser.

It goes from left to right, and gives each word one of the analyses that training has seen. Models
store the features' keys, so a change to those outdates them.
"""

import hashlib
import io
import json
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Integers, Offsets, kernel, step
from arcbias.parsers import progress
from arcbias.parsers.analyses import Analyses
from arcbias.parsers.damage import reporting_damage
from arcbias.parsers.features.encoding import positions_in, values_of
from arcbias.parsers.features.extraction import Keys
from arcbias.parsers.linear.payload import SparseWeights, as_bytes
from arcbias.parsers.linear.weights import Floats
from arcbias.parsers.perceptron.table import (
    Table,
    averaged,
    grown,
    is_crowded,
    new_table,
    score,
    table_of,
    update,
)
from arcbias.treebank.arcs import sentence_offsets

EPOCHS, FOLDS = 8, 5
_DROPOUT, _MARGIN, _LEAST_WEIGHT = 0.15, 8.0, 0.25
_AFFIXES = (
    *(f"suffix[{size}]" for size in range(1, 6)),
    *(f"prefix[{size}]" for size in range(1, 5)),
)
_ATTRIBUTES = ("lower", "shape", *_AFFIXES)
_FEATURES = (
    (),
    *(((name, 0),) for name in _ATTRIBUTES),
    *((("lower", place),) for place in (-2, -1, 1, 2)),
    *(
        ((name, place),)
        for name in ("shape", "suffix[1]", "suffix[2]", "suffix[3]")
        for place in (-1, 1)
    ),
    (("suffix[2]", 2),),
    (("shape", -1), ("shape", 0)),
    (("shape", 0), ("suffix[2]", 0)),
    (("lower", -1), ("lower", 0)),
    (("lower", 0), ("lower", 1)),
    (("lower", -1), ("suffix[2]", 0)),
    (("suffix[2]", 0), ("lower", 1)),
    (("suffix[2]", 0), ("suffix[2]", 1)),
)
"""Each is some attributes of words, by their distance from the one that is tagged."""
_OF_HISTORY = 6
"""More features, which the kernel makes of the two analyses before."""
_FACTORS = np.frombuffer(hashlib.shake_128(b"tagger").digest(8 * 4 * 64), np.uint64).reshape(
    -1, 4
) | np.uint64(1)
_WORD, _SUFFIX = 1, 1 + _ATTRIBUTES.index("suffix[2]")
"""Their places among the features."""


class Tagger(NamedTuple):
    """What it has learnt."""

    vocabularies: dict[str, pl.Series]
    analyses: Analyses
    weights: SparseWeights

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        attributes = _attributes(words)
        vocabularies = {
            name: values.unique(maintain_order=True) for name, values in attributes.items()
        }
        analyses, offsets = Analyses.of(words), sentence_offsets(words)
        keys, answers = _keys(attributes, vocabularies, offsets), analyses.numbers_of(words)
        table, parts, moment = new_table(analyses.part_count), analyses.parts, 0
        for _ in range(EPOCHS):
            order = generator.permutation(len(offsets) - 1)
            while len(order):
                done, _ = _tag(table, parts, keys, offsets, order, answers, moment, generator)
                order, moment = order[done:], moment + done
                table = grown(table) if len(order) else table
        return cls(vocabularies, analyses, averaged(table, moment, _LEAST_WEIGHT))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with reporting_damage(), np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            description = json.loads(arrays["description"].tobytes())
            vocabularies = {
                name: pl.Series(description[name], dtype=pl.String) for name in _ATTRIBUTES
            }
            analyses = Analyses.from_json(description)
            return cls(vocabularies, analyses, SparseWeights.checked(arrays, analyses.part_count))

    def to_bytes(self) -> bytes:
        texts = {name: values.to_list() for name, values in self.vocabularies.items()}
        return as_bytes(texts | self.analyses.to_json(), **self.weights._asdict())

    def tagged(self, words: pl.DataFrame) -> pl.DataFrame:
        """The words with its own `upos` and `feats`. It reads nothing but their forms."""
        offsets, analyses = sentence_offsets(words), self.analyses
        keys = _keys(_attributes(words), self.vocabularies, offsets)
        table, order = table_of(self.weights, analyses.part_count), np.arange(len(offsets) - 1)
        no_learning = np.empty(0, np.int32), 0, np.random.default_rng(0)
        _, chosen = _tag(table, analyses.parts, keys, offsets, order, *no_learning)
        return words.with_columns(analyses.table[chosen].get_columns())


def jackknifed(words: pl.DataFrame, generator: np.random.Generator) -> pl.DataFrame:
    """The words with tags as wrong as those of new text: each fold is tagged from the others.

    A fold is a stretch of the text, so that a document's words are as unknown as a new one's are.
    """
    sentence = (words["id"] == 1).cum_sum() - 1
    fold = sentence * FOLDS // (sentence[-1] + 1)
    parts = []
    for number in fold.unique(maintain_order=True):
        progress.report(0, f"tagging part {number + 1} of {FOLDS} of the training data")
        # A single sentence has nothing else to learn from.
        others = words.filter(fold != number) if sentence[-1] else words
        parts.append(Tagger.trained(others, generator).tagged(words.filter(fold == number)))
    return pl.concat(parts)


def _attributes(words: pl.DataFrame) -> dict[str, pl.Series]:
    shape = form = words["form"].str.normalize("NFC")
    for letters, sign in {
        r"\p{Lu}+": "A",
        r"[\p{Ll}\p{Lo}\p{Lm}\p{M}]+": "a",
        r"\p{N}+": "0",
    }.items():
        shape = shape.str.replace_all(letters, sign)
    affixes = {name: values_of(words, name) for name in _AFFIXES}
    return {"lower": form.str.to_lowercase(), "shape": shape.str.head(6), **affixes}


def _keys(
    attributes: dict[str, pl.Series], vocabularies: dict[str, pl.Series], offsets: Offsets
) -> Keys:
    """For each word, a key for each feature. A place outside the sentence has the value 0."""
    values = {
        name: 1 + positions_in(vocabularies[name], attributes[name]).astype(np.uint64)
        for name in _ATTRIBUTES
    }
    rows, lengths = np.arange(offsets[-1]), np.diff(offsets)
    starts, ends = np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)
    keys = np.tile(_FACTORS[: len(_FEATURES), 0], (len(rows), 1))
    for number, feature in enumerate(_FEATURES):
        for term, (name, place) in enumerate(feature, 1):
            is_inside = (starts <= rows + place) & (rows + place < ends)
            keys[:, number] += (
                values[name].take(rows + place, mode="clip") * is_inside * _FACTORS[number, term]
            )
    return keys


@kernel
def _tag(
    table: Table,
    parts: Integers,
    keys: Keys,
    offsets: Offsets,
    order: NDArray[np.int64],
    answers: Integers,
    moment: int,
    generator: np.random.Generator,
) -> tuple[int, Integers]:
    """The number of sentences visited, and their words' analyses.

    With `answers`, it learns as it goes, and stops early if the table is crowded.
    """
    chosen, is_learning = np.zeros(len(keys), np.int32), len(answers) > 0
    own = np.empty(keys.shape[1] + _OF_HISTORY, np.uint64)
    found, scores = np.empty(len(own), np.uint32), np.empty(table.dense.shape[1], np.float32)
    for done, sentence in enumerate(order):
        if is_learning and is_crowded(table):
            return done, chosen
        last_tag = tag_before = last_analysis = np.uint64(0)
        for word in range(offsets[sentence], offsets[sentence + 1]):
            _put_keys(own, keys[word], last_tag, tag_before, last_analysis)
            count = 0
            for key in own:
                own[count] = key
                count += not is_learning or generator.random() >= _DROPOUT
            score(table, own[:count], found, scores)
            right = answers[word] if is_learning else -1
            best, rival = _best_and_rival(parts, scores, right)
            if is_learning and rival != right:
                _shift_weight(table, own[:count], parts[right], parts[rival], 1.0, moment + done)
                _shift_weight(table, own[:count], parts[rival], parts[right], -1.0, moment + done)
            chosen[word] = best
            tag_before, last_tag = last_tag, np.uint64(parts[best, 0])
            last_analysis = np.uint64(best + 1)
    return len(order), chosen


@step
def _put_keys(
    own: Keys, of_word: Keys, last_tag: np.uint64, tag_before: np.uint64, last_analysis: np.uint64
) -> None:
    """A word's keys, and then those of the analyses before it."""
    for number in range(len(of_word)):
        own[number] = of_word[number]
    history = (
        (last_tag, np.uint64(0)),
        (last_tag, tag_before),
        (last_analysis, np.uint64(0)),
        (last_tag, of_word[_WORD]),
        (last_tag, of_word[_SUFFIX]),
        (last_analysis, of_word[_SUFFIX]),
    )
    for number, (first, second) in enumerate(history, len(of_word)):
        factors = _FACTORS[number]
        own[number] = factors[0] + first * factors[1] + second * factors[2]


@step
def _best_and_rival(parts: Integers, scores: Floats, right: int) -> tuple[int, int]:
    """The best analysis, and the best once the right one has been set back by a margin."""
    best, rival, top, rivals_top = 0, 0, -np.inf, -np.inf
    scores[0] = 0
    for candidate in range(len(parts)):
        total = 0.0
        for place in range(parts.shape[1]):
            total += scores[np.uint32(parts[candidate, place])]
        if total > top:
            best, top = candidate, total
        total -= _MARGIN * (candidate == right)
        if total > rivals_top:
            rival, rivals_top = candidate, total
    return best, rival


@step
def _shift_weight(
    table: Table, keys: Keys, parts: Integers, others: Integers, amount: float, moment: int
) -> None:
    """For the parts that one analysis has and the other lacks."""
    for part in parts:
        is_shared = part == 0
        for other in others:
            is_shared |= other == part
        if not is_shared:
            update(table, keys, part + 0, amount, moment)
