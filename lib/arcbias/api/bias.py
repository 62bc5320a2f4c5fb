"""What a parser builds when its choices are random."""

from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.seeds import generator_for
from arcbias.bias.counts import ARC_KINDS, ArcKind
from arcbias.bias.drawn import drawn_trees
from arcbias.bias.exact.registry import exact_counts, has_exact_counts
from arcbias.bias.reading import RandomArcs, Reading, is_counted
from arcbias.bias.sampling import random_heads
from arcbias.encodings.coding import random_decodings
from arcbias.encodings.encoding import Encoding
from arcbias.engine.distributions import Walker, count_random_arcs, walker_of
from arcbias.parsers.algorithm import Algorithm, AlgorithmLike
from arcbias.systems.configuration import NONE, ROOT
from arcbias.systems.system import Variant
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.checked import checked

LONGEST_SENTENCE = 1000
_USUAL_TREES, _MOST_TREES = 100_000, 10_000_000
_USUAL_WORK, _MOST_WORK = 100_000_000, 1_000_000_000
"""About ten seconds, and two minutes."""
_MOST_WORDS = 10_000_000


def inherent(
    algorithm: AlgorithmLike,
    length: int,
    *,
    random_arcs: RandomArcs = "words",
    covington_shift: bool = False,
    repair: bool = True,
    samples: int | None = None,
    seed: int = 0,
    **settings: Any,
) -> pl.DataFrame:
    """The `displacement` and `probability` of the arcs that a parser builds when run at random.

    That is its inherent distribution, for sentences of `length` words. `settings` are the
    algorithm's, such as `root="right"`. By default the arcs between two words are counted.
    `random_arcs="built"` adds those from the root, and `covington_shift=True` lets Covington's
    systems Shift; docs/explanation/method.md explains both. If no arc counts, there are no rows.

    The column `method` says whether it is `exact`, as for four of the shipped systems up to
    200 words, or `sampled`, from `samples` random trees. By default those are 100,000, but
    fewer in a long sentence for `covington-np` and for parsers that make no moves.

    An encoding, `mst` and a parser of yours with `random_trees` have a distribution too. Its column
    `repaired` has the part of each probability that the repair made, so the column's sum is the
    share of such arcs. With `repair=False`, an encoding's arcs are counted as they were decoded.
    """
    check_number("length", length, LONGEST_SENTENCE)
    reading = Reading.checked({"random_arcs": random_arcs, "covington_shift": covington_shift})
    walker = walker_of(with_settings(algorithm, settings), reading)
    work = _work(walker, length := int(length))
    samples = min(_USUAL_TREES, _USUAL_WORK // work) if samples is None else samples
    check_number("samples", samples, min(_MOST_TREES, _MOST_WORK // work))
    method, generator = "sampled", generator_for(seed)
    if not repair:
        counts = _before_the_repair(walker, length, int(samples), generator)
    elif isinstance(walker, Variant) and has_exact_counts(walker, length):
        method, counts = "exact", exact_counts(walker, [length])
    else:
        counts = count_random_arcs(walker, np.full(int(samples), length), generator)
    amounts = pl.selectors.by_name("count", "repaired", require_all=False)
    return (
        counts.filter(is_counted(reading.random_arcs))
        .group_by("displacement")
        .agg(amounts.sum())
        .sort("displacement")
        .with_columns(amounts / pl.col("count").sum(), method=pl.lit(method))
        .rename({"count": "probability"})
    )


def _before_the_repair(
    walker: Walker, length: int, count: int, generator: np.random.Generator
) -> pl.DataFrame:
    if isinstance(walker, Variant) or not isinstance(walker.spelling, Encoding):
        raise ArcbiasError("only an encoding has a repair, so leave out repair=False")
    heads = random_decodings(walker.spelling, length, count, generator)
    displacements = (heads - np.arange(len(heads)) % length - 1)[heads > ROOT]
    counts = pl.Series("displacement", displacements, pl.Int32).value_counts()
    return counts.with_columns(kind=pl.lit(ArcKind.WORD, ARC_KINDS))


def random_trees(
    algorithm: AlgorithmLike, length: int, count: int, *, seed: int = 0, **settings: Any
) -> pl.DataFrame:
    """An arc table of `count` trees of `length` words, each built by choices made at random.

    Its column `kind` says whether a move attached the word to a `word` or to the `root`, or left it
    `unattached`. In the last two cases its head is 0. A parser that makes no moves leaves no word
    unattached, and its column `is_repaired` marks the arcs that the repair made.
    """
    check_number("length", length, LONGEST_SENTENCE)
    walker = walker_of(with_settings(algorithm, settings), Reading())
    check_number("count", count, min(_MOST_WORDS // length, _MOST_WORK // _work(walker, length)))
    draws, marks = (int(length), int(count), generator_for(seed)), {}
    if isinstance(walker, Variant):
        heads = random_heads(walker, *draws).ravel()
    else:
        pieces = zip(*drawn_trees(walker.random_trees, *draws), strict=True)
        heads, marks["is_repaired"] = map(np.concatenate, pieces)
    kinds = pl.Series(list(ArcKind), dtype=ARC_KINDS).gather((heads <= ROOT) + 1 * (heads == NONE))
    words = pl.DataFrame({"id": np.tile(np.arange(1, length + 1), count), "head": heads.clip(ROOT)})
    words = words.with_columns(deprel=pl.when(head=0).then(pl.lit("root")).otherwise(pl.lit("dep")))
    return checked(words).select(*ARC_SCHEMA, kind=kinds, **marks)


def with_settings(algorithm: AlgorithmLike, settings: dict[str, Any]) -> Algorithm:
    given = {key: value for key, value in settings.items() if value is not None}
    return Algorithm.of(algorithm).changed(**given)


def check_number(name: str, value: object, most: int) -> None:
    if not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ArcbiasError(f"{name} must be from 1 to {most} here, and whole, not {value!r}")


def _work(walker: Walker, length: int) -> int:
    """Of one tree, in words. One that compares each word with all before it takes longer."""
    if not isinstance(walker, Variant):
        return length * (2 + length // 10)
    looks_back = walker.system.scans and not walker.options
    return length * (1 + length // 50 if looks_back else 1)
