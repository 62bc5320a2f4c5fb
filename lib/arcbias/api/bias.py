"""What a transition system does: at random, and on a given tree."""

from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.seeds import generator_for
from arcbias.bias.counts import ARC_KINDS, ArcKind
from arcbias.bias.exact.registry import exact_counts, has_exact_counts
from arcbias.bias.reading import RandomArcs, Reading, is_counted
from arcbias.bias.sampling import count_arcs, random_heads
from arcbias.parsers.algorithm import Algorithm, AlgorithmLike
from arcbias.systems.configuration import NONE, ROOT
from arcbias.systems.replay import random_moves, replay
from arcbias.systems.system import Variant
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.checked import TreebankLike, arc_table_of, checked
from arcbias.treebank.parsable import check_lengths

LONGEST_SENTENCE = 1000
_USUAL_TREES, _MOST_TREES = 100_000, 10_000_000
_USUAL_WORK, _MOST_WORK = 100_000_000, 1_000_000_000
"""About ten seconds, and two minutes."""
_MOST_WORDS = 10_000_000
LONGEST_DERIVED = 200
"""Each row of a derivation lists the whole configuration."""


def inherent(
    algorithm: AlgorithmLike,
    length: int,
    *,
    random_arcs: RandomArcs = "words",
    covington_shift: bool = False,
    samples: int | None = None,
    seed: int = 0,
    **settings: Any,
) -> pl.DataFrame:
    """The `displacement` and `probability` of the arcs that a system builds when run at random.

    That is its inherent distribution, for sentences of `length` words. `settings` are the
    algorithm's, such as `root="right"`. By default the arcs between two words are counted.
    `random_arcs="built"` adds those from the root, and `covington_shift=True` lets Covington's
    systems Shift; docs/explanation/method.md explains both. If no arc counts, there are no rows.

    The column `method` says whether it is `exact`, as for four of the shipped systems up to
    200 words, or `sampled`, from `samples` random trees. By default those are 100,000, but
    fewer for `covington-np` in a long sentence.
    """
    _check_number("length", length, LONGEST_SENTENCE)
    reading = Reading.checked({"random_arcs": random_arcs, "covington_shift": covington_shift})
    walker = reading.walker(_variant(algorithm, settings))
    work = _work(walker, int(length))
    samples = min(_USUAL_TREES, _USUAL_WORK // work) if samples is None else samples
    _check_number("samples", samples, min(_MOST_TREES, _MOST_WORK // work))
    if has_exact_counts(walker, length):
        method, counts = "exact", exact_counts(walker, [length])
    else:
        lengths = np.full(int(samples), int(length))
        method, counts = "sampled", count_arcs(walker, lengths, generator_for(seed))
    return (
        counts.filter(is_counted(reading.random_arcs))
        .group_by("displacement")
        .agg(pl.col("count").sum())
        .sort("displacement")
        .select("displacement", probability=pl.col("count") / pl.col("count").sum())
        .with_columns(method=pl.lit(method))
    )


def random_trees(
    algorithm: AlgorithmLike, length: int, count: int, *, seed: int = 0, **settings: Any
) -> pl.DataFrame:
    """An arc table of `count` trees of `length` words, each built by moves chosen at random.

    Its column `kind` says whether a move attached the word to a `word` or to the `root`, or left it
    `unattached`. In the last two cases its head is 0.
    """
    _check_number("length", length, LONGEST_SENTENCE)
    variant = _variant(algorithm, settings)
    _check_number("count", count, min(_MOST_WORDS // length, _MOST_WORK // _work(variant, length)))
    heads = random_heads(variant, int(length), int(count), generator_for(seed)).ravel()
    kinds = pl.Series(list(ArcKind), dtype=ARC_KINDS).gather((heads <= ROOT) + 1 * (heads == NONE))
    words = pl.DataFrame({"id": np.tile(np.arange(1, length + 1), count), "head": heads.clip(ROOT)})
    words = words.with_columns(deprel=pl.when(head=0).then(pl.lit("root")).otherwise(pl.lit("dep")))
    return checked(words).select(*ARC_SCHEMA, kind=kinds)


def derive(
    algorithm: AlgorithmLike, sentence: TreebankLike | int, *, seed: int = 0, **settings: Any
) -> pl.DataFrame:
    """The moves by which a system's oracle builds the tree of one sentence, a row for each.

    Given a number of words in place of a sentence, it gives the moves of a random walk: those of
    the first of `random_trees` under the same `seed`.

    A row has the `move`, and the `head`, `dependent` and `deprel` of its arc if it builds one.
    Before those come the ids in the configuration that it is made in, as a list for each of the
    system's `origins`: `s` is the stack from its top, and `b` the buffer from its front.
    """
    if isinstance(sentence, int | Integral):
        _check_number("length", sentence, LONGEST_DERIVED)
        moves = random_moves(_variant(algorithm, settings), int(sentence), generator_for(seed))
        return moves.with_columns(deprel=pl.lit(None, pl.String))
    words = arc_table_of(sentence)
    if (sentences := int((words["id"] == 1).sum())) > 1:
        raise ArcbiasError(
            f"derive takes one sentence, and not {counted(sentences, 'sentence')}; choose one with"
            " words.filter(sentence=0)"
        )
    check_lengths(words, LONGEST_DERIVED)
    moves = replay(_variant(algorithm, settings), words["head"].to_list())
    labels = words.select(dependent="id", deprel="deprel")
    return moves.join(labels, "dependent", "left", maintain_order="left")


def _variant(algorithm: AlgorithmLike, settings: dict[str, Any]) -> Variant:
    given = {key: value for key, value in settings.items() if value is not None}
    chosen = Algorithm.of(algorithm).changed(**given)
    if chosen.variant is None:
        raise ArcbiasError(f"{chosen.name} has no transitions, so no inherent distribution")
    return chosen.variant


def _check_number(name: str, value: object, most: int) -> None:
    if not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ArcbiasError(f"{name} must be from 1 to {most} here, and whole, not {value!r}")


def _work(variant: Variant, length: int) -> int:
    """Of one tree, in words. A walk that compares each word with all before it takes longer."""
    looks_back = variant.system.scans and not variant.options
    return length * (1 + length // 50 if looks_back else 1)
