"""Which algorithms have exact counts, and those counts as a table."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np
import polars as pl

from arcbias.bias.counts import ROOT_ARC, UNATTACHED, WORD_ARC, count_table, no_counts
from arcbias.bias.exact import arc_eager, arc_standard, covington, stack_projective
from arcbias.bias.exact.expected import ByLength
from arcbias.systems.registry import SHIPPED
from arcbias.systems.system import Variant

LONGEST_EXACT = 200
"""The recurrences take the fourth power of the length."""
_ROUNDED_UP_TO = 50

_Solver = Callable[[int], ByLength]
_SOLVERS: dict[Variant, _Solver] = {
    Variant(SHIPPED["arc-eager"]): arc_eager.solve,
    Variant(SHIPPED["arc-standard"]): arc_standard.solve,
    Variant(SHIPPED["stack-projective"]): stack_projective.solve,
    Variant(SHIPPED["covington"]): partial(covington.solve, allow_shift=False),
    Variant(SHIPPED["covington"], options=frozenset({"allow_shift"})): partial(
        covington.solve, allow_shift=True
    ),
}


def has_exact_counts(variant: Variant, length: int) -> bool:
    return length <= LONGEST_EXACT and _solver(variant) is not None


def exact_counts(variant: Variant, lengths: Sequence[int]) -> pl.DataFrame:
    """The expected `count` per tree of each `length`, `kind` and `displacement`."""
    longest = max(lengths)
    size = -(-longest // _ROUNDED_UP_TO) * _ROUNDED_UP_TO
    expected = _solved(_solver(variant), size)
    counts = no_counts(len(lengths), longest)
    for row, length in zip(counts, lengths, strict=True):
        head_left, head_right, root, unattached = expected(length)
        away = np.arange(1, length + 1)
        row[WORD_ARC, longest - away] = head_left[away]
        row[WORD_ARC, longest + away[:-1]] = head_right[away[:-1]]
        row[ROOT_ARC, longest - away] = root[away]
        row[UNATTACHED, longest - away] = unattached[away]
    return count_table(counts, lengths)


def _solver(variant: Variant) -> _Solver | None:
    """It goes by a system's steps and not by its name, so an edited copy gets no recurrence."""
    for known, solver in _SOLVERS.items():
        is_alike = (known.root, known.options) == (variant.root, variant.options)
        if is_alike and known.system.walks_like(variant.system):
            return solver
    return None


@lru_cache(maxsize=16)
def _solved(solver: _Solver, longest: int) -> ByLength:
    return solver(longest)
