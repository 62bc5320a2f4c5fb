"""The tasks that set algorithms' inherent distributions against a test set's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import polars as pl

from arcbias.costs import Cost
from arcbias.measures.bins import BINS, LONGEST_BINNED, UNBINNED
from arcbias.measures.distributions import (
    bin_profiles,
    distribution,
    limit_emd,
    observed_counts,
    pooled,
    sampled_emd,
    weighted,
)
from arcbias.runtime.inputs import Columns
from arcbias.runtime.tasks import Cache, Output, Task, generator_for, recipe
from arcbias.studies.corpus import Split
from arcbias.transitions.algorithm import Algorithm
from arcbias.walks.exact.registry import has_exact_counts
from arcbias.walks.expectation import expected_counts
from arcbias.walks.reading import ObservedArcs, RandomArcs, Reading, is_counted
from arcbias.walks.sampling import count_arcs

Estimator = Literal["sampled", "limit"]

OBSERVED = "observed"
"""The source of a distribution that no algorithm made."""
SETTINGS = pl.Schema(
    {"reading_random_arcs": str, "reading_observed_arcs": str, "reading_covington_shift": bool}
)
"""The columns that say which readings a row holds under."""
_WORDS_PER_SECOND = 2e6


@recipe("walk")
def walk(out: Output, algorithm: Algorithm, words: Columns, repetitions: int, seed: int) -> None:
    """One random tree for each sentence that falls in a bin, in each repetition."""
    lengths = words.read().filter(pl.col("sentence_length") <= LONGEST_BINNED, id=1)[
        "sentence_length"
    ]
    counts = pl.concat(
        count_arcs(
            algorithm.rules, lengths, generator_for(seed, words, *_moves(algorithm), repetition)
        ).with_columns(repetition=repetition)
        for repetition in range(repetitions)
    )
    out.write("counts", counts)


@recipe("expect")
def expect(out: Output, algorithm: Algorithm, seed: int) -> None:
    """The expected arcs of every length that falls in a bin. All treebanks share them."""
    generator = generator_for(seed, *_moves(algorithm))
    out.write("counts", expected_counts(algorithm, BINS[UNBINNED], generator))


def _moves(walker: Algorithm) -> tuple[object, ...]:
    """The settings that decide which moves it has."""
    return walker.system, walker.root, walker.allow_reduce, walker.allow_shift


@recipe("distributions")
def compare_distributions(
    out: Output, gold: Columns, walks: Sequence[tuple[str, bool, Task]], estimator: Estimator
) -> None:
    """Under every reading. `walks` has an algorithm's counts with `covington_shift` on and off."""
    words = gold.read()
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
        counts = task.scan("counts").collect()
        if estimator == "limit":
            counts = weighted(counts, words)
        for random_arcs in get_args(RandomArcs):
            random = pooled(counts.filter(is_counted(random_arcs)), replicate)
            setting = {"reading_random_arcs": random_arcs, "reading_covington_shift": shift}
            distributions.append(labelled(distribution(random), source=name, **setting))
            distances += [
                labelled(
                    estimate(own, random), algorithm=name, reading_observed_arcs=arcs, **setting
                )
                for arcs, own in observed.items()
            ]
    for table, parts in {"bins": bins, "distributions": distributions, "emd": distances}.items():
        out.write(table, pl.concat([pl.DataFrame(schema=SETTINGS), *parts], how="diagonal"))


@dataclass(frozen=True)
class Walks:
    """Makes the tasks of one estimator."""

    cache: Cache
    seed: int
    estimator: Estimator = "sampled"
    repetitions: int = 10

    def compared(self, treebank: str, test: Split, algorithms: Sequence[Algorithm]) -> Task:
        """It gives the tables `bins`, `distributions` and `emd`."""
        return self.cache.task(
            compare_distributions,
            f"compare distributions of {treebank}",
            Cost(0.3),
            gold=test.columns("id", "head", "sentence_length", "is_nonprojective"),
            walks=[
                (algorithm.name, shift, self._counts(algorithm, shift, treebank, test))
                for algorithm in algorithms
                for shift in (True, False)
            ],
            estimator=self.estimator,
        )

    def _counts(self, algorithm: Algorithm, shift: bool, treebank: str, test: Split) -> Task:
        walker, name = Reading(covington_shift=shift).walker(algorithm).anonymous(), algorithm.name
        if self.estimator == "limit":
            cost = Cost(1 if has_exact_counts(walker, LONGEST_BINNED) else 30)
            label = f"expected arcs of {name}"
            return self.cache.task(expect, label, cost, algorithm=walker, seed=self.seed)
        return self.cache.task(
            walk,
            f"walk {name} on {treebank}",
            Cost(0.05 + self.repetitions * test.words / _WORDS_PER_SECOND),
            algorithm=walker,
            words=test.columns("id", "sentence_length"),
            repetitions=self.repetitions,
            seed=self.seed,
        )


def as_read(compared: Task, table: str, reading: Reading) -> pl.DataFrame:
    """The rows of one of its tables that hold under a reading."""
    return compared.scan(table).filter(reading.holds(SETTINGS)).drop(*SETTINGS).collect()


def labelled(table: pl.DataFrame, **labels: str | bool) -> pl.DataFrame:
    return table.with_columns(**{name: pl.lit(value) for name, value in labels.items()})
