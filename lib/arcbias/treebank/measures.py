"""The table of sentences: the distance, its baselines and the shape of each tree."""

from itertools import pairwise

import numpy as np
import polars as pl

from arcbias._core.jit import Offsets
from arcbias.treebank.arcs import ARC_SCHEMA, head_rows, sentence_offsets
from arcbias.treebank.checked import own_columns
from arcbias.treebank.discontinuity import discontinuity
from arcbias.treebank.reader import NAMING_COLUMNS

_WORDS_AT_ONCE = 50_000
"""So that the memory for the work is used again."""
_PLACE = ("sentence", "sent_id", "file", "line")
SENTENCE_SCHEMA = pl.Schema(
    {
        **{name: ARC_SCHEMA[name] for name in _PLACE},
        "length": pl.Int32(),
        "height": pl.Int32(),
        "total_distance": pl.Int64(),
        "random_distance": pl.Float64(),
        "random_projective_distance": pl.Float64(),
        "least_projective_distance": pl.Int64(),
        "crossings": pl.Int64(),
        "gap_degree": pl.Int32(),
        "is_projective": pl.Boolean(),
        "is_well_nested": pl.Boolean(),
        "max_flux": pl.Int32(),
        "mean_flux": pl.Float64(),
    }
)


def without_unmeasured(words: pl.DataFrame) -> pl.DataFrame:
    """Checking the other columns of a user's table would take longer than the measuring."""
    return words.drop(ARC_SCHEMA.keys() - {*_PLACE, "id", "form", "head"}, strict=False)


def with_measures(table: pl.DataFrame) -> pl.DataFrame:
    """What `measured` gives, and each own column that has one value in each sentence."""
    result, is_first = measured(table), table["id"] == 1
    return result.with_columns(
        column.filter(is_first)
        for column in own_columns(table)
        if column.name not in result
        and not column.dtype.is_object()
        and (is_first | column.eq_missing(column.shift())).all()
    )


def measured(words: pl.DataFrame) -> pl.DataFrame:
    """A row for each sentence of a table that has been checked."""
    offsets = sentence_offsets(words)
    cuts = offsets[np.searchsorted(offsets, np.arange(0, len(words), _WORDS_AT_ONCE))]
    pieces = pairwise(np.union1d(cuts, [len(words)]).tolist())
    return pl.concat(_measured(words[start:end]) for start, end in pieces)


def _measured(words: pl.DataFrame) -> pl.DataFrame:
    offsets, heads, rows = sentence_offsets(words), head_rows(words), np.arange(len(words))
    starts, lengths, is_arc = offsets[:-1], np.diff(offsets), heads != rows
    sizes = words["subtree_size"].to_numpy().astype(np.int64)

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, dtype=np.int64)

    def most(values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, starts)

    arcs, distance = total(is_arc), total(np.abs(heads - rows))
    dependents = np.bincount(heads[is_arc], minlength=len(words))
    crossings, is_ill_nested, gaps = discontinuity(words)
    gap_degree = most(gaps)
    measures = {
        "length": lengths,
        "height": most(words["depth"].to_numpy()),
        "total_distance": distance,
        "random_distance": arcs * (lengths + 1) / 3,
        # Alemany-Puig & Ferrer-i-Cancho (2022), summed over the trees of a sentence.
        "random_projective_distance": total(sizes * (2 * dependents + 1) - ~is_arc) / 6,
        "least_projective_distance": arcs + total(sizes * _fewest_arcs_over(heads, sizes)),
        "crossings": total(crossings),
        "gap_degree": gap_degree,
        "is_projective": gap_degree == 0,
        "is_well_nested": ~most(is_ill_nested),
        "max_flux": most(_flux(heads)),
        "mean_flux": pl.Series(distance / np.maximum(lengths - 1, 1)).set(
            pl.Series(lengths == 1), None
        ),
    }
    names = [name for name in (*NAMING_COLUMNS, *_PLACE) if name in words]
    table = words.select(names)[starts].with_columns(**measures)
    return table.cast({name: SENTENCE_SCHEMA[name] for name in measures})


def _fewest_arcs_over(heads: Offsets, sizes: Offsets) -> Offsets:
    """In the shortest projective order, the arcs at a word's head that pass over its subtree.

    Dependents fill the two sides of their head in turn, the largest outermost (Gildea & Temperley
    2007). The arc to the head itself passes over the second side.
    """
    is_arc = heads != np.arange(len(heads))
    arcs = np.flatnonzero(is_arc)
    arcs = arcs[np.argsort(heads[arcs] * (sizes.max() + 1) - sizes[arcs], kind="stable")]
    larger_siblings = np.arange(len(arcs)) - np.searchsorted(heads[arcs], heads[arcs])
    passing = np.zeros_like(heads)
    passing[arcs] = (larger_siblings + is_arc[heads[arcs]]) // 2
    return passing


def _flux(heads: Offsets) -> Offsets:
    """The arcs that pass over the gap after each word."""
    rows = np.arange(len(heads))
    starting, ending = (
        np.bincount(end(rows, heads), minlength=len(heads)) for end in (np.minimum, np.maximum)
    )
    return np.cumsum(starting - ending)
