"""Put back the given arcs that a parser's search has lost, and keep the parse a tree."""

import numpy as np
import polars as pl

from arcbias._core.jit import Flags, Integers
from arcbias.parsers.guided import GIVEN_HEAD, GIVEN_LABEL
from arcbias.parsers.margins import CONFIDENCE
from arcbias.parsers.roots import Roots
from arcbias.parsers.spanning import best_tree
from arcbias.treebank.arcs import sentence_numbers, sentence_offsets

_PREDICTED_ARC, _ARC_FROM_GRANDPARENT, _ARC_FROM_A_ROOT, _PER_WORD_AWAY = 4.0, 2.0, 1.0, 1e-4
"""How much a tree that must be mended wants each arc."""
_MISPLACED_ROOT = 100.0
"""Against a root on a word whose given relation is that of a dependent."""


def holding_given_arcs(parsed: pl.DataFrame, roots: Roots, is_single: bool) -> pl.DataFrame:
    """Each parse that does not hold its given arcs becomes the nearest tree that does."""
    heads, wanted = parsed["head"].to_numpy().copy(), parsed[GIVEN_HEAD].fill_null(-1).to_numpy()
    of_a_root = parsed[GIVEN_LABEL].is_in([*roots.labels, *roots.reserved])
    is_dependent, on_root = ~of_a_root.fill_null(True).to_numpy(), heads == 0
    offsets, sentence = sentence_offsets(parsed), sentence_numbers(parsed)
    is_wrong = np.where(wanted >= 0, wanted != heads, is_dependent & on_root)
    is_wrong |= is_single & (wanted == 0) & (np.bincount(sentence, on_root)[sentence] > 1)
    for own in (slice(*offsets[number : number + 2]) for number in np.unique(sentence[is_wrong])):
        heads[own] = _nearest_tree(heads[own], wanted[own], is_dependent[own], is_single)
    is_moved, label = pl.Series("moved", heads != parsed["head"].to_numpy()), pl.col("deprel")
    parsed = parsed.with_columns(head=heads)
    if CONFIDENCE in parsed:
        parsed = parsed.with_columns(parsed[CONFIDENCE].cast(pl.Float64).set(is_moved, -np.inf))
    return parsed.with_columns(
        deprel=pl.when(is_moved & (pl.col("head") == 0))
        .then(pl.lit(roots.labels[0]))
        .when(is_moved & label.is_in(roots.reserved))
        .then(pl.lit("dep"))
        .otherwise(label)
    )


def _nearest_tree(
    heads: Integers, wanted: Integers, is_dependent: Flags, is_single: bool
) -> Integers:
    words, is_given = np.arange(len(heads)), wanted >= 0
    scores = -_PER_WORD_AWAY * np.abs(np.arange(len(heads) + 1) - words[:, None] - 1.0)
    own = np.append(0, np.where(is_given, wanted, heads))
    scores[:, 1:] += _ARC_FROM_A_ROOT * (own[1:] == 0)
    scores[words, own[heads]] += _ARC_FROM_GRANDPARENT
    scores[words, heads] += _PREDICTED_ARC
    scores[is_dependent, 0] -= _MISPLACED_ROOT
    scores[is_given] = -np.inf
    scores[is_given, wanted[is_given]] = 0
    return best_tree(scores, single_root=is_single)
