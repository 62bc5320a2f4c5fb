"""The job keys of the confirmatory test. What the test itself is cannot be changed."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, StrictBool, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias.bias.reading import PaperReading
from arcbias.engine.distributions import Estimator
from arcbias.engine.job import Count
from arcbias.engine.keys import PAPERS_ALGORITHMS
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.registry import has_moves
from arcbias.studies.paper.job import Analysis, PaperJob
from arcbias.studies.paper.original import original_split

FEWEST_TRAINING_TREES, FEWEST_TEST_TREES = 800, 400


class ReplicationJob(PaperJob):
    train_splits: list[Literal["train", "dev"]] = Field(["train", "dev"], min_length=1)
    min_train_trees: Count = FEWEST_TRAINING_TREES
    min_test_trees: Count = FEWEST_TEST_TREES
    analyses: list[Analysis] = Field(["distributions"], min_length=1)
    estimator: Estimator = "limit"
    original: StrictBool = False
    """Whether it runs on the 22 treebanks that it otherwise leaves out, to measure their slopes."""

    def train_splits_of(self, treebank: str) -> Sequence[str]:
        return [split] if (split := original_split(treebank)) else self.train_splits

    @model_validator(mode="after")
    def _is_the_fixed_test(self) -> Self:
        is_kept = {
            "parser": self.trains_parsers and has_moves(self.parser),
            "algorithms": self.algorithms
            == [Algorithm.of(name, self.parser) for name in PAPERS_ALGORITHMS],
            "analyses": self.analyses == ["distributions"],
            "estimator": self.estimator == "limit",
            "reading": self.reading == PaperReading(),
        }
        for key in (key for key, holds in is_kept.items() if not holds):
            raise ArcbiasError(
                f"{key}: the confirmatory test is fixed, and cannot have this value. To explore"
                " with other settings, run the study paper or learners"
            )
        return self
