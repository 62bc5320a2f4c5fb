"""Settings that users type, checked so that each mistake gets a plain message."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from arcbias._core.errors import ArcbiasError, unknown, without_secrets

DEEPEST = 60


class TypedFloat(float):
    """A TOML float that remembers how it was typed, since the release 2.10 is not 2.1."""

    def __init__(self, text: str) -> None:
        self.text = text


def parse_toml(text: str) -> dict[str, Any]:
    try:
        values = tomllib.loads(text, parse_float=TypedFloat)
        _check_depth(values, DEEPEST)
    except RecursionError:
        raise ArcbiasError(f"tables and lists can be nested {DEEPEST} deep, and no more") from None
    return values


def _check_depth(value: Any, left: int) -> None:
    if isinstance(value, dict | list):
        if left < 0:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, left - 1)


def values_within(value: Any) -> Iterator[Any]:
    """Each single value in tables and lists, however deeply they are nested."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from values_within(item)
    else:
        yield value


def parse_value(text: str) -> Any:
    try:
        return parse_toml(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        # A shell takes the quotes off a string.
        return text


def assign(values: dict[str, Any], key: str, text: str) -> None:
    """Do what `--set KEY=TEXT` asks."""
    *tables, last = key.split(".", DEEPEST)
    for table in tables:
        values = values.setdefault(table, {})
        if not isinstance(values, dict):
            raise ArcbiasError(f"--set {key}: {table} has no keys of its own")
    values[last] = parse_value(text)


def one_of(what: str, names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise unknown(what, name, names)
        return name

    return AfterValidator(check)


def read_toml(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text("utf-8-sig")
        return parse_toml(text)
    except UnicodeDecodeError:
        raise ArcbiasError(f"{file}: not UTF-8; save the file as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ArcbiasError(f"{file}: not valid TOML: {error}{_lookalike(text, error)}") from None
    except ArcbiasError as error:
        raise ArcbiasError(f"{file}: {error}") from None


def _lookalike(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Text pasted from a page has spaces, quotes and dashes that the eye takes for plain ones."""
    if not (place := re.search(r"line (\d+), column (\d+)\)$", str(error))):
        return ""
    character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    if character.isascii() or character.isalnum():
        return ""
    return f". The character there is {unicodedata.name(character, ascii(character))}: retype it"


class Settings(BaseModel):
    """Named values that cannot change, and that refuse a key they do not have."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise unknown("key", key, cls.model_fields)
        return values

    @classmethod
    def checked(cls, values: Mapping[str, Any], numbered: bool = False) -> Self:
        """Build the settings, or raise an ArcbiasError with a line for each mistake.

        With `numbered`, a line also says which item of a list is meant, from 1.
        """
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            mistakes = (_describe(mistake, numbered) for mistake in error.errors())
            raise ArcbiasError("\n".join(mistakes)) from None


def _describe(mistake: Mapping[str, Any], numbered: bool) -> str:
    key = "".join(
        f".{part}" if isinstance(part, str) else f"[{part + 1}]"
        for part in mistake["loc"]
        if numbered or isinstance(part, str)
    ).removeprefix(".")
    if mistake["type"] == "value_error":
        cause = str(mistake["ctx"]["error"])
    elif mistake["type"] == "missing":
        cause = "must be given"
    elif mistake["type"] == "model_type":
        cause = f"should be a table of keys, not {mistake['input']!r}"
    elif mistake["type"] == "list_type":
        cause = f'should be a list, written as ["a", "b"], not {mistake["input"]!r}'
    elif mistake["type"] == "too_short":
        cause = "cannot be empty"
    else:
        cause = f"{mistake['msg'].removeprefix('Input ')}, not {mistake['input']!r}"
    return without_secrets(f"{key}: {cause}" if key else cause)


def files_named(value: Any) -> list[Path]:
    """Every file that a job's keys name."""
    texts = (each for each in values_within(value) if isinstance(each, str))
    # Path.is_file raises on text that is too long for a file's name.
    return [Path(each) for each in texts if os.path.isfile(each)]  # noqa: PTH113
