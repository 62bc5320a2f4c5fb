"""Take many sentences through an encoding. The loops are compiled once, for all encodings.

The words of all sentences lie end to end here, with no place for a root.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import FirstClass, Flags, Integers, Numbers, Offsets, guarded, kernel, step
from arcbias.encodings.encoding import Encoding
from arcbias.systems.configuration import NONE, ROOT

_MOST_REJECTIONS = 100_000


class Coder(NamedTuple):
    """An encoding's functions, compiled."""

    encode: Callable[[Numbers, Numbers, Numbers], None]
    decode: Callable[[Numbers, Numbers, Numbers], None]
    bound: Callable[[int, int, Numbers], None]
    """Fill in a row of the lowest and the highest value for each part."""
    permits: Callable[[Numbers, int, int], bool]


_ROW, _ROWS = "int64[::1]", "int64[:, ::1]"
_CODER = FirstClass(
    Coder,
    allocates=True,
    encode=f"void({_ROW}, {_ROW}, {_ROWS})",
    decode=f"void({_ROWS}, {_ROW}, {_ROW})",
    bound=f"void(int64, int64, {_ROWS})",
    permits=f"boolean({_ROW}, int64, int64)",
)


@cache
def coder_of(encoding: Encoding) -> Coder:
    own_encode, own_decode, own_ranges, own_permits = encoding.functions
    for function in encoding.functions:
        guarded(function)

    def encode(heads: Numbers, tags: Numbers, labels: Numbers) -> None:
        own_encode(heads, tags, labels)

    def decode(labels: Numbers, tags: Numbers, heads: Numbers) -> None:
        own_decode(labels, tags, heads)

    def bound(word: int, length: int, bounds: Numbers) -> None:
        ranges = np.array(own_ranges(word, length))
        if len(ranges) != len(bounds):
            raise IndexError
        for part in range(len(bounds)):
            bounds[part, 0], bounds[part, 1] = ranges[part, 0], ranges[part, 1]

    def permits(label: Numbers, word: int, length: int) -> bool:
        return bool(own_permits(label, word, length))

    with encoding.explaining_compilation():
        functions = Coder(encode, decode, bound, permits)._asdict()
        coder: Coder = _CODER.compiled(encoding.digest, **functions)
    return coder


def encoded(encoding: Encoding, heads: Integers, tags: Integers, offsets: Offsets) -> Numbers:
    """Each word's label."""
    with _running(encoding) as coder:
        return _encode(coder, heads, tags, offsets, encoding.parts)


def decoded(encoding: Encoding, labels: Numbers, tags: Integers, offsets: Offsets) -> Integers:
    """Each word's head before the repair: NONE unless that is the root or another of the words."""
    with _running(encoding) as coder:
        return _decode(coder, labels, tags, offsets)


def permitted(encoding: Encoding, labels: Numbers, words: Integers, lengths: Integers) -> Flags:
    """For each place, which is a word's id in a sentence of some length, and each label."""
    with _running(encoding) as coder:
        return _permitted(coder, labels, words, lengths)


def random_decodings(
    encoding: Encoding, length: int, count: int, generator: np.random.Generator
) -> Integers:
    """What is decoded if each word draws one of the labels that are permitted at its place."""
    with _running(encoding) as coder:
        labels = _draw(coder, length, count, encoding.parts, generator)
    offsets = length * np.arange(count + 1)
    return decoded(encoding, labels, np.zeros(len(labels), np.int32), offsets)


@contextmanager
def _running(encoding: Encoding) -> Iterator[Coder]:
    coder = coder_of(encoding)
    try:
        yield coder
    except (IndexError, ArithmeticError) as error:
        raise ArcbiasError(
            f"the encoding {encoding.name} fails with {type(error).__name__} on a sentence. With"
            " NUMBA_DISABLE_JIT=1 in the environment, Python says on which line"
        ) from error


@kernel
def _encode(coder: Coder, heads: Integers, tags: Integers, offsets: Offsets, parts: int) -> Numbers:
    labels = np.empty((len(heads), parts), np.int64)
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        own = np.zeros((end - first + 1, parts), np.int64)
        own_heads, own_tags = np.full(len(own), NONE), np.zeros(len(own), np.int64)
        _put_after_the_root(heads[first:end], own_heads)
        _put_after_the_root(tags[first:end], own_tags)
        coder.encode(own_heads, own_tags, own)
        _copy(own[1:], labels[first:end])
    return labels


@kernel
def _decode(coder: Coder, labels: Numbers, tags: Integers, offsets: Offsets) -> Integers:
    heads = np.empty(len(labels), np.int32)
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        own = np.zeros((end - first + 1, labels.shape[1]), np.int64)
        _copy(labels[first:end], own[1:])
        found, own_tags = np.full(len(own), NONE), np.zeros(len(own), np.int64)
        _put_after_the_root(tags[first:end], own_tags)
        coder.decode(own, own_tags, found)
        for word in range(1, len(own)):
            is_sound = ROOT <= found[word] < len(own) and found[word] != word
            heads[first + word - 1] = found[word] if is_sound else NONE
    return heads


@kernel
def _permitted(coder: Coder, labels: Numbers, words: Integers, lengths: Integers) -> Flags:
    fits = np.ones((len(words), len(labels)), np.bool_)
    bounds = np.empty((labels.shape[1], 2), np.int64)
    for place in range(len(words)):
        word, length = words[place] + 0, lengths[place] + 0
        coder.bound(word, length, bounds)
        for label in range(len(labels)):
            for part in range(len(bounds)):
                fits[place, label] &= bounds[part, 0] <= labels[label, part] <= bounds[part, 1]
            fits[place, label] = fits[place, label] and coder.permits(labels[label], word, length)
    return fits


@kernel
def _draw(
    coder: Coder, length: int, count: int, parts: int, generator: np.random.Generator
) -> Numbers:
    labels, bounds = (
        np.empty((count * length, parts), np.int64),
        np.empty((length, parts, 2), np.int64),
    )
    for word in range(length):
        coder.bound(word + 1, length, bounds[word])
    label = np.empty(parts, np.int64)
    for row in range(len(labels)):
        word = row % length
        for _ in range(_MOST_REJECTIONS):
            for part in range(parts):
                lowest, highest = bounds[word, part, 0], bounds[word, part, 1]
                label[part] = lowest + int(generator.random() * (highest - lowest + 1))
                labels[row, part] = label[part]
            if coder.permits(label, word + 1, length):
                break
        else:
            raise ArcbiasError("the encoding permits hardly any of the labels within its ranges")
    return labels


@step
def _put_after_the_root(values: Integers, target: Numbers) -> None:
    for word in range(len(values)):
        target[word + 1] = values[word]


@step
def _copy(source: Numbers, target: Numbers) -> None:
    for word in range(len(source)):
        for part in range(source.shape[1]):
            target[word, part] = source[word, part]
