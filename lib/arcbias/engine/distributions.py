"""The tasks that set algorithms' inherent distributions against a test set's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.seeds import generator_for
from arcbias.bias.distributions import (
    bin_profiles,
    distribution,
    limit_emd,
    observed_counts,
    pooled,
    sampled_emd,
    weighted,
)
from arcbias.bias.drawn import count_drawn, expected_drawn
from arcbias.bias.exact.registry import has_exact_counts
from arcbias.bias.expectation import expected_counts
from arcbias.bias.reading import ObservedArcs, RandomArcs, Reading, is_counted
from arcbias.bias.sampling import count_arcs
from arcbias.encodings.registry import is_shipped
from arcbias.engine.sentences import Sentences
from arcbias.engine.treebank import Treebank
from arcbias.parsers.algorithm import CONTROL, Algorithm
from arcbias.parsers.source import ParseSource
from arcbias.runtime.tasks import Task
from arcbias.systems.system import Variant
from arcbias.treebank.bins import BINS, LONGEST_BINNED, UNBINNED

Estimator = Literal["sampled", "limit"]

OBSERVED = "observed"
"""The source of a distribution that no algorithm made."""
SETTINGS = pl.Schema(
    {"reading_random_arcs": str, "reading_observed_arcs": str, "reading_covington_shift": bool}
)
"""The columns that say which readings a row holds under."""
_WORDS_PER_SECOND = 2e6


Walker = Variant | ParseSource
"""What makes random trees: a system's moves, or else a parser's own `random_trees`."""


def count_random_arcs(
    walker: Walker, lengths: ArrayLike, generator: np.random.Generator
) -> pl.DataFrame:
    """Those of one random tree for each of the lengths."""
    if isinstance(walker, Variant):
        return count_arcs(walker, lengths, generator)
    return count_drawn(walker.random_trees, lengths, generator)


def walk(
    walker: Walker, words: pl.DataFrame, repetitions: int, seed: Sequence[object]
) -> pl.DataFrame:
    """One random tree for each sentence that falls in a bin, in each repetition."""
    lengths = words.filter(pl.col("sentence_length") <= LONGEST_BINNED, id=1)["sentence_length"]
    return pl.concat(
        count_random_arcs(walker, lengths, generator_for(*seed, each)).with_columns(repetition=each)
        for each in range(repetitions)
    )


def expect(walker: Walker, seed: Sequence[object]) -> pl.DataFrame:
    """The expected arcs of every length that falls in a bin. All treebanks share them."""
    if isinstance(walker, Variant):
        return expected_counts(walker, BINS[UNBINNED], generator_for(*seed))
    return expected_drawn(walker.random_trees, BINS[UNBINNED], generator_for(*seed))


def compare_distributions(
    words: pl.DataFrame, walks: Sequence[tuple[str, bool | None, Task]], estimator: Estimator
) -> dict[str, pl.DataFrame]:
    """Under every reading. `walks` has an algorithm's counts with `covington_shift` on and off.

    A parser that makes no moves has None for that, and is counted under the matched reading alone.
    """
    bins, distributions, distances, observed = [], [], [], {}
    for observed_arcs in get_args(ObservedArcs):
        counts = observed_counts(words).filter(is_counted(observed_arcs))
        observed[observed_arcs] = pooled(counts)
        setting = {"reading_observed_arcs": observed_arcs}
        bins.append(labelled(bin_profiles(words, counts), **setting))
        distributions.append(
            labelled(distribution(observed[observed_arcs]), source=OBSERVED, **setting)
        )

    estimate, replicate = (
        (limit_emd, "batch") if estimator == "limit" else (sampled_emd, "repetition")
    )
    for name, shift, task in walks:
        counts = task.table()
        if estimator == "limit":
            counts = weighted(counts, words)
        has_moves = shift is not None
        for random_arcs in get_args(RandomArcs) if has_moves else [Reading().random_arcs]:
            counted = counts.filter(is_counted(random_arcs))
            random = pooled(counted, replicate)
            repaired = None if has_moves else pooled(counted.with_columns(count="repaired"))
            setting = {"reading_random_arcs": random_arcs}
            setting |= {"reading_covington_shift": shift} if has_moves else {}
            distributions.append(labelled(distribution(random, repaired), source=name, **setting))
            distances += [
                labelled(
                    estimate(own, random), algorithm=name, reading_observed_arcs=arcs, **setting
                )
                for arcs, own in observed.items()
                if has_moves or arcs == "words"
            ]
    tables = {"bins": bins, "distributions": distributions, "emd": distances}
    return {
        name: pl.concat([pl.DataFrame(schema=SETTINGS), *parts], how="diagonal")
        for name, parts in tables.items()
    }


@dataclass(frozen=True)
class Walks:
    """Makes one treebank's tasks under one estimator."""

    treebank: Treebank
    estimator: Estimator = "sampled"
    repetitions: int = 10

    def compared(self, test: Sentences, algorithms: Sequence[Algorithm]) -> Task:
        """It gives the tables `bins`, `distributions` and `emd`, for all but the controls."""
        return self.treebank.task(
            compare_distributions,
            label=f"compare distributions of {self.treebank.name}",
            cost=Cost(0.3),
            words=test.select("id", "head", "sentence_length", "is_nonprojective"),
            walks=[
                (each.name, shift, self._counts(each, shift, test))
                for each in algorithms
                if each.group != CONTROL
                for shift in ((True, False) if each.variant else [None])
            ],
            estimator=self.estimator,
        )

    def _counts(self, algorithm: Algorithm, shift: bool | None, test: Sentences) -> Task:
        name, seed = algorithm.name, self.treebank.seed
        walker = walker_of(algorithm, Reading(covington_shift=bool(shift)))
        if self.estimator == "limit":
            is_exact = isinstance(walker, Variant) and has_exact_counts(walker, LONGEST_BINNED)
            return self.treebank.task(
                expect,
                label=f"expected arcs of {name}",
                cost=Cost(1 if is_exact else 30),
                walker=walker,
                seed=[seed, *_stream(walker)],
            )
        words = test.select("id", "sentence_length")
        return self.treebank.task(
            walk,
            label=f"walk {name} on {self.treebank.name}",
            cost=Cost(0.05 + self.repetitions * test.words / _WORDS_PER_SECOND),
            walker=walker,
            words=words,
            repetitions=self.repetitions,
            seed=[seed, words.digests, *_stream(walker)],
        )


