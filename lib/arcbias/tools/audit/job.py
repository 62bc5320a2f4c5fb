"""The job keys of `arcbias audit`."""

from typing import Annotated, Any

from pydantic import Field, StrictInt, field_validator

from arcbias._core.errors import ArcbiasError
from arcbias.engine.job import Job
from arcbias.parsers.algorithm import Algorithm

_PERCEPTRON = {"learner": "perceptron", "features": ["rich"], "epochs": 10}
_UNLIKE_PARSERS: list[Any] = [
    {"name": "arc-eager", "system": "accurate", "beam": 4, "epochs": 10},
    {"system": "arc-hybrid", "root": "right", "oracle": "dynamic", **_PERCEPTRON},
    {"system": "swap-lazy", **_PERCEPTRON},
    "mst",
    "arc-standard",
]
"""The less their mistakes have in common, the more their agreement means."""


class AuditJob(Job):
    algorithms: list[Algorithm] = Field(_UNLIKE_PARSERS, min_length=1)
    """The parsers that vote. Where their votes are even, the earlier one wins."""
    folds: Annotated[StrictInt, Field(ge=2, le=20)] = 5
    """From 2 to 20. With more, each parser learns from more, and the audit takes longer."""

    @property
    def trains_parsers(self) -> bool:
        return True

    @field_validator("algorithms")
    @classmethod
    def _can_be_trained(cls, algorithms: list[Algorithm]) -> list[Algorithm]:
        names = [each.name for each in algorithms]
        for algorithm in algorithms:
            if algorithm.is_outside:
                raise ArcbiasError(f"an audit trains its parsers, and {algorithm.name} is a parse")
            if names.count(algorithm.name) > 1:
                raise ArcbiasError(f"two are called {algorithm.name}; give one another name")
        return algorithms
