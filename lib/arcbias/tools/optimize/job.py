"""The job keys of the optimiser."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from dask.utils import parse_timedelta
from pydantic import Field, field_validator, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import one_of
from arcbias.engine.given import PathOf
from arcbias.engine.job import TEST_FILE, Job, Place, parser_key
from arcbias.engine.keys import PresetName
from arcbias.evaluation.tallies import MEASURES
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.features.parser import FeatureParser
from arcbias.parsers.parser import BUILTIN
from arcbias.parsers.registry import has_moves

OPTIMIZE = "optimize"
Phase = Literal["data", "algorithm", "features"]
PHASES: tuple[Phase, ...] = get_args(Phase)
_BUDGET = re.compile(r"(\d{1,9})|(\d{1,9}(?:\.\d+)?) *(s|m|min|h)", re.ASCII)


class OptimizeJob(Job):
    """`treebanks` names the training data: a file, or one treebank, of at least 10 sentences."""

    test: Place | None = None
    """A file that measures the gain. It is refused if most of it is in the training data."""
    parser: Annotated[Place, parser_key()] = BUILTIN
    """Or `"maltparser"`, which is some 20 times slower."""
    objective: Annotated[str, one_of("objective", MEASURES)] = "las"
    """The score to raise: `"las"`, `"uas"`, `"la"`, `"lcm"`, `"ucm"` or `"macro_las"`."""
    preset: PresetName = "ud"
    """How punctuation and labels are scored: `"ud"`, `"malteval"` or `"conll-x"`."""
    strategy: Literal["greedy", "relaxed"] = "greedy"
    """`"greedy"` gives up a series of features at the first that fails. `"relaxed"` goes on."""
    validation: Literal["auto", "held-out", "folds"] = "auto"
    """`"held-out"` scores every fifth sentence, and `"folds"` each fifth in turn.

    `"auto"` takes folds under 25,000 words.
    """
    budget: str | None = None
    """A number of trials, or a time such as `"10m"`. The trials under way then still finish."""
    stop_after: Phase = "features"
    """The last phase to run: `"data"`, `"algorithm"` or `"features"`."""
    edits: dict[Phase, Algorithm] = Field(default_factory=dict)
    """Settings that take the place of the search's own at the end of a phase."""

    @classmethod
    def with_paths(cls, values: Mapping[str, Any], path_of: PathOf) -> dict[str, Any]:
        return super().with_paths({**values, "test": path_of(values.get("test"), "test")}, path_of)

    @property
    def default(self) -> Algorithm:
        """Where the search starts."""
        return Algorithm.of("arc-eager", self.parser)

    @property
    def all_algorithms(self) -> list[Algorithm]:
        return [self.default, *self.edits.values()]

    @property
    def places(self) -> dict[str, str]:
        return {TEST_FILE: self.test} if self.test else {}

    @property
    def trains_parsers(self) -> bool:
        return True

    @property
    def is_repeatable(self) -> bool:
        return math.isinf(self.most_seconds)

    @property
    def phases(self) -> tuple[Phase, ...]:
        return PHASES[: PHASES.index(self.stop_after) + 1]

    @property
    def tries_accurate(self) -> bool:
        """A whole search does, as its last choice, if the parser can run that algorithm."""
        return self.phases == PHASES and self.parser == BUILTIN

    @property
    def most_trials(self) -> float:
        return int(self.budget) if self.budget and self.budget.isdigit() else math.inf

    @property
    def most_seconds(self) -> float:
        match = _BUDGET.fullmatch(self.budget or "")
        return parse_timedelta(match[2] + match[3][0]) if match and match[2] else math.inf

    @field_validator("budget", mode="before")
    @classmethod
    def _trials_or_time(cls, budget: Any) -> str | None:
        if budget is None:
            return None
        if not _BUDGET.fullmatch(text := str(budget).strip().lower()):
            raise ArcbiasError(
                f"should be a number of trials, or a time such as 90s, 10m or 2h, not {budget!r}"
            )
        return text

    @model_validator(mode="after")
    def _real_data(self) -> Self:
        if self.artificial:
            raise ArcbiasError("the optimiser takes a real treebank, and no artificial one")
        if not has_moves(self.parser):
            check_tunable(Algorithm.of(self.parser))
        for edit in self.edits.values():
            check_tunable(edit)
        return self


def check_tunable(algorithm: Algorithm) -> None:
    """Refuse what the search cannot change, or cannot compare with its other trials."""
    parser = algorithm.parser
    if parser.variant is None:
        raise ArcbiasError(f"the optimiser tunes transition systems, and {parser.kind} is not one")
    if not isinstance(parser, FeatureParser):
        raise ArcbiasError("the optimiser tunes features, so the learner must be svm or perceptron")
    if parser.tagging != "gold":
        raise ArcbiasError(
            "the optimiser compares all its trials on the treebank's own tags. Leave out tagging,"
            " and set it when you train with the settings that it finds"
        )
