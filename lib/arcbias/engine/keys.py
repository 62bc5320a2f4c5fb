"""Kinds of job key that several studies have."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationInfo

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import one_of
from arcbias.bias.reading import Reading
from arcbias.engine.distributions import OBSERVED, walker_of
from arcbias.evaluation.tallies import PRESETS
from arcbias.parsers.algorithm import CONTROL, Algorithm, algorithms_for

NO_PARSER = "none"
_MOST_ALGORITHMS = 100


def _runnable(algorithms: list[Algorithm], info: ValidationInfo) -> list[Algorithm]:
    if len(algorithms) > _MOST_ALGORITHMS:
        raise ArcbiasError(f"there are {len(algorithms):,}; the limit is {_MOST_ALGORITHMS}")
    for name, uses in Counter(algorithm.name for algorithm in algorithms).items():
        if uses > 1:
            raise ArcbiasError(f"{name!r} is named twice")
        if name == OBSERVED:
            raise ArcbiasError(f"the name {name!r} is kept for the treebank's own distribution")
    for algorithm in (each for each in algorithms if not each.is_outside):
        _ = algorithm.parser  # A model's file has none, and says why.
    parser = info.data.get("parser", NO_PARSER)
    return algorithms if parser == NO_PARSER else algorithms_for(parser, algorithms)


PresetName = Annotated[str, one_of("preset", PRESETS)]
"""The type of a key that names a preset of scoring."""
Algorithms = Annotated[list[Algorithm], Field(min_length=1), AfterValidator(_runnable)]
"""The type of a key that lists algorithms. They take the job's `parser`, and differ in name."""

PAPERS_ALGORITHMS = ("arc-standard", "arc-eager", "covington", "covington-np", "swap-eager")


def check_reading(algorithms: Iterable[Algorithm], reading: Reading) -> None:
    """Refuse a reading that does not apply to all whose bias is to be measured."""
    for algorithm in (each for each in algorithms if each.group != CONTROL):
        walker_of(algorithm, reading)


def by_default(*names: str) -> Any:
    """The default of a key `algorithms`. They get the job's parser, as those of a user do."""
    return Field(list(names))
