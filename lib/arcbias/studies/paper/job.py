"""The job keys of the paper's study."""

import logging
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, StrictInt, ValidationInfo, field_validator, model_validator

from arcbias._core.errors import ArcbiasError, counted
from arcbias.bias.reading import PaperReading
from arcbias.engine.distributions import Estimator
from arcbias.engine.job import Count, ParsingJob, Place, parser_key
from arcbias.engine.keys import NO_PARSER, PAPERS_ALGORITHMS, Algorithms, by_default, check_reading
from arcbias.engine.sentences import Sentences
from arcbias.parsers.algorithm import CONTROL
from arcbias.parsers.parser import BUILTIN

Analysis = Literal["displacement", "distributions"]

CORRELATIONS = "correlations"
"""What a treebank is left out of if it is parsed and measured, but is too small."""

log = logging.getLogger(__name__)


class SizedJob(ParsingJob):
    """The keys of a study that compares algorithms on treebanks that are large enough."""

    min_train_trees: Count = 1000
    """The fewest trees that a treebank must have in the split that is trained on."""
    min_test_trees: Count = 1000
    """The fewest that it must have in its test split."""

    @property
    def all_seeds(self) -> None:
        """Only the training is repeated under the `seeds`, and a parser's scores are the mean."""

    def shortfall(self, train: Sentences | None, test: Sentences) -> str:
        """How a treebank's whole splits break the size rule. Empty if they do not."""
        rule = [
            (train, "min_train_trees", self.min_train_trees),
            (test, "min_test_trees", self.min_test_trees),
        ]
        return "; ".join(
            f"{counted(each.file.sentences, 'tree')} in {each.split}, and {key} is {fewest:,}"
            for each, key, fewest in rule
            if each and each.file.sentences < fewest
        )


class _Keys(SizedJob):
    """The defaults are the published study, but for the parser."""

    parser: Place = BUILTIN
    """The parser of each algorithm that names none. With `"none"`, the paper's study trains none.
    """
    algorithms: Sequence[Any]
    """Up to 100 names, paths or tables of keys. `"mst"` adds a control."""
    analyses: list[Analysis] = Field(["displacement", "distributions"], min_length=1)
    """Without `"displacement"`, a treebank that is too small for the correlations is not parsed."""
    estimator: Estimator = "sampled"
    """The EMD is that of `"sampled"` random trees, or of their `"limit"`."""
    repetitions: Annotated[StrictInt, Field(ge=1, le=1000)] = 10
    """How many times the random trees are drawn."""
    reading: PaperReading = PaperReading()

    @property
    def walkers(self) -> list[Any]:
        """The algorithms that have an inherent distribution."""
        return [algorithm for algorithm in self.algorithms if algorithm.group != CONTROL]

    @property
    def controls(self) -> list[str]:
        """The names of the others, which enter the first analysis alone."""
        return [algorithm.name for algorithm in self.algorithms if algorithm.group == CONTROL]

    @property
    def outside(self) -> list[str]:
        """The names of the algorithms whose parses another program has made."""
        return [algorithm.name for algorithm in self.algorithms if algorithm.is_outside]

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


class PaperJob(_Keys):
    parser: Annotated[Place, parser_key(NO_PARSER)] = BUILTIN
    algorithms: Algorithms = by_default(*PAPERS_ALGORITHMS)

    @property
    def trains_parsers(self) -> bool:
        return self.parser != NO_PARSER

    @property
    def analysis_names(self) -> Sequence[str]:
        return self.analyses

    @property
    def parts_that_need_treebanks(self) -> Sequence[str]:
        return [CORRELATIONS] if "distributions" in self.analyses else []

    def idle_warning(self, example: str) -> str:
        return (
            f"no treebank enters the correlations ({example}). The job keys train_splits,"
            " min_train_trees and min_test_trees decide that; change one with --set KEY=VALUE"
        )

    def parser_of(self, names: Sequence[str]) -> str:
        """What a table says for the parser of some algorithms: their kinds, joined by `+`."""
        kinds = (each.source.kind for each in self.algorithms if each.name in names)
        return "+".join(dict.fromkeys(kinds)) if self.trains_parsers else NO_PARSER

    @field_validator("analyses")
    @classmethod
    def _possible(cls, analyses: list[Analysis], info: ValidationInfo) -> list[Analysis]:
        algorithms = info.data.get("algorithms")
        if (
            "distributions" not in analyses
            or not algorithms
            or any(each.group != CONTROL for each in algorithms)
        ):
            return list(dict.fromkeys(analyses))
        if "displacement" not in analyses:
            raise ArcbiasError('"distributions" needs an algorithm with transitions')
        log.warning('no algorithm has transitions, so the analysis "distributions" is left out')
        return ["displacement"]

    @model_validator(mode="after")
    def _something_to_do(self) -> Self:
        if "distributions" in self.analyses:
            check_reading(self.algorithms, self.reading)
        if self.parser == NO_PARSER and "distributions" not in self.analyses:
            raise ArcbiasError('the analysis "displacement" needs a parser, and parser is "none"')
        if self.parser == NO_PARSER and self.outside:
            raise ArcbiasError(
                'parser = "none" scores nothing, not even parses from outside. Leave it out: an'
                " algorithm with the key parses trains nothing anyway"
            )
        return self


class _Listed(BaseModel):
    name: str
    group: str
    parses: str | None = None

    @property
    def is_outside(self) -> bool:
        return self.parses is not None


class StoredJob(_Keys):
    """The job of a finished run. It knows its algorithms by name alone, so it loads no system."""

    algorithms: list[_Listed]

    @classmethod
    def of(cls, job: Mapping[str, Any]) -> Self:
        """Also of a study that adds keys of its own to the paper's."""
        return cls.checked({key: each for key, each in job.items() if key in cls.model_fields})
