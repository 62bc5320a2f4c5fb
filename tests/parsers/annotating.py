"""What the tests and the benchmarks of given arcs and of confidence share."""

import numpy as np
import polars as pl
from scipy.stats import rankdata


def is_right(parsed, gold):
    return ((parsed["head"] == gold["head"]) & (parsed["deprel"] == gold["deprel"])).to_numpy()


def auc(chances, right):
    """The chance that a right arc is surer than a wrong one."""
    count = right.sum()
    return (rankdata(chances)[right].sum() - count * (count + 1) / 2) / count / (~right).sum()


def with_some_arcs(gold, share, tags=False):
    """The words with a random share of their arcs, and which those are."""
    is_given = np.random.default_rng(0).random(len(gold)) < share
    blanks = () if tags else ("lemma", "upos", "xpos", "feats")
    arcs = (pl.when(pl.Series(is_given)).then(name).alias(name) for name in ("head", "deprel"))
    return gold.with_columns(arcs, **dict.fromkeys(blanks, pl.lit("_"))), is_given
