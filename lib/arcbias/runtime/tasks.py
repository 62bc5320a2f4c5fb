"""A task is a pure function with its arguments. Its result lies in a folder named after them.

The name covers the resolved settings and the code too. Resuming a run, and running on a new
release, both follow from that.
"""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import isfunction
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import polars as pl
from pydantic import BaseModel

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import working_for
from arcbias._core.code_digests import code_digest
from arcbias._core.costs import Cost, in_turn
from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.storage import parquet_metadata, restrict, scan_file, write_parquet
from arcbias.runtime.inputs import SourceFile, StoredTable
from arcbias.runtime.versions import computing_code

TaskResult = pl.DataFrame | Mapping[str, pl.DataFrame | bytes]
"""What a task's function gives: one table, or tables and the content of files by their names."""

_ONLY_TABLE = "table"


@dataclass(frozen=True, eq=False)
class Task:
    """One piece of work, which a worker does unless the cache has its result.

    Read the result only after you have yielded the task. A task that is an argument of another
    is done before that one, and need not be yielded itself.
    """

    function: Callable[..., TaskResult]
    arguments: Mapping[str, Any]
    identity: Mapping[str, Any]
    fingerprint: str
    folder: Path
    label: str
    cost: Cost
    is_kept: bool
    """If not, the task that needs it does it on the way, and throws its result away."""

    is_asked_for: bool = False
    """Until it is, its result cannot be read, so that a full cache hides no missing `yield`."""

    def __repr__(self) -> str:
        return f"Task({self.label})"

    def ask_for(self) -> None:
        if not self.is_asked_for:
            vars(self)["is_asked_for"] = True
            for task in _leaves(self.arguments, Task):
                task.ask_for()

    def table(self, name: str = _ONLY_TABLE) -> pl.DataFrame:
        """The table that its function gave, or the one of this name if it gave several."""
        return self.scan(name).collect()

    def scan(self, name: str = _ONLY_TABLE) -> pl.LazyFrame:
        """The same as a lazy query, for a large table."""
        return scan_file(self.file(f"{name}.parquet"))

    def file(self, name: str) -> Path:
        """The path of a file whose content its function gave as bytes."""
        if not (self.is_asked_for and self.folder.exists()):
            raise ArcbiasError(f"the task {self.label!r} has no result yet; yield it first")
        if not (self.folder / name).exists():
            names = (each.name.removesuffix(".parquet") for each in self.folder.glob("[!.]*"))
            raise unknown("result", name.removesuffix(".parquet"), sorted(names))
        return self.folder / name

    @property
    def kind(self) -> str:
        return self.function.__name__

    @cached_property
    def needs(self) -> list["Task"]:
        """The tasks whose kept results it reads."""
        tasks = _leaves(self.arguments, Task)
        return [need for task in tasks for need in ([task] if task.is_kept else task.needs)]

    @property
    def files(self) -> list[Path]:
        """Those that it reads, apart from the results of the tasks that it needs."""
        inner = (task for task in _leaves(self.arguments, Task) if not task.is_kept)
        own = (each.path for each in _leaves(self.arguments, SourceFile | StoredTable))
        return [*own, *(file for task in inner for file in task.files)]

    def is_done(self) -> bool:
        return is_whole(self.folder)

    def execute(self) -> None:
        if self.identity["code"] != _code_of(self.function, self.arguments):
            raise ArcbiasError("this worker has other code than the run; start both again")
        with publishing(self.folder) as draft, working_for(self.folder.parents[2]):
            self._write(draft)
            restrict(draft, [*self.files, *(need.folder for need in self.needs)])

    def refresh(self) -> None:
        """NFS remembers that a name was missing, until the folder that holds it is opened."""
        for folder in reversed(self.folder.parents[:3]):
            with suppress(OSError):
                os.scandir(folder).close()

    def _write(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="arcbias-") as scratch:
            result = self.function(**_resolved(dict(self.arguments), Path(scratch)))
            named = result if isinstance(result, Mapping) else {_ONLY_TABLE: result}
            for name, content in named.items():
                if not isinstance(content, pl.DataFrame | bytes):
                    raise ArcbiasError(
                        f"{self.kind} should give a DataFrame, or a dictionary of DataFrames, and"
                        f" not a {type(content).__name__}"
                    )
                if Path(name).name != name:
                    raise ArcbiasError(f"{self.kind} gives a table {name!r}; use a plain name")
                if isinstance(content, bytes):
                    (folder / name).write_bytes(content)
                else:
                    metadata = parquet_metadata(self.identity)
                    write_parquet(content, folder / f"{name}.parquet", metadata)


