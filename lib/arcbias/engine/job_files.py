"""Read a job's keys: from a TOML file, and from what the user gives on top of that."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import TypedFloat, read_toml
from arcbias._core.source import jobs_folder
from arcbias._core.user_code import SUFFIX, names_python_file
from arcbias.parsers.choices import SETTINGS_SUFFIX, is_untrained, names_model_file, without
from arcbias.parsers.encoder import encoder_beside
from arcbias.releases.catalogue import names_release

_MAY_NAME_FILES = ("study", "algorithm", "algorithms", "system", "parser", "code")
_MAY_NAME_RELEASES = ("treebanks", "old")


def shipped_jobs() -> dict[str, Path]:
    return {file.stem: file for file in sorted(jobs_folder().glob("*.toml"))}


def find_job(name: str) -> Path:
    """The file of a job or of a study, given its path or the name of a shipped job."""
    if (file := Path(name).expanduser()).is_file():
        return file
    if names_python_file(name):
        raise ArcbiasError(f"{name}: no such file")
    if name not in (shipped := shipped_jobs()):
        hint = ", or give the path of a job's TOML file or of a study's Python file"
        raise ArcbiasError(f"{unknown('job', name, shipped)}{hint}")
    return shipped[name]


def read_job(file: Path) -> dict[str, Any]:
    """Its keys, with each path taken from the file's own folder."""
    if names_python_file(file):
        return {"study": str(file)}
    values = _with_release_as_text(read_toml(file))
    for key in _MAY_NAME_RELEASES:
        if isinstance(treebanks := values.get(key), str):
            path = _beside(file, treebanks)
            if Path(path).exists() or not names_release(treebanks):
                values[key] = path
    if isinstance(test := values.get("test"), str):
        values["test"] = _beside(file, test)
    if isinstance(systems := values.get("systems"), list):
        values["systems"] = [
            _beside(file, each) if isinstance(each, str) else each for each in systems
        ]
    return {key: _with_paths(file, key, value) for key, value in values.items()}


def overridden(values: Mapping[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """A job's keys with others on top.

    None stands for a key that is not given, except where it means that there is no limit.
    """
    given = {
        key: each for key, each in keys.items() if each is not None or key == "max_train_trees"
    }
    below = without(values, "treebanks") if given.get("artificial") else values
    return _with_release_as_text(_merged(below, given))


def _merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(below)
    for key, value in above.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            value = _merged(values[key], value)
        values[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return values


def _with_paths(file: Path, key: str, value: Any) -> Any:
    if isinstance(value, dict):
        inner = {name: "parses" if key == "systems" else name for name in value}
        inner |= {"model": "parses"} if key == "algorithms" and is_untrained(value) else {}
        return {name: _with_paths(file, inner[name], item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_paths(file, key, item) for item in value]
    if key == "encoder" and isinstance(value, str):
        return encoder_beside(file, value)
    is_path = key in _MAY_NAME_FILES and str(value).lower().endswith((SUFFIX, SETTINGS_SUFFIX))
    is_path |= key == "algorithms" and names_model_file(str(value), file.parent)
    is_parse = key == "parses" and isinstance(value, str)
    return _beside(file, value) if is_path or is_parse else value


def _beside(file: Path, path: str) -> str:
    return str(file.parent / Path(path).expanduser())


def _with_release_as_text(values: dict[str, Any]) -> dict[str, Any]:
    numbers = {key: values.get(key) for key in _MAY_NAME_RELEASES}
    return values | {
        key: each.text for key, each in numbers.items() if isinstance(each, TypedFloat)
    }
