"""Get tasks done on Dask, skipping those that the cache has."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property, partial
from typing import Literal, TypeVar

from arcbias._core.costs import GIB
from arcbias._core.errors import ArcbiasError, cause_of, counted
from arcbias._core.progress import show_progress
from arcbias._core.storage import is_disk_full
from arcbias._core.user_code import blamed
from arcbias.runtime.calls import Call, Death, ThisThread, Workers
from arcbias.runtime.tasks import Cache, Task, chain_seconds, with_needs

Ending = Literal["computed", "cached", "failed"]
Result = TypeVar("Result")

_SECONDS_OF_A_CALL = 0.2

log = logging.getLogger(__name__)


class Runner(ExitStack):
    """Runs the tasks of one run, and remembers how each ended. The cluster starts when needed."""

    def __init__(
        self,
        cache: Cache,
        workers: AbstractContextManager[Workers],
        raises: bool = False,
        patience: float = 0,
    ) -> None:
        """With `raises` and one worker, a fault in a task's code is raised, and not recorded.

        It does the tasks itself until their estimates add up to `patience`, in seconds.
        """
        super().__init__()
        self.cache = cache
        self._unstarted, self._raises, self._patience = workers, raises, patience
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
        total, left = sum(task.cost.seconds for task in pending.values()), dict(pending)
        workers = self._workers_for(total)
        _warn_if_too_large(list(pending.values()), workers.memory)
        with show_progress(title) if title else nullcontext(lambda *state: None) as show:
            seconds = 0.0

            def report(name: str, failure: str | Death | None) -> None:
                nonlocal seconds
                self._record(task := left.pop(name), failure, pending)
                seconds += task.cost.seconds
                count = f"{len(pending) - len(left)}/{len(pending)}"
                show(seconds / total if left and total else 1, f"{count} {task.label}")

            is_alone = isinstance(workers, ThisThread) and self._patience <= 0
            workers.run(_calls(pending, self._raises and is_alone), report)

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
            workers = self._workers_for(_SECONDS_OF_A_CALL * len(calls))
            workers.run({name: Call(calls[name]) for name in calls}, results.__setitem__)
        for name, result in results.items():
            if isinstance(result, Death):
                raise ArcbiasError(f"{name}: {result.cause}")
        return {name: results[name] for name in calls}

    @cached_property
    def _workers(self) -> Workers:
        return self.enter_context(self._unstarted)

    def _workers_for(self, seconds: float) -> Workers:
        self._patience -= seconds
        return ThisThread() if self._patience > 0 else self._workers

    def _record(self, task: Task, failure: str | Death | None, round_: Mapping[str, Task]) -> None:
        if isinstance(failure, Death):
            failure = f"{round_[failure.call].label}: {failure.cause}"
        self._endings[task.fingerprint] = "failed" if failure else "computed"
        if failure:
            if failure not in self._failures.values():
                log.error("%s", failure)
            self._failures[task.fingerprint] = failure
        else:
            task.refresh()


def _warn_if_too_large(tasks: Sequence[Task], budget: int | None) -> None:
    if large := [task for task in tasks if budget and task.cost.memory > budget]:
        largest = max(large, key=lambda task: task.cost.memory)
        log.warning(
            "%s may need more memory than the cluster's settings give, and will run alone."
            " The largest, %s, is estimated at %.1f GiB",
            counted(len(large), "task"),
            largest.label,
            largest.cost.memory / GIB,
        )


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
