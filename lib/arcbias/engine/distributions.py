"""The tasks that set algorithms' inherent distributions against a test set's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import polars as pl

from arcbias._core.costs import Cost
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
from arcbias.bias.exact.registry import has_exact_counts
from arcbias.bias.expectation import expected_counts
from arcbias.bias.reading import ObservedArcs, RandomArcs, Reading, is_counted
from arcbias.bias.sampling import count_arcs
from arcbias.engine.sentences import Sentences
from arcbias.engine.treebank import Treebank
from arcbias.parsers.algorithm import Algorithm
from arcbias.runtime.tasks import Task
from arcbias.systems.registry import is_shipped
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


def walk(
    variant: Variant, words: pl.DataFrame, repetitions: int, seed: Sequence[object]
) -> pl.DataFrame:
    """One random tree for each sentence that falls in a bin, in each repetition."""
    lengths = words.filter(pl.col("sentence_length") <= LONGEST_BINNED, id=1)["sentence_length"]
    return pl.concat(
        count_arcs(variant, lengths, generator_for(*seed, each)).with_columns(repetition=each)
        for each in range(repetitions)
    )


def expect(variant: Variant, seed: Sequence[object]) -> pl.DataFrame:
    """The expected arcs of every length that falls in a bin. All treebanks share them."""
    return expected_counts(variant, BINS[UNBINNED], generator_for(*seed))


def compare_distributions(
    words: pl.DataFrame, walks: Sequence[tuple[str, bool, Task]], estimator: Estimator
) -> dict[str, pl.DataFrame]:
    """Under every reading. `walks` has an algorithm's counts with `covington_shift` on and off."""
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
        """It gives the tables `bins`, `distributions` and `emd`, for those with transitions."""
        return self.treebank.task(
            compare_distributions,
            label=f"compare distributions of {self.treebank.name}",
            cost=Cost(0.3),
            words=test.select("id", "head", "sentence_length", "is_nonprojective"),
            walks=[
                (each.name, shift, self._counts(each.name, each.variant, shift, test))
                for each in algorithms
                if each.variant
                for shift in (True, False)
            ],
            estimator=self.estimator,
        )

    def _counts(self, name: str, variant: Variant, shift: bool, test: Sentences) -> Task:
        variant, seed = Reading(covington_shift=shift).walker(variant), self.treebank.seed
        if self.estimator == "limit":
            return self.treebank.task(
                expect,
                label=f"expected arcs of {name}",
                cost=Cost(1 if has_exact_counts(variant, LONGEST_BINNED) else 30),
                variant=variant,
                seed=[seed, *_stream(variant)],
            )
        words = test.select("id", "sentence_length")
        return self.treebank.task(
            walk,
            label=f"walk {name} on {self.treebank.name}",
            cost=Cost(0.05 + self.repetitions * test.words / _WORDS_PER_SECOND),
            variant=variant,
            words=words,
            repetitions=self.repetitions,
            seed=[seed, words.digests, *_stream(variant)],
        )


def _stream(variant: Variant) -> list[object]:
    """What gives a variant random numbers of its own.

    A user's system gets them by the number of its moves, so that neither a new name nor an edit to
    its oracle changes its random trees.
    """
    system = variant.system
    options = [name in variant.options for name in ("allow_reduce", "allow_shift")]
    return [system.name if is_shipped(system) else len(system.moves), variant.root, *options]


def as_read(compared: Task, table: str, reading: Reading) -> pl.DataFrame:
    """The rows of one of its tables that hold under a reading."""
    return compared.scan(table).filter(reading.holds(SETTINGS)).drop(*SETTINGS).collect()


def labelled(table: pl.DataFrame, **labels: str | bool) -> pl.DataFrame:
    return table.with_columns(**{name: pl.lit(value) for name, value in labels.items()})
