"""One treebank's test split as each algorithm parses it under each seed, and the scores of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from arcbias._core.costs import Cost
from arcbias.engine.parsing import predictions_of
from arcbias.engine.sentences import Sentences
from arcbias.engine.treebank import Treebank
from arcbias.parsers.algorithm import Algorithm
from arcbias.runtime.tasks import Task
from arcbias.studies.paper import tasks


@dataclass(frozen=True)
class Parses:
    algorithms: Sequence[Algorithm]
    seed: int
    """The first."""
    by_algorithm: dict[str, list[Task]]
    scored: Task
    """It needs all the others, so it is the only task to yield."""

    @classmethod
    def of(
        cls,
        treebank: Treebank,
        test: Sentences,
        algorithms: Sequence[Algorithm],
        groups: Sequence[Sequence[str]],
        seeds: int,
        uses_dev: bool = True,
    ) -> Self:
        seeded = [treebank.under_seed(treebank.seed + number) for number in range(seeds)]
        trains = not all(each.is_outside for each in algorithms)
        samples = [(own, own.train_and_test()[0] if trains else None) for own in seeded]
        parses = {
            each.name: [_parse(own, each, train, test, uses_dev) for own, train in samples]
            for each in algorithms
        }
        gold = test.select("id", "head", "deprel", "sentence_length")
        scored = treebank.task(
            tasks.score,
            label=f"score {treebank.name}",
            cost=Cost(0.2 * seeds),
            gold=gold,
            parses=parses,
            groups=groups,
            seed=[treebank.seed, gold.digests],
        )
        return cls(algorithms, treebank.seed, parses, scored)

    def table(self, name: str) -> pl.DataFrame:
        """One of the tables of scores, with each algorithm's `group` and `parser`."""
        algorithm, table = pl.col("algorithm"), self.scored.table(name)
        if "repetition" in table:
            table = table.with_columns(seed=pl.col("repetition").cast(pl.Int64) + self.seed)
        return table.with_columns(
            group=algorithm.replace_strict({each.name: each.group for each in self.algorithms}),
            parser=algorithm.replace_strict(
                {each.name: each.source.kind for each in self.algorithms}
            ),
        )

    def predictions(self) -> pl.LazyFrame:
        return pl.concat(
            predictions_of(task).with_columns(
                split=pl.lit("test"),
                algorithm=pl.lit(each.name),
                parser=pl.lit(each.source.kind),
                seed=pl.lit(seed, pl.Int64),
            )
            for each in self.algorithms
            for seed, task in enumerate(self.by_algorithm[each.name], self.seed)
        )


def _parse(
    treebank: Treebank,
    algorithm: Algorithm,
    train: Sentences | None,
    test: Sentences,
    uses_dev: bool,
) -> Task:
    if algorithm.is_outside:
        return treebank.parse_of(algorithm, test)
    assert train
    model = treebank.fit(algorithm, train, dev=treebank.dev() if uses_dev else None)
    # As in the paper, a parse keeps all its roots.
    return treebank.predict(model, test, single_root=False)
