"""Where an algorithm's parses come from: a parser, a stored model, or another program's files."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from pydantic_core import to_jsonable_python

from arcbias._core.errors import unknown
from arcbias._core.settings import Settings
from arcbias._core.storage import file_digest, public_name
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.random_trees import random_trees
from arcbias.encodings.registry import ensure_checked
from arcbias.systems.definitions import Definition
from arcbias.systems.system import RootPosition, System, Variant

Keys = dict[str, Any]
"""Settings as users type them: flat, whatever types lie behind them."""

OF_THE_ALGORITHM = ("name", "group", "parser", "parses")
"""The keys that are no parser's own."""


class ParseSource(Settings):
    kind: ClassVar[str]
    """Its value of the key `parser`."""

    root: RootPosition = "left"
    """Where the root stands: on the `"left"`, on the `"right"`, or `"none"`.

    With `"right"`, a dummy word after the last word stands in for it. With `"none"`, no move
    attaches a word to it.
    """

    @classmethod
    def from_keys(cls, keys: Keys) -> Self:
        """The one that a user's keys describe."""
        for key in keys.keys() - cls.model_fields.keys():
            raise unknown("key", key, cls.key_names())
        return cls.checked(keys)

    @classmethod
    def key_names(cls) -> list[str]:
        return list(dict.fromkeys([*OF_THE_ALGORITHM, *cls.model_fields]))

    def to_keys(self) -> Keys:
        """Every setting, as `from_keys` takes them."""
        return {key: getattr(self, key) for key in type(self).model_fields}

    def public_keys(self) -> Keys:
        """The same as JSON, for a model or a run: with no path that could name the user."""
        return {key: _public(value) for key, value in self.to_keys().items()}

    @property
    def fingerprint(self) -> Keys:
        """All that decides its parses, apart from arcbias's own code."""
        return {"parser": self.kind} | {key: _content(each) for key, each in self.to_keys().items()}

    @property
    def default_name(self) -> str:
        return self.spelling.name if self.spelling else self.kind

    @property
    def spelling(self) -> System | Encoding | None:
        """Its transition system or its encoding, if it has one."""
        return None

    @property
    def variant(self) -> Variant | None:
        """The moves that it chooses from, if it has any."""
        return None

    def random_trees(
        self, length: int, count: int, generator: np.random.Generator
    ) -> pl.DataFrame | None:
        """Write this to give your parser an inherent distribution. By default it has none.

        It gives what the parser would build if its choices were random: the `head` of each word
        in `count` sentences of `length` words, end to end. A second column, `is_repaired`, may mark
        the arcs that a repair made, and no choice.
        """
        if isinstance(own := self.spelling, Encoding) and not own.reads_tags:
            return random_trees(own, length, count, generator)
        return None

    @property
    def has_bias(self) -> bool:
        """Whether it has an inherent distribution."""
        if isinstance(self.spelling, Encoding):
            return not self.spelling.reads_tags
        return bool(self.variant) or type(self).random_trees is not ParseSource.random_trees

    def check(self) -> None:
        """Raise ArcbiasError if this machine lacks something that it needs."""
        if self.spelling:
            ensure_checked(self.spelling)


def _public(value: Any) -> Any:
    if isinstance(value, Definition):
        return public_name(value.reference or value.name)
    return public_name(value) if isinstance(value, Path) else to_jsonable_python(value)


def _content(value: Any) -> Any:
    if isinstance(value, Path) and value.is_file():
        return file_digest(value)
    return value.fingerprint if isinstance(value, Definition) else to_jsonable_python(value)
