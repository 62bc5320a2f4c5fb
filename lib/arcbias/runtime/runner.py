"""Get tasks done on Dask, skipping those that the cache has."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property, partial
from typing import Literal, TypeVar, cast

from distributed import KilledWorker

from arcbias.costs import GIB
from arcbias.errors import ArcbiasError, cause_of, counted
from arcbias.progress import show_progress
from arcbias.runtime.tasks import Cache, Task, chain_seconds, with_needs
from arcbias.runtime.workers import Call, Workers
from arcbias.storage import is_disk_full

Outcome = Literal["computed", "cached", "failed"]
Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Runner(ExitStack):
    """Runs the tasks of one run, and remembers how each ended. The cluster starts when needed."""

    def __init__(self, cache: Cache, workers: AbstractContextManager[Workers]) -> None:
        super().__init__()
        self.cache = cache
        self._unstarted = workers
        self._outcomes: dict[str, Outcome] = {}
        self._failures: dict[str, str] = {}

    def run(self, title: str | None, tasks: Iterable[Task]) -> None:
        """Do the tasks and those that they need. A failure stops only what builds on it.

        With no title, it shows no progress.
        """
        pending = {}
        for task in with_needs(tasks):
            if task.is_done():
                self._outcomes.setdefault(task.fingerprint, "cached")
            else:
                pending[task.fingerprint] = task
        if not pending:
            return
        self._warn_if_too_large(list(pending.values()))
        left = total = sum(task.cost.seconds for task in pending.values())
        with show_progress(title) if title else nullcontext(lambda *state: None) as show:
            for done, (name, failure) in enumerate(self._workers.results(_calls(pending)), 1):
                task = pending[name]
                self._record(task, failure, pending)
                left = left - task.cost.seconds if done < len(pending) else 0
                show(1 - left / total, f"{done}/{len(pending)} {task.label}")

    def failure(self, tasks: Iterable[Task]) -> str | None:
        """Why the first of these tasks to have failed did so, or None if none has."""
        return next(filter(None, (self._failures.get(task.fingerprint) for task in tasks)), None)

    def counts(self) -> dict[Outcome, int]:
        """A task that could not start, because one that it needs failed, counts as failed."""
        counts = Counter(self._outcomes.values())
        return {
            "computed": counts["computed"],
            "cached": counts["cached"],
            "failed": counts["failed"],
        }

    def call_all(self, calls: Mapping[str, Callable[[], Result]]) -> dict[str, Result]:
        """Make named calls on the workers, with no cache."""
        results = {}
        if calls:
            results = dict(self._workers.results({name: Call(calls[name]) for name in calls}))
        for name, result in results.items():
            if isinstance(result, KilledWorker):
                raise ArcbiasError(f"{name}: {_cause_of_death(result)}")
        return {name: results[name] for name in calls}

    @cached_property
    def _workers(self) -> Workers:
        return self.enter_context(self._unstarted)

    def _warn_if_too_large(self, tasks: Sequence[Task]) -> None:
        budget = self._workers.connection.budget.size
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
            failure = f"{round_[culprit].label}: {_cause_of_death(failure)}"
        self._outcomes[task.fingerprint] = "failed" if failure else "computed"
        if failure:
            if failure not in self._failures.values():
                log.error("%s", failure)
            self._failures[task.fingerprint] = failure
        else:
            task.refresh()


def _calls(tasks: Mapping[str, Task]) -> dict[str, Call]:
    """A task goes first if it, with those that wait for it, takes longest."""
    chains = chain_seconds(list(tasks.values()))
    return {
        name: Call(
            partial(_attempt, task),
            [need.fingerprint for need in task.needs if need.fingerprint in tasks],
            chains[name],
            task.cost.memory,
        )
        for name, task in tasks.items()
    }


def _attempt(task: Task, *earlier_failures: str | None) -> str | None:
    """Runs on a worker. Gives the cause of a failure, its own or an earlier one, or None."""
    if failure := next(filter(None, earlier_failures), None):
        return failure
    try:
        # Another run that shares the cache may have done it by now.
        if not task.is_done():
            task.execute()
    except Exception as error:
        # That is no fault of this treebank, and the other tasks would fail too.
        if is_disk_full(error):
            raise
        return f"{task.label}: {cause_of(error)}"
    return None


def _cause_of_death(death: KilledWorker) -> str:
    return (
        f"its worker died {death.allowed_failures + 1} times; it may need more memory, or a longer"
        " wall time"
    )
