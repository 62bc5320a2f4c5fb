"""What the rest of arcbias asks of a parser."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
import polars as pl

from arcbias.costs import Cost
from arcbias.transitions.algorithm import Algorithm
from arcbias.transitions.features import ATTRIBUTES
from arcbias.transitions.registry import SYSTEMS


class Size(NamedTuple):
    """What the cost of working on some sentences follows from."""

    words: int
    distance: int
    """Of all arcs together, those from the root included."""
    distinct: Mapping[str, int]
    """The number of values that each of the features' attributes has."""

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        distances = (words["head"] - words["id"]).abs().cast(pl.Int64)
        distinct = {name: words[name].n_unique() for name in ATTRIBUTES if name in words}
        return cls(len(words), int(distances.sum()), distinct)

    def moves(self, algorithm: Algorithm) -> int:
        """About how many its oracle makes."""
        return self.words + (self.distance if SYSTEMS[algorithm.system].scans else self.words)


class Parser(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """Tells it from any other parser. A task's key covers arcbias's own code already."""

    @property
    def is_seeded(self) -> bool:
        """Whether its training draws random numbers."""

    def check(self) -> None:
        """Raise ArcbiasError if this machine lacks something that it needs."""

    def training_cost(self, algorithm: Algorithm, training: Size) -> Cost: ...

    def parsing_cost(self, algorithm: Algorithm, training: Size, test: Size) -> Cost: ...

    def train(
        self, words: pl.DataFrame, algorithm: Algorithm, model: Path, generator: np.random.Generator
    ) -> None:
        """Learn from `id`, `head`, `deprel` and the algorithm's columns, and write a file."""

    def parse(self, words: pl.DataFrame, algorithm: Algorithm, model: Path) -> pl.DataFrame:
        """The `pred_head` and `pred_deprel` of each word. The caller has used `check_input`."""

    def vocabularies(self, model: Path) -> Mapping[str, Collection[str]]:
        """The values of `deprel` that a model knows, and of any other column that it lists."""
