"""The job keys of the paper's study."""

import logging
from itertools import combinations
from typing import Annotated, Literal, Self

from pydantic import Field, StrictInt, ValidationInfo, field_validator, model_validator

from arcbias.errors import ArcbiasError
from arcbias.parsing.registry import DEFAULT_PARSER, PARSERS
from arcbias.runtime.job import Count, Job
from arcbias.settings import one_of
from arcbias.studies.distributions import Estimator
from arcbias.studies.keys import PAPERS_ALGORITHMS, Algorithms
from arcbias.transitions.algorithm import Algorithm
from arcbias.walks.reading import PaperReading

Analysis = Literal["displacement", "distributions"]

NO_PARSER = "none"

log = logging.getLogger(__name__)


class PaperJob(Job):
    """The defaults are the published study, but for the parser."""

    parser: Annotated[str, one_of("parser", [*PARSERS, NO_PARSER])] = DEFAULT_PARSER
    algorithms: Algorithms = Field(PAPERS_ALGORITHMS)
    analyses: list[Analysis] = Field(
        ["displacement", "distributions"], min_length=1, validate_default=True
    )
    min_train_trees: Count = 1000
    min_test_trees: Count = 1000
    train_splits: list[Literal["train", "dev"]] = Field(["train"], min_length=1)
    estimator: Estimator = "sampled"
    repetitions: Annotated[StrictInt, Field(ge=1, le=1000)] = 10
    reading: PaperReading = PaperReading()

    @property
    def walkers(self) -> list[Algorithm]:
        """The algorithms that have an inherent distribution."""
        return [algorithm for algorithm in self.algorithms if algorithm.has_transitions]

    @property
    def controls(self) -> list[str]:
        """The names of the others, which enter the first analysis alone."""
        return [algorithm.name for algorithm in self.algorithms if not algorithm.has_transitions]

    @property
    def groups(self) -> dict[str, list[str]]:
        """The names of each group's algorithms."""
        groups: dict[str, list[str]] = {}
        for algorithm in self.walkers:
            groups.setdefault(algorithm.group, []).append(algorithm.name)
        return groups

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Every two algorithms of one group."""
        return [pair for names in self.groups.values() for pair in combinations(names, 2)]

    @property
    def control_pairs(self) -> list[tuple[str, str]]:
        return [(walker.name, control) for control in self.controls for walker in self.walkers]

    @field_validator("analyses")
    @classmethod
    def _possible(cls, analyses: list[Analysis], info: ValidationInfo) -> list[Analysis]:
        algorithms = info.data.get("algorithms", PAPERS_ALGORITHMS)
        if "distributions" not in analyses or any(each.has_transitions for each in algorithms):
            return list(dict.fromkeys(analyses))
        if "displacement" not in analyses:
            raise ArcbiasError('"distributions" needs an algorithm with transitions')
        log.warning('no algorithm has transitions, so the analysis "distributions" is left out')
        return ["displacement"]

    @model_validator(mode="after")
    def _something_to_do(self) -> Self:
        if self.parser == NO_PARSER and "distributions" not in self.analyses:
            raise ArcbiasError('the analysis "displacement" needs a parser, and parser is "none"')
        return self
