"""The language of the search: edits to an algorithm, and steps that propose them."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self, cast

from arcbias._core.errors import ArcbiasError
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.features.parser import FeatureParser, SvmSettings
from arcbias.tools.optimize.survey import Survey

_MARGIN = 0.05
_ROUNDING = 1e-9
_WIDEST_WINDOW = 12


def parser_of(algorithm: Algorithm) -> FeatureParser:
    """The search takes no algorithm without features."""
    return cast(FeatureParser, algorithm.parser)


def is_svm(algorithm: Algorithm) -> bool:
    return isinstance(algorithm.parser, SvmSettings)


def switches_of(algorithm: Algorithm) -> dict[str, Any]:
    """Its system's options, with `root` if the system can do without one."""
    parser = parser_of(algorithm)
    root = {"root": parser.root} if "none" in parser.system.roots else {}
    return root | {name: name in parser.options for name in parser.system.option_names}


class Edit(NamedTuple):
    """A change to an algorithm: settings, and features to add or drop."""

    settings: Mapping[str, Any] = {}
    add: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()

    @classmethod
    def between(cls, before: Algorithm, after: Algorithm) -> Self:
        earlier = before.to_json()
        settings = {
            key: each for key, each in after.to_json().items() if each != earlier.get(key, False)
        }
        if not settings.pop("features", None):
            return cls(settings)
        old, new = parser_of(before).feature_texts(), parser_of(after).feature_texts()
        add = tuple(text for text in new if text not in old)
        return cls(settings, add, tuple(text for text in old if text not in new))

    def __str__(self) -> str:
        settings = (
            f"{key} = {json.dumps(value, ensure_ascii=False)}"
            for key, value in self.settings.items()
        )
        changes = (*(f"add {text}" for text in self.add), *(f"drop {text}" for text in self.drop))
        return ", ".join((*settings, *changes))

    def applied(self, algorithm: Algorithm) -> Algorithm | None:
        """None if it changes nothing, or the result does not hold together."""
        changes = dict(self.settings)
        if self.add or self.drop:
            texts = dict.fromkeys((*parser_of(algorithm).feature_texts(), *self.add))
            changes["features"] = [text for text in texts if text not in self.drop]
            if changes["features"] == parser_of(algorithm).feature_texts():
                return None
        try:
            changed = algorithm.changed(**changes)
        except ArcbiasError:
            return None
        return None if changed == algorithm else changed

    def is_worth(self, gain: float, algorithm: Algorithm) -> bool:
        """A removal must lose nothing. A feature or a Covington option must gain a margin."""
        if self.drop:
            return gain > -_ROUNDING
        is_covington = "allow_shift" in (switches := switches_of(algorithm))
        is_costly = self.add or (is_covington and self.settings.keys() <= switches.keys())
        return gain > (_MARGIN if is_costly else 0) + _ROUNDING


Chain = list[Edit]
"""Edits to be tried in turn. The greedy search gives a chain up at the first that gains nothing."""


class Standing(NamedTuple):
    """The best settings so far, and the data: what a step's proposals depend on."""

    algorithm: Algorithm
    survey: Survey

    def filled(self, template: str) -> str:
        """`{a}` and `{b}` are the two targets, `{tag}` the tag column and `{other}` the second."""
        a, b = parser_of(self.algorithm).system.targets
        tag = self.algorithm.parser.tags
        return template.format(a=a, b=b, tag=tag, other="xpos" if tag == "upos" else "upos")

    def outwards(self, side: str) -> list[str]:
        """The addresses from one of the targets on, to the `left` or the `right`."""
        system = parser_of(self.algorithm).system
        first, second = system.targets
        origin = list(system.origins)[:2][-1 if side == "right" else 0]
        addresses = [f"{origin}{position}" for position in range(_WIDEST_WINDOW)]
        if side == "left":
            return addresses[addresses.index(first) if first in addresses else 0 :]
        return list(dict.fromkeys([second, *addresses]))


Proposals = Callable[[Standing], list[Chain]]


class Step(NamedTuple):
    """One question of the search, such as which system to take."""

    title: str
    propose: Proposals
    needs: str | None = None
    """Something that `Survey.lacks` knows."""
    is_choice: bool = False
    """Whether only one of its chains can be kept."""
