"""The job keys of `grid`."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import values_within
from arcbias.studies import Algorithm, ParsingJob, PresetName, Sweep, by_default

_MOST_ROWS = 200
Names = Annotated[list[str], Field(min_length=1)]


class GridJob(ParsingJob):
    algorithms: Annotated[list[Sweep], Field(min_length=1)] = by_default("arc-eager", "mst")
    """Names, paths or tables of keys. In a table, a list of values is a sweep."""
    train_on: list[Names] = Field(default_factory=list)
    """The treebanks to train on. A list among them is trained on together.

    By default, each treebank is tested with its own models.
    """
    test_on: list[str] = Field(default_factory=list)
    """The treebanks to test on. By default, all."""
    measure: Literal["las", "uas"] = "las"
    """The score by which settings are chosen and algorithms are compared."""
    preset: PresetName = "ud"
    """How punctuation and labels are scored: `"ud"`, `"malteval"` or `"conll-x"`."""

    @property
    def all_algorithms(self) -> list[Algorithm]:
        return [each for sweep in self.algorithms for each in sweep.settings.values()]

    @property
    def all_seeds(self) -> None:
        """A setting is chosen under all seeds together, so one call of the study has them all."""

    @property
    def seed_numbers(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    @property
    def is_repeatable(self) -> bool:
        return False

    @model_validator(mode="before")
    @classmethod
    def _reads_only_what_it_names(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        if values.get("only") or not (values.get("train_on") and values.get("test_on")):
            return values
        names = values_within([values["train_on"], values["test_on"]])
        return {**values, "only": list(dict.fromkeys(names))}

    @field_validator("train_on", mode="before")
    @classmethod
    def _each_as_a_list(cls, given: Any) -> Any:
        is_list = isinstance(given, list | tuple)
        return [[each] if isinstance(each, str) else each for each in given] if is_list else given

    @model_validator(mode="after")
    def _fits_a_table(self) -> Self:
        for name, uses in Counter(sweep.name for sweep in self.algorithms).items():
            if uses > 1:
                raise ArcbiasError(f"algorithms: {name!r} is named twice; give one the key name")
        Sweep.check_size(len(self.all_algorithms))
        if (rows := len(self.algorithms) * max(1, len(self.train_on))) > _MOST_ROWS:
            raise ArcbiasError(
                f"the algorithms and train_on make a table of {rows:,} rows; the limit is"
                f" {_MOST_ROWS}"
            )
        return self
