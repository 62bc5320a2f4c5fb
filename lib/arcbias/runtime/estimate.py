"""How long tasks will take on a cluster, and how much memory, by the costs that they state."""

from collections.abc import Sequence
from typing import NamedTuple

from arcbias.runtime.clusters.settings import IDLE_WORKER, Cluster, Local, Slurm
from arcbias.runtime.tasks import Task, chain_seconds


class Estimate(NamedTuple):
    cpu_seconds: float
    cores: int
    seconds: float
    """Without the time in a queue, or that of the tables and the report."""
    memory: float
    """The most that one worker needs."""
    largest: str
    """The label of the task that needs it."""


def estimate(tasks: Sequence[Task], cluster: Cluster) -> Estimate:
    """No run beats its longest chain, its cores or its memory budget, and one comes near them."""
    cores, budget = _capacity(cluster)
    cpu_seconds = sum(task.cost.seconds * task.cost.threads for task in tasks)
    crowded = sum(task.cost.seconds * min(1, task.cost.memory / budget) for task in tasks)
    seconds = max(cpu_seconds / cores, crowded, *chain_seconds(tasks).values())
    largest = max(tasks, key=lambda task: task.cost.memory)
    return Estimate(cpu_seconds, cores, seconds, IDLE_WORKER + largest.cost.memory, largest.label)


def _capacity(cluster: Cluster) -> tuple[int, float]:
    """Its cores, and the memory that it has for tasks."""
    if isinstance(cluster, Local):
        return cluster.slots, cluster.memory_for_tasks
    if isinstance(cluster, Slurm):
        return cluster.slots, cluster.workers * cluster.memory_for_tasks
    from arcbias.runtime.clusters import running

    with running.connect(cluster) as connection:
        return sum(connection.client.nthreads().values()) or 1, float("inf")
