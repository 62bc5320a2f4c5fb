"""What a linear model has learnt, as the bytes that a model's file holds."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from arcbias._core.jit import Integers
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.features.encoding import Vocabularies
from arcbias.parsers.features.extraction import Keys
from arcbias.parsers.lifting import LABEL
from arcbias.parsers.linear.weights import Floats
from arcbias.systems.configuration import NONE

_MOVES_OF_FORMAT_1 = ("SHIFT", "REDUCE", "LEFT", "RIGHT", "SWAP", "NO_ARC", "SWITCH")
"""That format numbered the moves of all systems together, and did not list them."""


class SparseWeights(NamedTuple):
    """The weights that are not zero, feature by feature. `columns` has the class of each."""

    keys: Keys
    weights_per_row: NDArray[np.uint16]
    columns: NDArray[np.uint16]
    weights: Floats

    @classmethod
    def of(cls, keys: Keys, matrix: Floats) -> Self:
        rows, columns = np.divmod(np.flatnonzero(matrix), matrix.shape[1])
        sizes = np.bincount(rows, minlength=len(keys)).astype(np.uint16)
        return cls(
            keys[sizes > 0], sizes[sizes > 0], columns.astype(np.uint16), matrix[rows, columns]
        )

    @classmethod
    def checked(cls, arrays: Mapping[str, Any], classes: int) -> Self:
        """The kernels check no bounds, so whatever they will index by is checked here."""
        kinds = np.uint64, np.uint16, np.uint16, np.float32
        own = cls(
            *(
                arrays[name].astype(kind).ravel()
                for name, kind in zip(cls._fields, kinds, strict=True)
            )
        )
        sizes = {int(own.weights_per_row.sum(dtype=np.int64)), len(own.columns), len(own.weights)}
        if len(own.keys) != len(own.weights_per_row) or len(sizes) > 1:
            raise ValueError("the weights do not fit their features")
        if (own.columns >= classes).any() or not (np.abs(own.weights) < 1e15).all():
            raise ValueError("a weight is out of range")
        return own

    def matrix(self, classes: int) -> Floats:
        matrix = np.zeros((len(self.keys), classes), np.float32)
        matrix[np.repeat(np.arange(len(self.keys)), self.weights_per_row), self.columns] = (
            self.weights
        )
        return matrix


class Payload(NamedTuple):
    """`features` has the default ones written out, as they were when it was trained."""

    features: list[str]
    vocabularies: Vocabularies
    root_label: str
    classes: Integers
    """Rows of a move and a label."""
    weights: SparseWeights
    """They may have one more column than there are classes, for the idle move of a beam."""

    def to_bytes(self, move_names: list[str]) -> bytes:
        description = {
            "algorithm": {"features": self.features},
            "moves": move_names,
            "vocabularies": {name: values.to_list() for name, values in self.vocabularies.items()},
            "root_label": self.root_label,
        }
        return as_bytes(description, classes=self.classes, **self.weights._asdict())


def as_bytes(description: Mapping[str, Any], **arrays: NDArray[Any]) -> bytes:
    """NumPy's format, with JSON for the text."""
    text = np.frombuffer(json.dumps(description, ensure_ascii=False).encode(), np.uint8)
    np.savez(content := io.BytesIO(), description=text, allow_pickle=False, **arrays)
    return content.getvalue()


def read_payload(content: bytes, move_names: list[str], has_idle_move: bool = False) -> Payload:
    with reporting_damage(), np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        description = json.loads(arrays["description"].tobytes())
        vocabularies = {
            name: pl.Series(values, dtype=pl.String)
            for name, values in description["vocabularies"].items()
        }
        stored = description.get("moves", _MOVES_OF_FORMAT_1)
        classes = checked_classes(
            arrays["classes"], stored, move_names, len(vocabularies["deprel"])
        )
        weights = SparseWeights.checked(arrays, len(classes) + has_idle_move)
        features, root_label = description["algorithm"]["features"], str(description["root_label"])
        return Payload(features, vocabularies, root_label, classes, weights)


def checked_classes(
    rows: ArrayLike, stored_moves: Sequence[str], move_names: list[str], labels: int
) -> Integers:
    """Stored rows of a move and a label, with the moves numbered as the system numbers them now."""
    classes = np.array(rows, np.int32, order="C")
    moves, own = classes.T
    is_known = (own == NONE) | ((own >= 0) & (own & LABEL < labels))
    if classes.ndim != 2 or not ((moves >= 0) & is_known).all():
        raise ValueError("a class is out of range")
    classes[:, 0] = [move_names.index(stored_moves[move]) for move in moves]
    return classes
