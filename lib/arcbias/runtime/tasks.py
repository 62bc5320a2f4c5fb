"""A task is a pure function of its inputs, which leaves files in a folder named after them.

Its inputs include its resolved settings and the code. Resuming a run, and running on a new release,
both follow from that.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from pydantic import BaseModel

from arcbias.cache.entries import is_whole, publishing
from arcbias.costs import Cost
from arcbias.errors import ArcbiasError
from arcbias.runtime.inputs import scan_file
from arcbias.runtime.versions import computing_code
from arcbias.storage import parquet_metadata, restrict, revealing_full_disk


class Recipe(NamedTuple):
    """A kind of task."""

    name: str
    function: Callable[..., None]
    """Takes an `Output`, and then the task's arguments."""


class Output(NamedTuple):
    """Where a task writes."""

    folder: Path
    provenance: Mapping[str, Any]

    def write(self, name: str, table: pl.DataFrame) -> None:
        table.write_parquet(
            self.folder / f"{name}.parquet", metadata=parquet_metadata(self.provenance)
        )


@dataclass(frozen=True, eq=False)
class Task:
    """A recipe with its arguments. As another task's argument, it stands for its own files."""

    recipe: Recipe
    arguments: Mapping[str, Any]
    fingerprint: str
    folder: Path
    label: str
    cost: Cost

    @cached_property
    def needs(self) -> list["Task"]:
        return [each for each in _leaves(self.arguments) if isinstance(each, Task)]

    @property
    def files(self) -> list[Path]:
        """Those that it reads, apart from the files of the tasks that it needs."""
        return [each.path for each in _leaves(self.arguments) if hasattr(each, "path")]

    def scan(self, name: str) -> pl.LazyFrame:
        """One of the tables that it wrote."""
        return scan_file(self.folder / f"{name}.parquet")

    def is_done(self) -> bool:
        return is_whole(self.folder)

    def execute(self) -> None:
        provenance = _identity(self.recipe, self.arguments)
        if _key(provenance) != self.fingerprint:
            raise ArcbiasError("this worker has other code than the run; start both again")
        with publishing(self.folder) as draft, revealing_full_disk(draft):
            self.recipe.function(Output(draft, provenance), **self.arguments)
            restrict(draft, [*self.files, *(need.folder for need in self.needs)])

    def refresh(self) -> None:
        """NFS remembers that a name was missing, until the folder that holds it is opened."""
        for folder in reversed(self.folder.parents[:3]):
            with suppress(OSError):
                os.scandir(folder).close()


@dataclass(frozen=True)
class Cache:
    """Where tasks' files are. With `scratch`, new files go there and `folder` is only read."""

    folder: Path
    scratch: Path | None = None

    def task(self, recipe: Recipe, label: str, cost: Cost, /, **arguments: Any) -> Task:
        key = _key(_identity(recipe, arguments))
        folder = self.folder / "tasks" / recipe.name / key
        if self.scratch and not is_whole(folder):
            folder = self.scratch / key
        return Task(recipe, arguments, key, folder, label, cost)


def recipe(name: str) -> Callable[[Callable[..., None]], Recipe]:
    """Declare a function as a kind of task."""
    return lambda function: Recipe(name, function)


def with_needs(tasks: Iterable[Task]) -> list[Task]:
    """The tasks and all that they build on, each once, and after those that it needs."""
    ordered: dict[str, Task] = {}

    def add(task: Task) -> None:
        if task.fingerprint not in ordered:
            for need in task.needs:
                add(need)
            ordered[task.fingerprint] = task

    for task in tasks:
        add(task)
    return list(ordered.values())


def chain_seconds(tasks: Sequence[Task]) -> dict[str, float]:
    """For each of `with_needs`, the longest that it and a line of tasks waiting on it will take."""
    chains = dict.fromkeys((task.fingerprint for task in tasks), 0.0)
    for task in reversed(tasks):
        chains[task.fingerprint] += task.cost.seconds
        for need in task.needs:
            if need.fingerprint in chains:
                chains[need.fingerprint] = max(chains[need.fingerprint], chains[task.fingerprint])
    return chains


def generator_for(*identity: Any) -> np.random.Generator:
    """Random numbers that depend on what they are for: on a seed and the content of the data.

    They must never depend on a name, on the code, or on which worker asks.
    """
    text = json.dumps(_describe(identity))
    return np.random.default_rng(list(hashlib.sha256(text.encode()).digest()))


def _key(identity: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _identity(recipe: Recipe, arguments: Mapping[str, Any]) -> dict[str, Any]:
    inputs = _describe(dict(sorted(arguments.items())))
    return {"task": recipe.name, "code": computing_code(), "inputs": inputs}


def _describe(value: Any) -> Any:
    if hasattr(value, "fingerprint"):
        return value.fingerprint
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: _describe(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    return value


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    else:
        yield value
