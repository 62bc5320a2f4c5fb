"""What the linear parser has learnt, as the bytes that a model's file holds."""

import io
import json
from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias._core.jit import Integers
from arcbias.parsers.damage import reporting_damage
from arcbias.parsers.features.encoding import Vocabularies
from arcbias.parsers.features.extraction import Keys
from arcbias.parsers.lifting import LABEL
from arcbias.parsers.linear.weights import Floats
from arcbias.systems.configuration import NONE

_MOVES_OF_FORMAT_1 = ("SHIFT", "REDUCE", "LEFT", "RIGHT", "SWAP", "NO_ARC", "SWITCH")
"""That format numbered the moves of all systems together, and did not list them."""


class Payload(NamedTuple):
    """`features` has the default ones written out, as they were when it was trained."""

    features: list[str]
    vocabularies: Vocabularies
    root_label: str
    classes: Integers
    keys: Keys
    matrix: Floats

    def to_bytes(self, move_names: list[str]) -> bytes:
        """NumPy's format, with JSON for the text, and only the weights that are not zero."""
        description = {
            "algorithm": {"features": self.features},
            "moves": move_names,
            "vocabularies": {name: values.to_list() for name, values in self.vocabularies.items()},
            "root_label": self.root_label,
        }
        rows, columns = np.divmod(np.flatnonzero(self.matrix), self.matrix.shape[1])
        weights_per_row = np.bincount(rows, minlength=len(self.keys)).astype(np.uint16)
        np.savez(
            content := io.BytesIO(),
            description=np.frombuffer(
                json.dumps(description, ensure_ascii=False).encode(), np.uint8
            ),
            classes=self.classes,
            keys=self.keys[weights_per_row > 0],
            weights_per_row=weights_per_row[weights_per_row > 0],
            columns=columns.astype(np.uint16),
            weights=self.matrix[rows, columns],
        )
        return content.getvalue()


def read_payload(content: bytes, move_names: list[str]) -> Payload:
    """The kernels check no bounds, so whatever they will index by is checked here."""
    with reporting_damage(), np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        description = json.loads(arrays["description"].tobytes())
        vocabularies = {
            name: pl.Series(values, dtype=pl.String)
            for name, values in description["vocabularies"].items()
        }
        classes, keys = (
            np.array(arrays["classes"], np.int32),
            arrays["keys"].astype(np.uint64).ravel(),
        )
        moves, labels = classes.T
        is_known = (labels == NONE) | (
            (labels >= 0) & (labels & LABEL < len(vocabularies["deprel"]))
        )
        if classes.ndim != 2 or not ((moves >= 0) & is_known).all():
            raise ValueError("a class is out of range")
        stored = description.get("moves", _MOVES_OF_FORMAT_1)
        classes[:, 0] = [move_names.index(stored[move]) for move in moves]
        matrix = np.zeros((len(keys), len(classes)), np.float32)
        rows = np.repeat(np.arange(len(keys)), arrays["weights_per_row"])
        matrix[rows, arrays["columns"]] = arrays["weights"]
        features, root_label = description["algorithm"]["features"], str(description["root_label"])
        return Payload(
            features, vocabularies, root_label, np.ascontiguousarray(classes), keys, matrix
        )
