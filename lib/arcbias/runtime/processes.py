"""Get calls made by the workers of a cluster."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast
from uuid import uuid4

from dask.highlevelgraph import HighLevelGraph, MaterializedLayer
from dask.task_spec import Task as Node
from dask.task_spec import TaskRef
from distributed import KilledWorker, as_completed

from arcbias._core.errors import ArcbiasError
from arcbias._core.user_code import packed, unpacked
from arcbias.runtime.calls import Call, Death, Report
from arcbias.runtime.clusters import local, running
from arcbias.runtime.clusters.budget import Budget
from arcbias.runtime.clusters.checks import Needs, check_workers, expectations, verify_once
from arcbias.runtime.clusters.connection import Connection
from arcbias.runtime.clusters.settings import Cluster, Local, Running

_SECONDS_BETWEEN_LOOKS = 0.02


@dataclass(frozen=True)
class Processes:
    """The workers of a cluster."""

    connection: Connection
    expectations: bytes

    @property
    def memory(self) -> int | None:
        return self.connection.budget.size

    def run(self, calls: Mapping[str, Call], report: Report) -> None:
        client, budget, supervise = self.connection
        # Two runs can share a scheduler, and the same name need not mean the same folder.
        batch = f"arcbias-{uuid4().hex}"
        nodes = {
            (batch, name): Node(
                (batch, name),
                partial(
                    _make,
                    packed(call.function),
                    call.memory,
                    call.threads,
                    budget,
                    self.expectations,
                ),
                *(TaskRef((batch, earlier)) for earlier in call.after),
                # This has the scheduler queue the call, and not assign it to a busy worker.
                _data_producer=True,
            )
            for name, call in calls.items()
        }
        priorities = {(batch, name): call.priority for name, call in calls.items()}
        layer = MaterializedLayer(nodes, annotations={"priority": priorities.get})
        graph = HighLevelGraph({batch: layer}, {batch: set()})
        ended = as_completed(client.get(graph, list(nodes), sync=False), loop=client.loop)
        while not ended.is_empty():
            for future in ended.next_batch(block=False):
                supervise()
                try:
                    report(future.key[1], future.result())
                except KilledWorker as death:
                    _, culprit = cast(tuple[str, str], death.task)
                    report(future.key[1], Death(culprit, death.allowed_failures + 1))
                except CancelledError as error:
                    raise ArcbiasError(f"the scheduler dropped the run: {error}") from None
            supervise()
            time.sleep(_SECONDS_BETWEEN_LOOKS)


@contextmanager
def connected(cluster: Cluster, folders: Sequence[Path], needs: Needs) -> Iterator[Processes]:
    with ExitStack() as stack:
        pickled = packed(stack.enter_context(expectations(folders, needs)))
        connection = stack.enter_context(_connect(cluster, folders[0]))
        while not connection.client.nthreads():
            connection.supervise()
            time.sleep(10 * _SECONDS_BETWEEN_LOOKS)
        check_workers(connection.client, pickled)
        yield Processes(connection, pickled)


def _connect(cluster: Cluster, cache: Path) -> AbstractContextManager[Connection]:
    if isinstance(cluster, Local):
        return local.connect(cluster)
    if isinstance(cluster, Running):
        return running.connect(cluster)
    from arcbias.runtime.clusters import slurm

    return slurm.connect(cluster, cache)


def _make(
    function: bytes, memory: float, threads: int, budget: Budget, pickled: bytes, *earlier: Any
) -> Any:
    verify_once(pickled)
    with budget.claim(memory, threads):
        return unpacked(function)(*earlier)
