"""The reading: the choices that the paper leaves open, and on which its result depends."""

from collections.abc import Collection
from dataclasses import replace
from itertools import product
from typing import Any, Literal, get_args

import polars as pl
from pydantic import StrictBool, model_validator

from arcbias._core.errors import unknown
from arcbias._core.settings import Settings
from arcbias.bias.counts import ArcKind
from arcbias.systems.system import Variant

RandomArcs = Literal["built", "words", "all"]
ObservedArcs = Literal["words", "all"]
UasOf = Literal["treebank", "bin"]

_SHIFT = "allow_shift"
_COUNTED = {
    "words": [ArcKind.WORD],
    "built": [ArcKind.WORD, ArcKind.ROOT],
    "all": list(ArcKind),
}


class Reading(Settings):
    """The defaults are the matched reading, which counts the same arcs on both sides.

    Under it, a treebank of a system's own random trees is at a distance of 0 from that system.
    """

    random_arcs: RandomArcs = "words"
    """Of a random tree: arcs between `"words"`, all that were `"built"`, or `"all"`."""
    observed_arcs: ObservedArcs = "words"
    """Of a treebank: arcs between `"words"`, or `"all"` with root arcs too."""
    covington_shift: StrictBool = False
    """Whether the Covington systems may Shift in a random walk. The parser is not affected."""
    uas: UasOf = "treebank"
    """Whether a bin's EMD is set against the UAS of the whole `"treebank"`, or of that `"bin"`."""

    @property
    def name(self) -> str:
        named = {"matched": Reading(), "paper": PaperReading()}
        return next((name for name, each in named.items() if dict(each) == dict(self)), "custom")

    def columns(self) -> dict[str, str | bool]:
        """The settings, under the names that tables give them."""
        return {f"reading_{key}": value for key, value in self.model_dump().items()}

    def holds(self, columns: Collection[str]) -> pl.Expr:
        """Whether a row is under this reading. A missing or null setting has no bearing."""
        return pl.all_horizontal(
            True,
            *(
                (pl.col(name) == value).fill_null(True)
                for name, value in self.columns().items()
                if name in columns
            ),
        )

    @property
    def counts_word_arcs(self) -> bool:
        """No other reading applies to a parser that makes no moves."""
        return self.random_arcs == self.observed_arcs == "words"

    @model_validator(mode="before")
    @classmethod
    def _by_name(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        if given not in (named := {"matched": Reading, "paper": PaperReading}):
            raise unknown("reading", given, named)
        return dict(named[given]())

    def walker(self, variant: Variant) -> Variant:
        """The variant as it walks at random under this reading."""
        if self.covington_shift and _SHIFT in variant.system.option_names:
            return replace(variant, options=variant.options | {_SHIFT})
        return variant


class PaperReading(Reading):
    """The defaults are the paper reading: the one that fits the published tables best."""

    random_arcs: RandomArcs = "built"
    covington_shift: StrictBool = True


def every_reading() -> list[PaperReading]:
    """All combinations of the settings, the paper reading first."""
    choices = (get_args(RandomArcs), get_args(ObservedArcs), (True, False), get_args(UasOf))
    return [
        PaperReading(**dict(zip(Reading.model_fields, values, strict=True)))
        for values in product(*choices)
    ]


def is_counted(arcs: RandomArcs) -> pl.Expr:
    """Whether a row's `kind` is among those that `random_arcs` or `observed_arcs` takes."""
    return pl.col("kind").is_in([kind.value for kind in _COUNTED[arcs]])
