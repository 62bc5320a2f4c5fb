"""The job keys of `learners`."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, StrictInt, field_serializer, field_validator, model_validator

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.storage import public_name
from arcbias.engine.job import Count
from arcbias.engine.keys import Algorithms, by_default
from arcbias.parsers.algorithm import CONTROL, Algorithm
from arcbias.parsers.choices import without
from arcbias.studies.paper.job import SizedJob
from arcbias.studies.replication.job import FEWEST_TEST_TREES, FEWEST_TRAINING_TREES

Sample = Literal["all", "cluster", "family"]
"""Every treebank, or the largest of each cluster or of each family."""

_PERCEPTRON = {"learner": "perceptron", "features": ["rich"]}
LEARNERS: dict[str, dict[str, Any]] = {
    "svm": {"learner": "svm"},
    "perceptron": _PERCEPTRON,
    "dynamic": _PERCEPTRON | {"oracle": "dynamic"},
    "beam": _PERCEPTRON | {"beam": 8},
    "predicted": _PERCEPTRON | {"tagging": "predicted"},
    # Under its default, only those systems would explore that have a cost.
    "neural": {"learner": "neural", "oracle": "static"},
}
_OF_THE_SYSTEM = ("system", "group", "root", "allow_root", "parses")
"""They would change the inherent distribution, which all learners share."""
_MOST_LEARNERS = 20


class Entry(NamedTuple):
    """One of the job's algorithms, `system`, under one of its learners."""

    learner: str
    system: str
    algorithm: Algorithm


class LearnersJob(SizedJob):
    parser: Literal["builtin"] = "builtin"
    algorithms: Algorithms = by_default(
        "arc-eager", "arc-hybrid", "stack-projective", "covington-np", "swap-eager"
    )
    """The systems and encodings that each learner learns. Each group needs two."""
    learners: list[dict[str, Any]] = Field(
        default_factory=lambda: [{"name": name, **LEARNERS[name]} for name in LEARNERS],
        min_length=1,
        max_length=_MOST_LEARNERS,
    )
    """Each is a name, or a `name` with the settings that it gives to every algorithm.

    An example is `{ name = "wide", learner = "perceptron", beam = 32 }`. By default all six run.
    Without PyTorch, leave `"neural"` out.
    """
    train_splits: list[Literal["train", "dev"]] = Field(["train", "dev"], min_length=1)
    min_train_trees: Count = FEWEST_TRAINING_TREES
    min_test_trees: Count = FEWEST_TEST_TREES
    max_train_trees: Annotated[StrictInt, Field(ge=1)] = FEWEST_TRAINING_TREES
    sample: Sample = "cluster"
    """Take the largest treebank of each `"cluster"` or each `"family"`, or take `"all"`."""
    neural_sample: Sample = "family"
    """The neural learner is slow, so it runs on just these of the treebanks in `sample`."""

    @property
    def all_algorithms(self) -> list[Algorithm]:
        return [entry.algorithm for entry in self.entries]

    @property
    def groups(self) -> dict[str, list[Algorithm]]:
        groups: dict[str, list[Algorithm]] = {}
        for algorithm in self.algorithms:
            groups.setdefault(algorithm.group, []).append(algorithm)
        return groups

    @cached_property
    def entries(self) -> list[Entry]:
        """A group sits out a learner that one of its systems cannot take.

        That is a dynamic oracle where a system has no cost, and a beam where that does harm. An
        algorithm that makes no moves takes neither, nor the SVM, and has features of its own.
        """
        entries = []
        for settings in self.learners:
            learner = settings["name"]
            for members in self.groups.values():
                own = [
                    Entry(learner, each.name, _under(each, settings))
                    for each in members
                    if all(_can_take(other, settings) for other in members)
                ]
                if not any(each.algorithm.parser.beam_does_harm for each in own):
                    entries += own
        return entries

    @field_validator("learners", mode="before")
    @classmethod
    def _with_settings(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        learners = list(map(_settings_of, given))
        for name, uses in Counter(each["name"] for each in learners).items():
            if uses > 1:
                raise ArcbiasError(f"{name!r} is named twice")
        return learners

    @field_serializer("learners", when_used="json")
    def _without_paths(self, learners: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            each | {"encoder": public_name(each["encoder"])} if each.get("encoder") else each
            for each in learners
        ]

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        for each in (
            each for each in self.algorithms if each.is_outside or not each.parser.is_shipped()
        ):
            raise ArcbiasError(f"algorithms: {each.name} cannot be trained by these learners")
        sizes = {group: len(members) for group, members in self.groups.items() if group != CONTROL}
        if not sizes:
            raise ArcbiasError("algorithms: all are controls, whose biases are not measured")
        for group in (group for group, size in sizes.items() if size < 2):
            raise ArcbiasError(f"algorithms: there is one {group} algorithm, and it takes two")
        for name in {each["name"] for each in self.learners} - {
            each.learner for each in self.entries if each.algorithm.group != CONTROL
        }:
            raise ArcbiasError(
                f"learners: {name} fits no group. A dynamic oracle needs one whose systems all have"
                " a cost, and a beam one without covington-np. A group with an encoding or mst"
                ' takes only learners = ["perceptron", "predicted", "neural"]'
            )
        return self


def _can_take(algorithm: Algorithm, settings: Mapping[str, Any]) -> bool:
    is_dynamic = settings.get("oracle") == "dynamic"
    if algorithm.variant:
        return bool(algorithm.variant.system.cost) or not is_dynamic
    return not is_dynamic and settings.get("learner") != "svm" and settings.get("beam", 1) == 1


def _under(algorithm: Algorithm, settings: Mapping[str, Any]) -> Algorithm:
    own = settings if algorithm.variant else without(settings, "features", "oracle", "beam")
    return algorithm.changed(**{**own, "name": f"{algorithm.name}+{settings['name']}"})


def _settings_of(given: Any) -> dict[str, Any]:
    if isinstance(given, str):
        if given not in LEARNERS:
            raise unknown("learner", given, LEARNERS)
        return {"name": given, **LEARNERS[given]}
    if (
        not isinstance(given, Mapping)
        or not isinstance(given.get("name"), str)
        or not given["name"]
    ):
        raise ArcbiasError(f"each should be a name, or a table of keys with a name, not {given!r}")
    for key in (key for key in _OF_THE_SYSTEM if key in given):
        raise ArcbiasError(f"{key} is not a learner's setting; give it among the algorithms")
    return dict(given)
