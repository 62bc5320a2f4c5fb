"""Start what makes a run's calls. Dask's distributed part is imported only if it is used."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from arcbias.runtime.calls import ThisThread, Workers
from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.clusters.settings import Cluster, Local, is_this_thread

_SECONDS_TO_START = 3.0


def patience_for(cluster: Cluster) -> float:
    """The seconds of work that are done sooner without it, unless the user has asked for it."""
    return _SECONDS_TO_START if isinstance(cluster, Local) and not cluster.workers else 0


@contextmanager
def started(cluster: Cluster, folders: Sequence[Path], needs: Needs) -> Iterator[Workers]:
    """Wait for the first worker, and check it. The first of `folders` is the cache."""
    if is_this_thread(cluster):
        yield ThisThread(cluster.memory_for_tasks)
        return
    from arcbias.runtime.processes import connected

    with connected(cluster, folders, needs) as processes:
        yield processes
