"""Kinds of job key that several studies have."""

from collections import Counter
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from arcbias.errors import ArcbiasError
from arcbias.measures.evaluation import PRESETS
from arcbias.parsing.registry import PARSERS, algorithms_for
from arcbias.settings import one_of
from arcbias.studies.distributions import OBSERVED
from arcbias.transitions.algorithm import Algorithm

_MOST_ALGORITHMS = 100


def _runnable(algorithms: list[Algorithm], info: ValidationInfo) -> list[Algorithm]:
    if len(algorithms) > _MOST_ALGORITHMS:
        raise ArcbiasError(f"there are {len(algorithms):,}; the limit is {_MOST_ALGORITHMS}")
    for name, uses in Counter(algorithm.name for algorithm in algorithms).items():
        if uses > 1:
            raise ArcbiasError(f"{name!r} is named twice")
        if name == OBSERVED:
            raise ArcbiasError(f"the name {name!r} is kept for the treebank's own distribution")
    return algorithms_for(info.data.get("parser", ""), algorithms)


ParserName = Annotated[str, one_of("parser", PARSERS)]
PresetName = Annotated[str, one_of("preset", PRESETS)]
Algorithms = Annotated[
    list[Algorithm], Field(min_length=1, validate_default=True), AfterValidator(_runnable)
]
"""The key `parser` has to come before it."""

PAPERS_ALGORITHMS = list(
    map(Algorithm.named, ("arc-standard", "arc-eager", "covington", "covington-np", "swap-eager"))
)
