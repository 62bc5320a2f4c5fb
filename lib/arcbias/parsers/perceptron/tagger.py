"""A tagger for UPOS and FEATS, on the same perceptron as the parser.

It goes from left to right, and gives each word an *analysis* that training has seen: a UPOS with a
whole FEATS. An analysis scores the sum of its parts, such as NOUN and Case=Acc, so a rare one
learns from the common ones. Models store the features' keys, so a change to those outdates them.
"""

import hashlib
import io
import json
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers, Offsets, kernel
from arcbias.parsers import progress
from arcbias.parsers.damage import reporting_damage
from arcbias.parsers.features.encoding import positions_in, values_of
from arcbias.parsers.features.extraction import Keys
from arcbias.parsers.limits import MOST_CLASSES
from arcbias.parsers.linear.payload import SparseWeights, as_bytes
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
_DROPOUT, _MARGIN = 0.15, 8.0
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
_MOST_ANALYSES = 20_000


class Tagger(NamedTuple):
    """What it has learnt."""

    vocabularies: dict[str, pl.Series]
    analyses: pl.DataFrame
    """The `upos` and `feats` of each."""
    weights: SparseWeights

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        attributes = _attributes(words)
        vocabularies = {
            name: values.unique(maintain_order=True) for name, values in attributes.items()
        }
        analyses = words.select("upos", "feats").unique(maintain_order=True)
        parts, classes = _parts(analyses)
        right = words.join(analyses.with_row_index(), ["upos", "feats"], maintain_order="left")[
            "index"
        ]
        offsets, answers = sentence_offsets(words), right.cast(pl.Int32).to_numpy(writable=True)
        keys, table, moment = _keys(attributes, vocabularies, offsets), new_table(classes), 0
        for _ in range(EPOCHS):
            order = generator.permutation(len(offsets) - 1)
            while len(order):
                done, _ = _tag(table, parts, keys, offsets, order, answers, moment, generator)
                order, moment = order[done:], moment + done
                table = grown(table) if len(order) else table
        return cls(vocabularies, analyses, averaged(table, moment))

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with reporting_damage(), np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            description = json.loads(arrays["description"].tobytes())
            vocabularies = {
                name: pl.Series(description[name], dtype=pl.String) for name in _ATTRIBUTES
            }
            analyses = pl.DataFrame(
                {name: pl.Series(description[name], dtype=pl.String) for name in ("upos", "feats")}
            )
            if analyses.is_empty() or analyses.null_count().sum_horizontal().item():
                raise ValueError("it has no tags")
            return cls(vocabularies, analyses, SparseWeights.checked(arrays, _parts(analyses)[1]))

    def to_bytes(self) -> bytes:
        texts = {
            name: values.to_list()
            for name, values in (self.vocabularies | self.analyses.to_dict()).items()
        }
        return as_bytes(texts, **self.weights._asdict())

    def tagged(self, words: pl.DataFrame) -> pl.DataFrame:
        """The words with its own `upos` and `feats`. It reads nothing but their forms."""
        (parts, classes), offsets = _parts(self.analyses), sentence_offsets(words)
        keys, order = (
            _keys(_attributes(words), self.vocabularies, offsets),
            np.arange(len(offsets) - 1),
        )
        table, no_answers = table_of(self.weights, classes), np.empty(0, np.int32)
        _, chosen = _tag(
            table, parts, keys, offsets, order, no_answers, 0, np.random.default_rng(0)
        )
        return words.with_columns(self.analyses[chosen].get_columns())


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


def _parts(analyses: pl.DataFrame) -> tuple[Integers, int]:
    """Each analysis's classes, with its UPOS first and padded with 0; and the number of classes."""
    numbers: dict[str, int] = {}
    rows = [
        [
            numbers.setdefault(part, len(numbers) + 1)
            for part in dict.fromkeys((f"\t{upos}", *feats.split("|")))
        ]
        for upos, feats in analyses.iter_rows()
    ]
    if len(numbers) > MOST_CLASSES or len(rows) > _MOST_ANALYSES:
        raise ArcbiasError(
            f"UPOS and FEATS have {len(numbers):,} parts in {len(rows):,} combinations;"
            f" the tagger's limits are {MOST_CLASSES:,} and {_MOST_ANALYSES:,}"
        )
    width = max(map(len, rows))
    return np.array([row + [0] * (width - len(row)) for row in rows], np.int32), len(numbers)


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
    own, found = (
        np.empty(keys.shape[1] + _OF_HISTORY, np.uint64),
        np.empty(keys.shape[1] + _OF_HISTORY, np.uint32),
    )
    scores = np.empty(table.dense.shape[1], np.float32)
    for done, sentence in enumerate(order):
        if is_learning and is_crowded(table):
            return done, chosen
        last = before_last = analysis = np.uint64(0)
        for word in range(offsets[sentence], offsets[sentence + 1]):
            none = np.uint64(0)
            history = (
                (last, none),
                (last, before_last),
                (analysis, none),
                (last, keys[word, _WORD]),
                (last, keys[word, _SUFFIX]),
                (analysis, keys[word, _SUFFIX]),
            )
            count = 0
            for number in range(len(own)):
                if number < keys.shape[1]:
                    own[count] = keys[word, number]
                else:
                    first, second = history[number - keys.shape[1]]
                    own[count] = (
                        _FACTORS[number, 0]
                        + first * _FACTORS[number, 1]
                        + second * _FACTORS[number, 2]
                    )
                count += not is_learning or generator.random() >= _DROPOUT
            score(table, own[:count], found, scores)
            scores[0] = 0

            # In training, the right analysis has to win by a margin.
            right = answers[word] if is_learning else -1
            best, rival, top, rivals_top = 0, 0, -np.inf, -np.inf
            for candidate in range(len(parts)):
                total = np.float32(0)
                for place in range(parts.shape[1]):
                    total += scores[np.uint32(parts[candidate, place])]
                if total > top:
                    best, top = candidate, total
                if total - (_MARGIN if candidate == right else 0) > rivals_top:
                    rival, rivals_top = candidate, total - (_MARGIN if candidate == right else 0)
            if is_learning and rival != right:
                for taught, other, amount in (
                    (np.int64(right), rival, 1.0),
                    (rival, np.int64(right), -1.0),
                ):
                    for part in parts[taught]:
                        if part and part not in parts[other]:
                            update(table, own[:count], np.int64(part), amount, moment + done)
            chosen[word] = best
            before_last, last, analysis = last, np.uint64(parts[best, 0]), np.uint64(best + 1)
    return len(order), chosen
