"""The classes that a transition-based parser chooses from. Each is a move with its label."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Integers
from arcbias.learning.weights import MOST_CLASSES
from arcbias.parsers.lifting import LABEL
from arcbias.systems.configuration import NONE
from arcbias.systems.derivation import Derivations


def find_classes(derivations: Derivations, moves: int) -> tuple[Integers, Integers]:
    """The classes as rows of a move and a label, the commonest first; and each move's class."""
    codes = (derivations.labels + 1) * moves + derivations.moves
    distinct, frequency = np.unique(codes, return_counts=True)
    if len(distinct) > MOST_CLASSES:
        raise ArcbiasError(
            f"the labels and their marks make {len(distinct):,} classes; the limit is"
            f" {MOST_CLASSES:,}"
        )
    order = np.argsort(-frequency, kind="stable")
    ranked, right_class = distinct[order], order.argsort()[distinct.searchsorted(codes)]
    classes = np.column_stack((ranked % moves, ranked // moves - 1)).astype(np.int32)
    return classes, right_class.astype(np.int32)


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
