"""Job files: TOML that says which study to run, on what, and with which settings."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PlainSerializer, StrictBool, StrictInt, model_validator

from arcbias.errors import ArcbiasError, unknown
from arcbias.releases.addresses import Download
from arcbias.releases.catalogue import names_release
from arcbias.settings import Settings, TypedFloat, assign, read_toml
from arcbias.storage import public_name
from arcbias.transitions.algorithm import FILE_SUFFIX
from arcbias.treebank.text import DEFAULT_ENCODING, check_encoding

Count = Annotated[StrictInt, Field(ge=0)]
Place = Annotated[str, PlainSerializer(public_name, when_used="json")]
"""A path, of which the results keep nothing that could name the user."""


class Artificial(Settings):
    """Treebanks to be made up, in place of real ones."""

    treebanks: Annotated[StrictInt, Field(ge=1, le=1000)] = 20
    train_trees: Annotated[StrictInt, Field(ge=1, le=1_000_000)] = 1500
    test_trees: Annotated[StrictInt, Field(ge=1, le=1_000_000)] = 1000


class Job(Settings):
    """The keys that every study has."""

    study: str
    treebanks: Place | None = None
    artificial: Artificial | None = None
    only: list[str] = Field(default_factory=list)
    encoding: Annotated[str, AfterValidator(check_encoding)] = DEFAULT_ENCODING
    skip_broken: StrictBool = False
    seed: Count = 0
    download: Download = Field(Download(), exclude=True)
    """Left out of the results: it changes none of them, and an address can hold a password."""

    @model_validator(mode="before")
    @classmethod
    def _real_treebanks_win(cls, values: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**values, "artificial": None} if values.get("treebanks") else values


def jobs_folder() -> Path:
    """The jobs that come with arcbias: in the package once installed, and beside `lib` before."""
    package = Path(__file__).parents[1]
    return package / "jobs" if (package / "jobs").is_dir() else package.parents[1] / "jobs"


def shipped_jobs() -> dict[str, Path]:
    return {file.stem: file for file in sorted(jobs_folder().glob("*.toml"))}


def find_job(name: str) -> Path:
    """A job's file, given its path or the name of a shipped job."""
    if Path(name).is_file():
        return Path(name)
    shipped = shipped_jobs()
    if name not in shipped:
        raise ArcbiasError(f"{unknown('job', name, shipped)}, or give the path of a TOML file")
    return shipped[name]


def read_job(
    file: Path, assignments: Iterable[tuple[str, str]], flags: Mapping[str, Any]
) -> dict[str, Any]:
    """A job's keys: the file's, then those of `--set KEY=VALUE`, then the flags that were given."""
    values = _with_release_as_text(read_toml(file))
    if isinstance(treebanks := values.get("treebanks"), str):
        path = _beside(file, treebanks)
        if Path(path).exists() or not names_release(treebanks):
            values["treebanks"] = path
    if isinstance(test := values.get("test"), str):
        values["test"] = _beside(file, test)
    if isinstance(algorithms := values.get("algorithms"), list):
        values["algorithms"] = [
            _beside(file, each) if str(each).lower().endswith(FILE_SUFFIX) else each
            for each in algorithms
        ]
    for key, text in assignments:
        if "artificial" in key.split("."):
            values.pop("treebanks", None)
        assign(values, key, text)
    given = {key: value for key, value in flags.items() if value is not None}
    return _with_release_as_text(values) | given


def files_named(value: Any) -> list[Path]:
    """Every file that a job's keys name."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [file for item in items for file in files_named(item)]
    # Path.is_file raises on text that is too long for a file's name.
    return [Path(value)] if isinstance(value, str) and os.path.isfile(value) else []  # noqa: PTH113


def _beside(file: Path, path: str) -> str:
    return str(file.parent / Path(path).expanduser())


def _with_release_as_text(values: dict[str, Any]) -> dict[str, Any]:
    release = values.get("treebanks")
    return {**values, "treebanks": release.text} if isinstance(release, TypedFloat) else values
