"""The job keys of `arcbias evaluate`."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationInfo, field_validator, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias.engine.given import PathOf, as_path, is_pipe
from arcbias.engine.job import Job, Place, parses_of
from arcbias.engine.keys import PresetName
from arcbias.tools.evaluate.pairing import Pairing, paired, system_names
from arcbias.treebank.checked import is_table

EVALUATE = "evaluate"
MOST_SYSTEMS = 50
"""Every two are compared in every bin."""


class EvaluateJob(Job):
    """`treebanks` is the gold file, or the folder of gold files."""

    systems: dict[str, Place]
    """Each one's file or folder, by its name. Users may also give just a list of the paths."""
    preset: PresetName = "ud"
    """How punctuation and labels are scored: `"ud"`, `"malteval"` or `"conll-x"`."""

    @classmethod
    def with_paths(cls, values: Mapping[str, Any], path_of: PathOf) -> dict[str, Any]:
        """What is stored loses its name, so a list that has a pipe is given names beforehand."""
        systems = values.get("systems", ())
        if isinstance(systems, list | tuple) and any(map(is_table, systems)):
            raise ArcbiasError(
                'an arc table has no name, so give one: evaluate(gold, {"mine": table})'
            )
        if isinstance(systems, list | tuple) and any(map(is_pipe, systems)):
            names = system_names(list(map(as_path, systems)), None)
            systems = dict(zip(names, systems, strict=True))
        own = {"treebanks": path_of(values.get("treebanks"), "gold")}
        if isinstance(systems, Mapping):
            own["systems"] = {name: path_of(each, "parse") for name, each in systems.items()}
        return {**values, **own}

    @property
    def places(self) -> dict[str, str]:
        return {parses_of(name): path for name, path in self.systems.items()}

    @cached_property
    def pairing(self) -> Pairing:
        systems = {name: Path(path).expanduser() for name, path in self.systems.items()}
        return paired(Path(self.treebanks or "").expanduser(), systems)

    @field_validator("systems", mode="before")
    @classmethod
    def _named(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, list | tuple) and all(
            isinstance(each, str | PathLike) for each in given
        ):
            gold = Path(text).expanduser() if (text := info.data.get("treebanks")) else None
            names = system_names([Path(each).expanduser() for each in given], gold)
            for name, uses in Counter(names).items():
                if uses > 1:
                    raise ArcbiasError(f"{name} is given twice")
            given = dict(zip(names, given, strict=True))
        if not isinstance(given, dict):
            return given
        if not 1 <= len(given) <= MOST_SYSTEMS:
            raise ArcbiasError(f"there are {len(given)}, and it takes from 1 to {MOST_SYSTEMS}")
        return {
            name: fspath(path) if isinstance(path, PathLike) else path
            for name, path in given.items()
        }

    @model_validator(mode="after")
    def _has_gold(self) -> Self:
        if not self.treebanks:
            raise ArcbiasError("treebanks: must name the gold file, or a folder of gold files")
        return self
