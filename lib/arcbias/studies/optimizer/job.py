"""The job keys of the optimiser."""

import math
import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from arcbias.errors import ArcbiasError
from arcbias.measures.tallies import MEASURES
from arcbias.parsing.registry import DEFAULT_PARSER
from arcbias.runtime.job import Job, Place
from arcbias.settings import one_of
from arcbias.studies.keys import ParserName, PresetName
from arcbias.transitions.algorithm import MST, Algorithm

OPTIMIZE = "optimize"
Phase = Literal["data", "algorithm", "features"]
PHASES: tuple[Phase, ...] = get_args(Phase)
_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600}
_BUDGET = re.compile(r"(\d{1,9})|(\d{1,9}(?:\.\d+)?) *(s|m|min|h)", re.ASCII)


class OptimizeJob(Job):
    """`treebanks` names the training data: a file, or one treebank."""

    test: Place | None = None
    parser: ParserName = DEFAULT_PARSER
    objective: Annotated[str, one_of("objective", MEASURES)] = "las"
    preset: PresetName = "ud"
    strategy: Literal["greedy", "relaxed"] = "greedy"
    validation: Literal["auto", "held-out", "folds"] = "auto"
    budget: str | None = None
    """A number of trials, or a time."""
    stop_after: Phase = "features"
    edits: dict[Phase, Algorithm] = Field(default_factory=dict)
    """Settings that take the place of the search's own at the end of a phase."""

    @property
    def phases(self) -> tuple[Phase, ...]:
        return PHASES[: PHASES.index(self.stop_after) + 1]

    @property
    def most_trials(self) -> float:
        return int(self.budget) if self.budget and self.budget.isdigit() else math.inf

    @property
    def most_seconds(self) -> float:
        match = _BUDGET.fullmatch(self.budget or "")
        return float(match[2]) * _SECONDS[match[3]] if match and match[2] else math.inf

    @field_validator("budget", mode="before")
    @classmethod
    def _trials_or_time(cls, budget: Any) -> str:
        if not _BUDGET.fullmatch(text := str(budget).strip().lower()):
            raise ArcbiasError(
                f"should be a number of trials, or a time such as 90s, 10m or 2h, not {budget!r}"
            )
        return text

    @model_validator(mode="after")
    def _real_data(self) -> Self:
        if self.artificial:
            raise ArcbiasError("the optimiser takes a real treebank, and no artificial one")
        if self.parser == MST or not all(edit.has_transitions for edit in self.edits.values()):
            raise ArcbiasError(f"the optimiser tunes transition systems, and {MST} is not one")
        return self
