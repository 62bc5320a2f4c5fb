"""What workers are asked to do, and how the calls are made where there is just this thread."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol


class Call(NamedTuple):
    function: Callable[..., Any]
    """Takes the results of the calls that it comes `after`."""
    after: Sequence[str] = ()
    priority: float = 0
    memory: float = 0
    threads: int = 0
    """The cores that it claims. Where every call has one thread, the workers are limit enough."""


class Death(NamedTuple):
    """The result of a call that kept killing its worker, or came after one that did."""

    call: str
    times: int

    @property
    def cause(self) -> str:
        return f"its worker died {self.times} times; it may need more memory, or a longer wall time"


Report = Callable[[str, Any], None]
"""Is told each call's name and result as it ends."""


class Workers(Protocol):
    @property
    def memory(self) -> int | None:
        """The bytes that tasks may take together, if that is known."""

    def run(self, calls: Mapping[str, Call], report: Report) -> None: ...


@dataclass(frozen=True)
class ThisThread:
    """Dask's synchronous scheduler. It opens no socket, and a debugger reaches every task."""

    memory: int | None = None

    def run(self, calls: Mapping[str, Call], report: Report) -> None:
        from dask.local import get_sync
        from dask.task_spec import Task as Node
        from dask.task_spec import TaskRef

        nodes = {
            name: Node(name, call.function, *map(TaskRef, call.after))
            for name, call in calls.items()
        }

        def in_order(_: object, state: dict[str, list[str]]) -> None:
            """Dask takes the last of those that are ready."""
            state["ready"].sort(key=lambda name: calls[name].priority)

        hooks = (None, in_order, None, lambda name, result, *_: report(name, result), None)
        get_sync(nodes, list(nodes), callbacks=[hooks])
