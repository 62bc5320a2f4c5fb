"""An algorithm's inherent distribution: the displacements that it builds when run at random."""

from numbers import Integral

import numpy as np
import polars as pl

from arcbias.errors import ArcbiasError
from arcbias.transitions.algorithm import Algorithm, RootPosition
from arcbias.transitions.registry import SYSTEMS
from arcbias.walks.exact.registry import exact_counts, has_exact_counts
from arcbias.walks.reading import RandomArcs, Reading, is_counted
from arcbias.walks.sampling import count_arcs

LONGEST_SENTENCE = 1000
_USUAL_TREES, _MOST_TREES = 100_000, 10_000_000
_USUAL_WORK, _MOST_WORK = 100_000_000, 1_000_000_000
"""About ten seconds, and two minutes."""


def inherent(
    algorithm: str,
    length: int,
    *,
    root: RootPosition | None = None,
    allow_reduce: bool | None = None,
    random_arcs: RandomArcs = "words",
    covington_shift: bool = False,
    samples: int | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """The `displacement` and `probability` of an algorithm's arcs in sentences of one length.

    `algorithm` is a system's name or the path of a file of settings, which `root` and
    `allow_reduce` override. `random_arcs` and `covington_shift` are the settings of the reading,
    and default to the matched one, which counts the arcs between words. If no arc counts, the table
    has no rows.

    The column `method` says whether it is `exact`, as for the four systems with a recurrence up to
    200 words, or `sampled`, from `samples` random trees. By default those are 100,000, but
    fewer for `covington-np` in a long sentence.
    """
    if not isinstance(length, Integral) or not 1 <= length <= LONGEST_SENTENCE:
        raise ArcbiasError(f"length must be from 1 to {LONGEST_SENTENCE} words, not {length!r}")
    reading = Reading.checked({"random_arcs": random_arcs, "covington_shift": covington_shift})
    options = {"root": root, "allow_reduce": allow_reduce}
    given = {key: value for key, value in options.items() if value is not None}
    walker = reading.walker(Algorithm.named(str(algorithm)).changed(**given))
    work = _work(walker, int(length))
    most = min(_MOST_TREES, _MOST_WORK // work)
    samples = min(_USUAL_TREES, _USUAL_WORK // work) if samples is None else samples
    if not isinstance(samples, Integral) or not 1 <= samples <= most:
        raise ArcbiasError(
            f"samples must be a whole number from 1 to {most:,} here, not {samples!r}"
        )
    if has_exact_counts(walker, length):
        method, counts = "exact", exact_counts(walker, [length])
    else:
        lengths = np.full(int(samples), int(length))
        method, counts = "sampled", count_arcs(walker.rules, lengths, np.random.default_rng(seed))
    return (
        counts.filter(is_counted(reading.random_arcs))
        .group_by("displacement")
        .agg(pl.col("count").sum())
        .sort("displacement")
        .select("displacement", probability=pl.col("count") / pl.col("count").sum())
        .with_columns(method=pl.lit(method))
    )


def _work(walker: Algorithm, length: int) -> int:
    """Of one tree, in words. A walk that compares each word with all before it takes longer."""
    system = SYSTEMS[walker.system]
    looks_back = system.scans and not system.projective and not walker.allow_shift
    return length * (1 + length // 50 * looks_back)