def walker_of(algorithm: Algorithm, reading: Reading) -> Walker:
    if algorithm.variant:
        return reading.walker(algorithm.variant)
    if not algorithm.source.has_bias:
        cause = "depends on the tags" if algorithm.source.spelling else "offers no random trees"
        raise ArcbiasError(f"{algorithm.name} {cause}, so it has no inherent distribution")
    if not reading.counts_word_arcs:
        raise ArcbiasError(
            f"{algorithm.name} makes no moves, so only the matched reading applies to it, which"
            " counts the arcs between words (in a job, --set reading=matched)"
        )
    return algorithm.source


def _stream(walker: Walker) -> list[object]:
    """What gives it random numbers of its own.

    A user's system gets them by the number of its moves, so that neither a new name nor an edit to
    its oracle changes its random trees.
    """
    if not isinstance(walker, Variant):
        return [own.name if (own := walker.spelling) and is_shipped(own) else "drawn"]
    system = walker.system
    options = [name in walker.options for name in ("allow_reduce", "allow_shift")]
    return [system.name if is_shipped(system) else len(system.moves), walker.root, *options]


def as_read(compared: Task, table: str, reading: Reading) -> pl.DataFrame:
    """The rows of one of its tables that hold under a reading."""
    return compared.scan(table).filter(reading.holds(SETTINGS)).drop(*SETTINGS).collect()


def labelled(table: pl.DataFrame, **labels: str | bool) -> pl.DataFrame:
    return table.with_columns(**{name: pl.lit(value) for name, value in labels.items()})