@dataclass(frozen=True)
class Cache:
    """Where tasks' files are. With `scratch`, new files go there and `folder` is only read."""

    folder: Path
    scratch: Path | None = None

    def task(
        self,
        function: Callable[..., TaskResult],
        arguments: Mapping[str, Any],
        label: str,
        cost: Cost,
        is_kept: bool = True,
    ) -> Task:
        if not isfunction(function):
            raise ArcbiasError(f"a task takes a plain function, and not {function!r}")
        identity = {
            "task": function.__name__,
            "function": code_digest(function),
            "code": _code_of(function, arguments),
            "inputs": _describe(dict(sorted(arguments.items()))),
        }
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
        folder = self.place(function.__name__, key)
        if self.scratch and not is_whole(folder):
            folder = self.scratch / key
        cost = in_turn(
            [cost, *(each.cost for each in _leaves(arguments, Task) if not each.is_kept)]
        )
        return Task(function, arguments, identity, key, folder, label, cost, is_kept)

    def done_here(self, function: Callable[..., TaskResult], /, **arguments: Any) -> Task:
        """A task that this process has done, unless the cache had its result."""
        task = self.task(function, arguments, function.__name__, Cost(0))
        task.ask_for()
        if not task.is_done():
            task.execute()
        return task

    def place(self, kind: str, key: str) -> Path:
        """The folder of a task's result."""
        return self.folder / "tasks" / kind / key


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


def _code_of(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, str]:
    """A user's settings bring a digest of their own code. Of arcbias's, the class counts too."""
    given = _leaves(arguments, BaseModel | StoredTable | FunctionType)
    modules = {each.__module__ for each in given if each.__module__.startswith("arcbias.")}
    return computing_code(*sorted({function.__module__, *modules}))


def _resolved(value: Any, scratch: Path) -> Any:
    """An argument as the function gets it."""
    if isinstance(value, StoredTable):
        return value.read()
    if isinstance(value, Task) and not value.is_kept and not value.is_done():
        folder = Path(tempfile.mkdtemp(dir=scratch))
        value._write(folder)
        return replace(value, folder=folder)
    if type(value) is dict:
        return {key: _resolved(item, scratch) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_resolved(item, scratch) for item in value)
    return value


def _describe(value: Any) -> Any:
    """An argument as JSON that changes whenever the argument does."""
    if hasattr(value, "fingerprint"):
        return value.fingerprint
    if isinstance(value, BaseModel):
        fields = type(value).model_fields.items()
        return {key: _describe(getattr(value, key)) for key, field in fields if not field.exclude}
    if isinstance(value, Mapping):
        return [[_describe(key), _describe(item)] for key, item in value.items()]
    if isinstance(value, list | tuple | range):
        return [_describe(item) for item in value]
    if isinstance(value, pl.DataFrame):
        return hashlib.sha256(value.rechunk().serialize()).hexdigest()
    if isinstance(value, np.ndarray | np.generic):
        return _describe(value.tolist())
    if isfunction(value):
        return code_digest(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise ArcbiasError(
        f"a task cannot take a {type(value).__name__}, since the cache could not tell when it"
        " changes. It takes sentences, tasks, settings, DataFrames, numbers and text"
    )


def _leaves(value: Any, kind: Any) -> Iterator[Any]:
    if isinstance(value, kind):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item, kind)
