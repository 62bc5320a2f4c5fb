"""Get tasks done on Dask, skipping those that the cache has."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property, partial
from typing import Literal, TypeVar, cast

from distributed import KilledWorker

from arcbias._core.costs import GIB
from arcbias._core.errors import ArcbiasError, cause_of, counted
from arcbias._core.progress import show_progress
from arcbias._core.storage import is_disk_full
from arcbias._core.user_code import blamed
from arcbias.runtime.tasks import Cache, Task, chain_seconds, with_needs
from arcbias.runtime.workers import Call, Workers

Ending = Literal["computed", "cached", "failed"]
Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Runner(ExitStack):
    """Runs the tasks of one run, and remembers how each ended. The cluster starts when needed."""

    def __init__(
        self, cache: Cache, workers: AbstractContextManager[Workers], raises: bool = False
    ) -> None:
        """With `raises`, a fault in a task's code is raised as it is, and not recorded."""
        super().__init__()
        self.cache = cache
        self._unstarted, self._raises = workers, raises
        self._endings: dict[str, Ending] = {}
        self._failures: dict[str, str] = {}

    def run(self, title: str | None, tasks: Iterable[Task]) -> None:
        """Do the tasks and those that they need. A failure stops only what builds on it.

        With no title, it shows no progress.
        """
        pending, tasks = {}, list(tasks)
        for task in tasks:
            task.ask_for()
        for task in with_needs(tasks):
            if task.is_done():
                self._endings.setdefault(task.fingerprint, "cached")
            else:
                pending[task.fingerprint] = task
        if not pending:
            return
        self._warn_if_too_large(list(pending.values()))
        total, left = sum(task.cost.seconds for task in pending.values()), dict(pending)
        with show_progress(title) if title else nullcontext(lambda *state: None) as show:
            seconds = 0.0

            def report(name: str, failure: str | KilledWorker | None) -> None:
                nonlocal seconds
                self._record(task := left.pop(name), failure, pending)
                seconds += task.cost.seconds
                count = f"{len(pending) - len(left)}/{len(pending)}"
                show(seconds / total if left and total else 1, f"{count} {task.label}")

            self._workers.run(_calls(pending, self._raises), report)

    def failure(self, tasks: Iterable[Task]) -> str | None:
        """Why the first of these tasks to have failed did so, or None if none has."""
        return next(filter(None, (self._failures.get(task.fingerprint) for task in tasks)), None)

    def counts(self) -> dict[Ending, int]:
        """A task that could not start, because one that it needs failed, counts as failed."""
        counts = Counter(self._endings.values())
        return {
            "computed": counts["computed"],
            "cached": counts["cached"],
            "failed": counts["failed"],
        }

    def call_all(self, calls: Mapping[str, Callable[[], Result]]) -> dict[str, Result]:
        """Make named calls on the workers, with no cache."""
        results: dict[str, Result] = {}
        if calls:
            self._workers.run({name: Call(calls[name]) for name in calls}, results.__setitem__)
        for name, result in results.items():
            if isinstance(result, KilledWorker):
                raise ArcbiasError(f"{name}: {cause_of_death(result)}")
        return {name: results[name] for name in calls}

    @cached_property
    def _workers(self) -> Workers:
        return self.enter_context(self._unstarted)

    def _warn_if_too_large(self, tasks: Sequence[Task]) -> None:
        budget = self._workers.memory
        if large := [task for task in tasks if budget and task.cost.memory > budget]:
            largest = max(large, key=lambda task: task.cost.memory)
            log.warning(
                "%s may need more memory than the cluster's settings give, and will run alone."
                " The largest, %s, is estimated at %.1f GiB",
                counted(len(large), "task"),
                largest.label,
                largest.cost.memory / GIB,
            )

    def _record(
        self, task: Task, failure: str | KilledWorker | None, round_: Mapping[str, Task]
    ) -> None:
        if isinstance(failure, KilledWorker):
            _, culprit = cast(tuple[str, str], failure.task)
            failure = f"{round_[culprit].label}: {cause_of_death(failure)}"
        self._endings[task.fingerprint] = "failed" if failure else "computed"
        if failure:
            if failure not in self._failures.values():
                log.error("%s", failure)
            self._failures[task.fingerprint] = failure
        else:
            task.refresh()


def _calls(tasks: Mapping[str, Task], raises: bool) -> dict[str, Call]:
    """A task goes first if it, with those that wait for it, takes longest."""
    chains = chain_seconds(list(tasks.values()))
    has_threads = any(task.cost.threads > 1 for task in tasks.values())
    return {
        name: Call(
            partial(_attempt, task, raises),
            [need.fingerprint for need in task.needs if need.fingerprint in tasks],
            chains[name],
            task.cost.memory,
            task.cost.threads if has_threads else 0,
        )
        for name, task in tasks.items()
    }


def _attempt(task: Task, raises: bool, *earlier_failures: str | None) -> str | None:
    """Runs on a worker. Gives the cause of a failure, its own or an earlier one, or None."""
    if failure := next(filter(None, earlier_failures), None):
        return failure
    try:
        # Another run that shares the cache may have done it by now.
        if not task.is_done():
            task.execute()
    except Exception as error:
        # A full disk is no fault of this treebank, and the other tasks would fail too.
        if is_disk_full(error) or (raises and not isinstance(error, ArcbiasError)):
            raise
        return f"{task.label}: {blamed(error) or cause_of(error)}"
    return None


def cause_of_death(death: KilledWorker) -> str:
    return (
        f"its worker died {death.allowed_failures + 1} times; it may need more memory, or a longer"
        " wall time"
    )
