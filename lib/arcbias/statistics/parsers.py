"""Is one parser better than another, beyond the chance in the test sentences and in training?

The variance of a difference is the sum of two. One is over the sentences, for the mean of all
seeds' parses. The other is over the seeds. The first holds a little of the second, so the test
errs on the safe side.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl
import scipy

from arcbias.evaluation.intervals import Moments, least_p
from arcbias.statistics.resampling import holm

NOISE_SCHEMA = {"first": str, "second": str, "variance": float, "sentences": float}
_PAIR = ["treebank", "first", "second"]
_NO_VARIANCE = 1e-12


def sentence_noise(tallies: Sequence[tuple[str, pl.DataFrame]], measure: str) -> pl.DataFrame:
    """For each two parsers, the variance over the test sentences of the difference in their scores.

    `tallies` has a parser's name with each of its tables from `Treebank.tally`, all for one test
    set. `measure` is `"las"` or `"uas"`. The result is for `score_differences`.
    """
    entries, right = list(dict(tallies)), {"las": "arcs", "uas": "heads"}[measure]
    counts = pl.concat(
        tally.select(
            "sentence",
            "predicted",
            gold="words",
            gold_correct=right,
            predicted_correct=right,
            parser=entries.index(entry),
            bin=0,
        )
        for entry, tally in tallies
    )
    estimate = Moments.of(counts, ["bin"], len(entries)).estimate("f1")
    shared = 100**2 * estimate.covariance[0]
    rows = [
        (
            entries[a],
            entries[b],
            shared[a, a] + shared[b, b] - 2 * shared[a, b],
            estimate.sentences[0],
        )
        for a, b in combinations(range(len(entries)), 2)
    ]
    return pl.DataFrame(rows, NOISE_SCHEMA, orient="row")


def score_differences(by_seed: pl.DataFrame, noise: pl.DataFrame) -> pl.DataFrame:
    """Each two parsers' `difference`, from `low` to `high`, with its `p` and `p_holm`.

    `by_seed` has the `score` of each `treebank`, `entry` (a parser's name) and `seed`. `noise` has
    each `treebank` with its `sentence_noise`. Holm's correction is over the pairs of a treebank.

    A null `treebank` stands for the mean over all of them, where there are several.
    """
    gaps = (
        noise.join(
            by_seed.rename({"entry": "first"}), ["treebank", "first"], maintain_order="left_right"
        )
        .join(
            by_seed.rename({"entry": "second"}),
            ["treebank", "second", "seed"],
            maintain_order="left",
        )
        .select(
            *_PAIR, "seed", "variance", "sentences", gap=pl.col("score") - pl.col("score_right")
        )
    )
    if (treebanks := by_seed["treebank"].n_unique()) > 1:
        # A small test set gives most of the variance, and so limits the degrees of freedom.
        variance = pl.col("variance").clip(_NO_VARIANCE)
        freedom = variance.sum() ** 2 / (variance**2 / (pl.col("sentences") - 1)).sum()
        means = gaps.group_by("first", "second", "seed", maintain_order=True).agg(
            pl.mean("gap"), variance.sum() / treebanks**2, sentences=freedom + 1, n=pl.len()
        )
        gaps = pl.concat([gaps, means.filter(n=treebanks).drop("n")], how="diagonal")
    pairs = gaps.group_by(_PAIR, maintain_order=True).agg(
        pl.first("variance", "sentences"),
        difference=pl.mean("gap"),
        of_seeds=pl.var("gap").fill_null(0) / pl.len(),
        seeds=pl.len(),
    )
    corrected = pl.col("p").map_batches(lambda p: pl.Series(holm(p.to_numpy())), pl.Float64)
    tested = pairs.select(*_PAIR, "difference").hstack(_tested(pairs))
    return tested.with_columns(p_holm=corrected.over("treebank")).fill_nan(None)


def _tested(pairs: pl.DataFrame) -> pl.DataFrame:
    """The degrees of freedom are Satterthwaite's."""
    columns = pairs["difference", "variance", "sentences", "of_seeds", "seeds"].cast(pl.Float64)
    difference, of_sentences, sentences, of_seeds, seeds = columns.to_numpy().T
    of_sentences = of_sentences.clip(_NO_VARIANCE)
    total = of_sentences + of_seeds
    with np.errstate(all="ignore"):
        shares = of_sentences**2 / (sentences - 1) + of_seeds**2 / np.maximum(seeds - 1, 1)
        freedom = np.where(sentences > 1, total**2 / shares, np.nan)
    margin = scipy.special.stdtrit(freedom, 0.975) * np.sqrt(total)
    p = 2 * scipy.special.stdtr(freedom, -np.abs(difference) / np.sqrt(total))
    ends = {"low": difference - margin, "high": difference + margin}
    return pl.DataFrame({**ends, "p": np.maximum(p, least_p(sentences))})
