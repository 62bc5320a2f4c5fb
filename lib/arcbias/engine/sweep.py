"""An algorithm with lists of values for some of its keys."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, Self, get_args, get_origin

from pydantic_core import core_schema

from arcbias._core.errors import ArcbiasError
from arcbias._core.user_code import names_python_file
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.choices import Choices
from arcbias.parsers.parser import BUILTIN
from arcbias.parsers.registry import PARSERS, has_moves

_MOST_SETTINGS = 1000
_OF_THE_PARSER = ("system", "parser", "learner")
"""They decide which other keys there are."""


@dataclass(frozen=True)
class Sweep:
    """As the type of a job's key: an algorithm whose keys may have lists of values.

    It stands for all their combinations. An algorithm with no list is a sweep of one setting.
    """

    name: str
    """What the results call it."""
    settings: Mapping[str, Algorithm]
    """Each combination, by its swept keys in words, such as `beam=4, epochs=6`."""
    lists: Mapping[str, list[Any]] = field(default_factory=dict)
    """The values of each swept key, as results show them."""

    @classmethod
    def of(cls, given: Any, parser: str | None) -> Self:
        if parser and not (has_moves(parser) and parser in PARSERS):
            raise ArcbiasError("the job's parser cannot run a system; list it among the algorithms")
        if not isinstance(given, Mapping) or not (swept := _swept_keys(given, parser)):
            own = Algorithm.of(given, parser)
            return cls(own.name, {"": own})
        cls.check_size(prod(len(given[key]) for key in swept))
        settings: dict[str, Algorithm] = {}
        lists: dict[str, list[Any]] = {key: [] for key in swept}
        for values in product(*(given[key] for key in swept)):
            chosen = dict(zip(swept, values, strict=True))
            if not (own := Algorithm.of({**given, **chosen}, parser)).is_trained:
                raise ArcbiasError("only a parser that is trained here can have a list of values")
            shown = {key: _as_shown(own, key, each) for key, each in chosen.items()}
            if (text := ", ".join(f"{key}={_in_words(shown[key])}" for key in swept)) in settings:
                raise ArcbiasError(f"a sweep has {text} twice")
            settings[text] = own
            for key in (key for key in swept if shown[key] not in lists[key]):
                lists[key].append(shown[key])
        name = "/".join(dict.fromkeys(each.name for each in settings.values()))
        named = {text: each.changed(name=f"{name} ({text})") for text, each in settings.items()}
        return cls(name, named, lists)

    @staticmethod
    def check_size(settings: int) -> None:
        if settings > _MOST_SETTINGS:
            raise ArcbiasError(f"there are {settings:,} settings; the limit is {_MOST_SETTINGS:,}")

    @property
    def first(self) -> Algorithm:
        return next(iter(self.settings.values()))

    def to_json(self) -> dict[str, Any]:
        """The keys that all its settings share, and the lists."""
        first, *others = (each.to_json() for each in self.settings.values())
        shared = {
            key: value
            for key, value in first.items()
            if all(key in each and each[key] == value for each in others)
        }
        return {"name": self.name} | shared | dict(self.lists) | {"name": self.name}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        def from_job(given: Any, info: core_schema.ValidationInfo) -> Sweep:
            return cls.of(given, (info.data or {}).get("parser"))

        as_json = core_schema.plain_serializer_function_ser_schema(cls.to_json)
        return core_schema.with_info_plain_validator_function(from_job, serialization=as_json)


def _swept_keys(given: Mapping[str, Any], parser: str | None) -> list[str]:
    """A key whose own value is a list, as that of `features` is, is swept by a list of lists."""
    lists = {key: each for key, each in given.items() if isinstance(each, list | tuple)}
    if not lists:
        return []
    for key in (key for key, each in lists.items() if not each or key in ("name", "group")):
        raise ArcbiasError(f"{key}: " + ("cannot be swept" if lists[key] else "cannot be empty"))
    deciding = {
        key: lists[key][0] if key in lists else given[key] for key in _OF_THE_PARSER if key in given
    }
    choices = Choices.of(deciding, parser or BUILTIN)
    fields = choices.parser.model_fields
    return [
        key
        for key, values in lists.items()
        if key not in fields
        or not _takes_lists(fields[key].annotation)
        or all(isinstance(each, list | tuple) for each in values)
    ]


def _takes_lists(annotation: Any) -> bool:
    kind = get_origin(annotation) or annotation
    is_list = kind in (list, tuple, set, frozenset, Sequence)
    return is_list or any(map(_takes_lists, get_args(annotation)))


def _as_shown(algorithm: Algorithm, key: str, value: Any) -> Any:
    """With no path of the user's. A name such as `fast` or `mst` stands for other keys."""
    is_a_name = key == "system" and isinstance(value, str) and not names_python_file(value)
    return value if is_a_name else algorithm.to_json().get(key, value)


def _in_words(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
