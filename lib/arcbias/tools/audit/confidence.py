"""How often a suggestion like this one is what the treebank has.

Five parsers that agree on a determiner are nearly always right, and five that agree on a
prepositional phrase are often wrong. A logistic regression learns such things from the treebank
itself. It sees the parses and the rest of the tree, but never the word's own annotated arc.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

Floats = NDArray[np.float64]

_PENALTY, _MOST_STEPS = 3.0, 100
_MARKERS = ("case", "mark", "cc")
_BY_THEMSELVES = (
    *("votes", "head_votes", "relation_votes", "pred_reach", "votes_before", "votes_after"),
    *("votes_at_head", "differs_before", "differs_after", "differs_at_head", "differing_below"),
    *("differing_around", "turns_an_arc"),
)
_WITH_THE_RELATION = (
    (),
    *((name,) for name in ("votes", "upos", "feats", "word", "pred_reach", "pred_head_lemma")),
    *((name,) for name in ("relation_before", "relation_after", "relation_at_head")),
    *((name,) for name in ("relations_below", "marker", "has_twin", "case", "agreement")),
    ("upos", "pred_head_upos", "direction"),
    ("upos", "pred_head_upos", "pred_reach"),
    ("word", "pred_head_upos"),
    ("case", "pred_head_upos"),
    ("case", "pred_head_lemma"),
    ("lemma", "pred_head_lemma"),
    *(
        ("pred_reach", f"{name}_{side}")
        for name in ("upos", "reach")
        for side in ("before", "after")
    ),
)
_FEATURES = (
    *((name,) for name in _BY_THEMSELVES),
    *(("pred_deprel", *names) for names in _WITH_THE_RELATION),
)


def log_odds(words: pl.DataFrame, folds: NDArray[np.int64]) -> Floats:
    """Of each suggestion's being right. A word's figure is learnt from the other folds."""
    matrix, is_right = _indicators(_with_context(words)), ~words["differs"].to_numpy()
    odds = np.empty(len(words))
    for fold in np.unique(folds):
        own, others = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        odds[own] = matrix[own] @ _fitted(matrix[others], is_right[others].astype(float))
    return odds


def _with_context(words: pl.DataFrame) -> pl.DataFrame:
    head, differs, relation = pl.col("pred_head_row"), pl.col("differs"), pl.col("deprel_base")
    below = words.group_by(row="head_row").agg(
        differing_below=differs.sum().clip(upper_bound=2),
        relations_below=relation.filter(relation != "punct").unique().sort().str.join(" "),
        marker=pl.col("word").filter(relation.is_in(_MARKERS)).first(),
    )
    twins = words.group_by(pred_head_row="head_row", pred_deprel="deprel").len("twins")
    near = {
        "votes": pl.col("votes"),
        "differs": differs,
        "upos": pl.col("upos"),
        "relation": pl.col("deprel"),
        "reach": pl.col("reach").clip(-2, 2),
    }
    features = pl.col("feats").str.split("|")
    shared = features.list.set_intersection(features.gather(head))
    others = differs.sum().over("split", "sentence") - differs.cast(pl.Int32)
    return (
        words.join(below, "row", "left", maintain_order="left")
        .join(twins, ["pred_head_row", "pred_deprel"], "left", maintain_order="left")
        .with_columns(
            **{f"{name}_before": each.shift(1) for name, each in near.items()},
            **{f"{name}_after": each.shift(-1) for name, each in near.items()},
            **{f"{name}_at_head": each.gather(head) for name, each in near.items()},
            case=pl.col("feats").str.extract("Case=([^|]*)"),
            agreement=shared.list.eval(pl.element().str.extract("^[^=]*", 0))
            .list.sort()
            .list.join("|"),
            direction=pl.col("pred_reach").sign(),
            turns_an_arc=pl.col("head_row").gather(head) == pl.col("row"),
            has_twin=pl.col("twins").fill_null(0) > (~differs).cast(pl.UInt32),
            differing_around=10 * others // (pl.col("sentence_length") + 2),
        )
    )


def _indicators(words: pl.DataFrame) -> csr_array:
    """A column for each value of each feature."""
    ranks = words.select(pl.struct(each).rank("dense").alias(str(each)) for each in _FEATURES)
    values = ranks.to_numpy().astype(np.int64) - 1
    sizes = values.max(axis=0) + 1
    columns = (values + sizes.cumsum() - sizes).ravel()
    starts = np.arange(0, len(columns) + 1, len(_FEATURES))
    return csr_array((np.ones(len(columns)), columns, starts), (len(words), int(sizes.sum())))


def _fitted(matrix: csr_array, answers: Floats) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = matrix @ weights
        value = (np.logaddexp(0, odds) - answers * odds).sum() + _PENALTY / 2 * (weights**2).sum()
        return value, matrix.T @ (expit(odds) - answers) + _PENALTY * weights

    start = np.zeros(matrix.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _MOST_STEPS}).x
