"""Does it matter whether the dummy root is before the sentence, after it, or nowhere?"""

from typing import get_args

import polars as pl
from pydantic import field_validator

from arcbias._core.errors import ArcbiasError
from arcbias.bias.emd import emd
from arcbias.bias.reading import Reading
from arcbias.engine.distributions import OBSERVED, Walks, as_read
from arcbias.engine.keys import Algorithms, by_default
from arcbias.engine.rounds import Rounds, Tables
from arcbias.engine.treebank import Treebank
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.registry import CONTROLS
from arcbias.studies.experiments.effects import effects_in, mean_of, with_effects
from arcbias.studies.experiments.job import BinName, ExperimentJob
from arcbias.studies.experiments.trials import SCORE_COLUMNS, Trials
from arcbias.systems.registry import SHIPPED
from arcbias.systems.system import RootPosition

POSITIONS = get_args(RootPosition)
_EFFECTS = {"las": "LAS", "root_precision": "root precision", "root_recall": "root recall"}


class RootPositionJob(ExperimentJob):
    algorithms: Algorithms = by_default(
        *(name for name, system in SHIPPED.items() if {*system.roots} == {*POSITIONS}), *CONTROLS
    )
    reading: Reading = Reading()
    bin: BinName = "10-12"
    """The sentence lengths for which the findings on the EMD are given."""

    @field_validator("algorithms")
    @classmethod
    def _allow_every_position(cls, algorithms: list[Algorithm]) -> list[Algorithm]:
        for algorithm in algorithms:
            try:
                for root in POSITIONS:
                    algorithm.changed(root=root)
            except ArcbiasError as error:
                raise ArcbiasError(f"the root of {algorithm.name} cannot move: {error}") from None
        return algorithms


def per_treebank(treebank: Treebank, job: RootPositionJob) -> Rounds[Tables]:
    trials = Trials.on(treebank, job)
    variants = [each.changed(root=root) for each in job.algorithms for root in POSITIONS]
    walkers = [each.changed(name=f"{each.name} {each.parser.root}") for each in variants]
    compared = Walks(treebank).compared(trials.test, walkers)
    conditions = [trials.on_test(each, None, root=each.parser.root) for each in variants]
    scores = yield from trials.scores(conditions, also=[compared])

    distributions = _by_root(as_read(compared, "distributions", job.reading), "source")
    distances = _by_root(as_read(compared, "emd", job.reading), "algorithm")
    distances = distances.with_columns(shift=_shifts(distances, distributions))
    effects = [
        effect
        for column, measure in _EFFECTS.items()
        for effect in effects_in(scores, measure, _against_left(column))
    ]
    effects += effects_in(distances.filter(bin=job.bin), "EMD", _against_left("emd"))
    return with_effects(
        {"scores": scores, "distributions": distributions, "emd": distances}, effects
    )


def _against_left(column: str) -> dict[str, pl.Expr]:
    left = mean_of(column, root="left")
    return {f"{root} − left": mean_of(column, root=root) - left for root in POSITIONS[1:]}


def _by_root(table: pl.DataFrame, column: str) -> pl.DataFrame:
    """Take a walker's name apart again."""
    name = pl.col(column)
    root = pl.when(name != OBSERVED).then(name.str.extract(r"\w+$", 0))
    return table.with_columns(name.str.replace(r" \w+$", ""), root=root)


def _shifts(distances: pl.DataFrame, distributions: pl.DataFrame) -> pl.Series:
    """The EMD from each inherent distribution to the same algorithm's with the root on the left."""
    parts = distributions.partition_by("source", "root", "bin", as_dict=True)
    pairs = (
        (parts.get((name, root, bin_)), parts.get((name, "left", bin_)))
        for name, root, bin_ in distances.select("algorithm", "root", "bin").iter_rows()
    )
    return pl.Series(
        [None if a is None or b is None else emd(a, b) for a, b in pairs], dtype=pl.Float64
    )


_KEYS = {"root": str, "bin": str}
TABLES = {
    "scores": {"algorithm": str, "root": str, **SCORE_COLUMNS},
    "distributions": {"source": str, **_KEYS, "displacement": int, "probability": float},
    "emd": {"algorithm": str, **_KEYS, "emd": float, "emd_se": float, "shift": float},
}
