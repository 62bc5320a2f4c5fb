"""The features of an arc, as hashes.

A feature's hash is the sum of its atoms' hashes, so a word's share is found once for all its arcs.
"""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Integers, Offsets
from arcbias.parsers.parser import Parser
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded

Hashes = NDArray[np.uint32]

# An atom is of the head or the dependent: its form, its tag, or the tag before or after it.
_ARC_FEATURES = """
    h.tag+d.tag  h.form+h.tag  h.form  h.tag  d.form+d.tag  d.form  d.tag
    h.form+h.tag+d.form+d.tag  h.tag+d.form+d.tag  h.form+h.tag+d.tag  h.form+d.form
    h.tag+d.ending+d.tag  h.ending+h.tag+d.tag
    h.tag+h.after+d.before+d.tag  h.before+h.tag+d.before+d.tag
    h.tag+h.after+d.tag+d.after  h.before+h.tag+d.tag+d.after
    h.tag+h.after+d.tag  h.before+h.tag+d.tag  h.tag+d.before+d.tag  h.tag+d.tag+d.after
"""
BOTH_TAGS = 0
"""The feature that is also joined with each tag between the two words."""
# Labels are chosen once the tree is built, so they can look at the dependent's outermost children.
_LABEL_FEATURES = """
    first.tag+d.tag+h.tag  first.form+d.tag+h.tag  last.tag+d.tag+h.tag  last.form+d.tag+h.tag
    first.tag+last.tag+d.tag+h.tag
"""
_UD_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_ENDING = 3
_ROOT = 1


class HashedWords(NamedTuple):
    """A row for each word, and a last one for the root."""

    as_head: Hashes
    as_dependent: Hashes
    tag_bits: NDArray[np.uint64]
    """One bit, which stands for the word's tag in a set."""
    offsets: Offsets
    root_side: int
    """-1 for before the sentence, 1 for after it, and 0 if an arc from the root has no features."""


def _atoms_of(words: pl.DataFrame, parser: Parser) -> dict[str, Hashes]:
    """Each atom's value for every word, and lastly for the root."""
    form, starts = words["form"].str.to_lowercase().str.normalize("NFC"), words["id"] == 1
    tag = _hashed(words[parser.tags])
    atoms = {
        "form": _hashed(form),
        "ending": _hashed(form.str.tail(_ENDING)),
        "tag": tag,
        "before": np.where(starts, 0, np.roll(tag, 1)),
        "after": np.where(np.roll(starts, -1), 0, np.roll(tag, -1)),
    }
    return {name: np.append(values, _ROOT).astype(np.uint32) for name, values in atoms.items()}


def arc_features(words: pl.DataFrame, parser: Parser) -> HashedWords:
    atoms = _atoms_of(words, parser)
    return HashedWords(
        _shares(atoms, "h", _ARC_FEATURES),
        _shares(atoms, "d", _ARC_FEATURES),
        np.uint64(1) << _tag_numbers(words[parser.tags], atoms["tag"]),
        sentence_offsets(words),
        {"left": -1, "none": 0, "right": 1}[parser.root],
    )


def label_features(words: pl.DataFrame, parser: Parser, heads: Integers) -> Hashes:
    """A row for the arc to each word. Every feature is joined with the arc's direction."""
    atoms, root = _atoms_of(words, parser), len(words)
    rows, ids = np.arange(root), words["id"].to_numpy()
    head = np.where(heads > 0, rows - ids + heads, root)
    first, last = np.full(root + 1, root), np.full(root + 1, -1)
    np.minimum.at(first, head, rows)
    np.maximum.at(last, head, rows)
    places = {"h": head, "d": rows, "first": first[:root], "last": last[:root]}
    hashes = _mixed((heads > ids).astype(np.uint32))[:, None]
    for role, place in places.items():
        hashes = hashes + _shares(atoms, role, _ARC_FEATURES + _LABEL_FEATURES)[place]
    return hashes


def _shares(atoms: Mapping[str, Hashes], role: str, text: str) -> Hashes:
    """What each word adds to each feature's hash when it plays a role."""
    features = text.split()
    shares = np.zeros((len(atoms["tag"]), len(features)), np.uint32)
    for column, feature in enumerate(features):
        for name, values in atoms.items():
            if (atom := f"{role}.{name}") in feature.split("+"):
                shares[:, column] += _mixed(values ^ np.uint32(_hash(f"{atom} of {feature}")))
    return shares


def _tag_numbers(tags: pl.Series, hashes: Hashes) -> NDArray[np.uint64]:
    """From 0 to 63. Each of UD's tags has its own, and other tags may share one."""
    numbers = {tag: number for number, tag in enumerate(_UD_TAGS.split())}
    known = tags.replace_strict(numbers, default=-1).to_numpy()
    return np.where(known < 0, hashes[:-1] % 64, known).astype(np.uint64)


def _hashed(column: pl.Series) -> Hashes:
    """Polars' own hash may change with its version, and a model has to outlive that."""
    own = coded(column)
    return own.spread(list(map(_hash, own.values)), np.uint32)


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


def _mixed(values: Hashes) -> Hashes:
    """MurmurHash3's finaliser: each bit of the result depends on all of the value's."""
    values = (values ^ values >> 16) * np.uint32(0x85EBCA6B)
    values = (values ^ values >> 13) * np.uint32(0xC2B2AE35)
    return np.asarray(values ^ values >> 16, np.uint32)
