"""What every part of a model is: something learnt, which reads columns and writes others."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import polars as pl

from arcbias._core.costs import Cost
from arcbias.learning.stored import Files, Stored, from_files
from arcbias.parsers.parser import Parser, Size


class Data(NamedTuple):
    """What a part learns from: the trees, as the parts before it have left them."""

    train: pl.DataFrame
    dev: pl.DataFrame | None
    seed: int
    gold: pl.DataFrame
    """The training trees as they were given."""


@dataclass(frozen=True, repr=False)
class Part(ABC):
    """One step of a model, such as its tagger."""

    name: ClassVar[str]
    """`tokeniser`, `tagger`, `encoder`, `parser`, `xpos`, `lemmatiser` or `specialists`."""

    parser: Parser
    """The model's settings."""
    files: Files = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Part({self.name}: {', '.join(self.reads)} -> {', '.join(self.writes)})"

    def __getstate__(self) -> dict[str, Any]:
        return {"parser": self.parser, "files": self.files}

    @property
    def description(self) -> str:
        return f"{'an' if self.name[0] in 'aeiou' else 'a'} {self.name}"

    @property
    @abstractmethod
    def reads(self) -> tuple[str, ...]:
        """The columns that it needs."""

    @property
    @abstractmethod
    def writes(self) -> tuple[str, ...]:
        """The columns that it fills."""

    @cached_property
    def opened(self) -> Any:
        """What it has learnt, ready for use."""
        return self.open(from_files(self.files))

    @abstractmethod
    def open(self, stored: Stored) -> Any:
        """The files may be damaged, so whatever a kernel will index by is checked."""

    @abstractmethod
    def apply(self, words: pl.DataFrame) -> pl.DataFrame:
        """Whole sentences, with the columns that it writes."""


class TrainedPart(Part):
    """A part that training makes whenever the settings call for it."""

    is_optional: ClassVar[bool] = False
    """Whether a model can lack it all the same."""

    @classmethod
    @abstractmethod
    def is_needed(cls, parser: Parser) -> bool: ...

    @classmethod
    def can_learn_from(cls, words: pl.DataFrame) -> bool:
        return True

    @classmethod
    @abstractmethod
    def fit(cls, parser: Parser, data: Data) -> tuple[Self, Data]:
        """The part, and the data as the later parts should learn from them."""

    @classmethod
    def training_cost(cls, parser: Parser, training: Size) -> Cost:
        return Cost(0)

    @classmethod
    def parsing_cost(cls, parser: Parser, training: Size, test: Size) -> Cost:
        return Cost(0)
