"""A job: the keys that say which study to run, on what, and with which settings."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StrictBool,
    StrictInt,
    model_validator,
)

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import Settings, values_within
from arcbias._core.storage import public_name
from arcbias._core.text import DEFAULT_ENCODING, check_encoding
from arcbias._core.user_code import names_python_file
from arcbias.engine.given import PathOf
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.parser import BUILTIN
from arcbias.parsers.registry import PARSERS, find_parser, parser_names
from arcbias.releases.addresses import Download
from arcbias.treebank.families import Family

Count = Annotated[StrictInt, Field(ge=0)]
_INPUTS = ("treebanks", "old", "test")
_REPEATS = "repeats the study"
Seeds = Annotated[StrictInt, Field(ge=1, le=100), _REPEATS]
"""How many seeds there are, from the job's `seed` up."""
Place = Annotated[str, PlainSerializer(public_name, when_used="json")]
"""A path, of which the results keep nothing that could name the user."""


OLD_EDITION, TEST_FILE = "another old edition", "another test file"


def parser_key(*others: str) -> Any:
    """The type of a key `parser`: a parser's name, the path of its file, or one of these words."""

    def check(name: str) -> str:
        if name not in (*PARSERS, *others):
            if not names_python_file(name) and name not in parser_names():
                mistake = unknown("parser", name, [*parser_names(), *others])
                raise ArcbiasError(f"{mistake}, or give the path of a .py file")
            find_parser(name)
        return name

    return AfterValidator(check)


def parses_of(system: str) -> str:
    return f"the parses of {system}"


class Artificial(Settings):
    """Treebanks to be made up, in place of real ones."""

    treebanks: Annotated[StrictInt, Field(ge=1, le=1000)] = 20
    """How many treebanks are made up from the seed, if the job names no real ones."""
    train_trees: Annotated[StrictInt, Field(ge=1, le=1_000_000)] = 1500
    """The sentences in each one's training split."""
    test_trees: Annotated[StrictInt, Field(ge=1, le=1_000_000)] = 1000
    """The sentences in each one's test split."""


class Job(Settings):
    """The keys that every study has. A study adds its own as fields of a subclass."""

    model_config = ConfigDict(validate_default=True)

    study: str
    """A shipped study, by default `"paper"`, or the path of a Python file."""
    treebanks: Place | None = None
    """A folder or an archive, relative to the job file; or a release, as `"2.19"` or `"latest"`."""
    artificial: Artificial | None = None
    """Treebanks that are made up from the seed. `treebanks` overrides this."""
    only: list[str] = Field(default_factory=list)
    """The names of the treebanks to take. By default, all."""
    encoding: Annotated[str, AfterValidator(check_encoding)] = DEFAULT_ENCODING
    """That of the treebanks' files."""
    skip_broken: StrictBool = False
    """Whether a broken sentence is left out and counted. If not, its treebank fails."""
    seed: Count = 0
    """The number from which all random choices follow."""
    families: dict[str, Family] = Field(default_factory=dict)
    """By language or by treebank, a `family` and a `genus` in place of those that UD lists."""
    checksums: dict[str, str] = Field(default_factory=dict, exclude=True)
    """An exported job has one for each treebank, so that it runs only on the same files."""
    download: Download = Field(Download(), exclude=True)
    """Left out of the results: it changes none of them, and an address can hold a password."""

    @classmethod
    def with_paths(cls, values: Mapping[str, Any], path_of: PathOf) -> dict[str, Any]:
        """Its keys, with each table or pipe among them stored where workers can read it."""
        return {**values, **{key: path_of(values[key]) for key in _INPUTS if key in values}}

    @property
    def all_algorithms(self) -> list[Algorithm]:
        """Those that any of its keys hold."""
        return [each for each in values_within(dict(self)) if isinstance(each, Algorithm)]

    @property
    def places(self) -> dict[str, str]:
        """Where its inputs other than `treebanks` lie, by what a message calls each."""
        keys = ((each.name, each.to_keys()) for each in self.all_algorithms if not each.is_trained)
        return {parses_of(name): own.get("parses") or own["model"] for name, own in keys}

    @property
    def trains_parsers(self) -> bool:
        return False

    @property
    def all_seeds(self) -> Sequence[int] | None:
        """For a study that is repeated under several seeds, those."""
        return None

    @property
    def analysis_names(self) -> Sequence[str]:
        """The parts of the study that a treebank can be left out of."""
        return [self.study]

    @property
    def is_repeatable(self) -> bool:
        """False if its results depend on the clock."""
        return True

    @property
    def parts_that_need_treebanks(self) -> Sequence[str]:
        return self.analysis_names

    def idle_warning(self, example: str) -> str:
        """What to say if every treebank is left out of such a part. `example` is one reason."""
        return f"no treebank takes part ({example})"

    @model_validator(mode="before")
    @classmethod
    def _real_treebanks_win(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**values, "artificial": None} if values.get("treebanks") else values


class ComparingJob(Job):
    """The keys of a study that sets `treebanks` against an earlier edition. It has `Job`'s too."""

    old: Place
    """The earlier edition, which is named as `treebanks` is."""

    @property
    def places(self) -> dict[str, str]:
        return super().places | {OLD_EDITION: self.old}


class ParsingJob(Job):
    """The keys of a study that trains parsers. It has those of `Job` too."""

    parser: Annotated[Place, parser_key()] = BUILTIN
    """The parser of each algorithm that does not name its own."""
    train_splits: list[Literal["train", "dev"]] = Field(["train"], min_length=1)
    """The first of these that a treebank has is trained on."""
    max_train_trees: Annotated[StrictInt, Field(ge=1)] | None = None
    """A larger training split is cut down to a random sample of so many trees."""
    keep_models: StrictBool = False
    """Whether the run folder gets each model, as `models/TREEBANK/ALGORITHM.model`."""
    seeds: Seeds = 1
    """How many times each treebank's work is done, with the seeds from `seed` up. At most 100."""

    @property
    def all_seeds(self) -> Sequence[int] | None:
        # A subclass may have a key of this name that means something else.
        is_ours = _REPEATS in type(self).model_fields["seeds"].metadata
        return range(self.seed, self.seed + self.seeds) if is_ours and self.seeds > 1 else None

    def train_splits_of(self, treebank: str) -> Sequence[str]:
        return self.train_splits

    @property
    def trains_parsers(self) -> bool:
        return True
