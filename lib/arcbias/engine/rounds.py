"""What a study's functions yield, return and raise."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import polars as pl

from arcbias.runtime.tasks import Task

Tables = Mapping[str, pl.DataFrame]
"""The type of DataFrames by their names."""
Result = TypeVar("Result")


class Round(NamedTuple):
    """Tasks with a title for their progress. With no title, none is shown."""

    tasks: Sequence[Task]
    title: str | None


Rounds = Generator[Task | Iterable[Task] | Round, None, Result]
"""The type of a function that yields tasks, and goes on once they are done."""


class LeftOut(Exception):  # noqa: N818
    """Raise it in `per_treebank` to leave that treebank out. The results give its message."""
