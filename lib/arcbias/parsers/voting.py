"""The tree that several parses of the same words agree on most."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from arcbias._core.jit import Flags, Offsets
from arcbias.parsers.spanning import best_tree
from arcbias.treebank.columns import coded, texts
from arcbias.treebank.trees import cycle_starts

_TIE = 1e-6
"""The first parse's bonus, as a share of the least weight. Each next one gets half as much."""


def elected(
    parses: Sequence[pl.DataFrame],
    offsets: Offsets,
    weights: Sequence[float] | None = None,
    keeps_one_root: bool = True,
) -> pl.DataFrame:
    """Each word's `head` and `deprel`, and the share of the weight that has both as `votes`.

    Only arcs of the parses can be chosen. If it `keeps_one_root`, a sentence has one root wherever
    it has one in each parse.
    """
    heads = np.stack([each["head"].to_numpy() for each in parses])
    names = coded(pl.concat(each["deprel"] for each in parses))
    labels, words = names.codes.reshape(heads.shape), np.arange(heads.shape[1])
    given = np.array(weights or [1] * len(parses), float)[:, np.newaxis]
    own = given + _TIE * given.min() * 0.5 ** np.arange(len(parses))[:, np.newaxis]

    support = np.stack([(own * (heads == each)).sum(0) for each in heads])
    chosen = heads[support.argmax(0), words]
    is_single = (_per_sentence(heads == 0, offsets) == 1).all(0) & keeps_one_root
    # Most sentences need no search, since the heads with the most votes make a tree.
    is_faulty = _per_sentence(cycle_starts(chosen, offsets), offsets) > 0
    for sentence in np.flatnonzero(
        is_faulty | is_single & (_per_sentence(chosen == 0, offsets) > 1)
    ):
        rows, length = slice(*offsets[sentence : sentence + 2]), np.diff(offsets[sentence:][:2])[0]
        scores = np.full((length, length + 1), -np.inf)
        scores[np.arange(length), heads[:, rows]] = support[:, rows]
        chosen[rows] = best_tree(scores, single_root=is_single[sentence])

    has_it = heads == chosen
    support = np.stack([(own * has_it * (labels == each)).sum(0) for each in labels])
    label = labels[np.where(has_it, support, -1).argmax(0), words]
    votes = (given * has_it * (labels == label)).sum(0) / given.sum(0)
    columns = pl.Series("head", chosen), texts("deprel", names.values, label)
    return pl.DataFrame([*columns, pl.Series("votes", votes)])


def _per_sentence(holds: Flags, offsets: Offsets) -> Offsets:
    return np.add.reduceat(holds, offsets[:-1], axis=-1, dtype=np.int64)
