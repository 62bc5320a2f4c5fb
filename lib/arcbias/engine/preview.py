"""What a run would do, and what that would take."""

import tempfile
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from arcbias._core.costs import GIB
from arcbias._core.errors import counted
from arcbias._core.storage import explaining_full_disk
from arcbias._core.terminal import paragraph, text_table
from arcbias.engine.driver import Driver
from arcbias.engine.execution import check_can_run
from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.clusters.settings import Cluster, Local
from arcbias.runtime.estimate import Estimate, estimate
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Cache, with_needs
from arcbias.runtime.workers import started

_MOST_WORKERS = 4


class Preview(NamedTuple):
    """What `arcbias.preview` finds. Printed, it reads as a dry run does."""

    outline: pl.DataFrame
    """What is to become of each treebank."""
    tasks: pl.DataFrame
    """For each kind of `task`, the numbers `to_compute` and `cached`."""
    estimate: Estimate | None
    """The `seconds` and the `memory`, or None if there is nothing to compute."""
    is_complete: bool
    """Whether these are all the tasks."""
    out: Path

    @classmethod
    def of(cls, driver: Driver, out: Path, cluster: Cluster) -> Self:
        """The treebanks are read on this machine, and nothing is kept."""
        check_can_run(driver, RunFolder(out), cluster)
        here = cluster if isinstance(cluster, Local) else Local()
        here = here.model_copy(update={"workers": min(here.slots, Local().slots, _MOST_WORKERS)})
        with (
            tempfile.TemporaryDirectory(prefix="arcbias-") as name,
            explaining_full_disk(scratch := Path(name)),
            Runner(
                Cache(driver.cache.absolute(), scratch), started(here, [scratch], Needs())
            ) as runner,
        ):
            driver.plan(runner)
        tasks, new = with_needs(driver.tasks), pl.col("new")
        pending = [task for task in tasks if task.folder.is_relative_to(scratch)]
        rows = [(task.kind, task.folder.is_relative_to(scratch)) for task in tasks]
        counts = (
            pl.DataFrame(rows, {"task": pl.String, "new": pl.Boolean}, orient="row")
            .group_by("task", maintain_order=True)
            .agg(to_compute=new.sum(), cached=(~new).sum())
        )
        guess = estimate(pending, cluster) if pending else None
        return cls(driver.outline, counts, guess, driver.study.has_one_round, out)

    def __str__(self) -> str:
        parts = [text_table(self.outline), text_table(self.tasks)]
        if self.estimate:
            parts.append(_in_words(self.estimate))
        if not self.is_complete:
            parts.append(
                "More tasks follow, which depend on the results of these and are not counted."
            )
        return "\n\n".join([*parts, f"Dry run: nothing was written to {self.out}"])


def _in_words(guess: Estimate) -> str:
    from dask.utils import format_time

    time = (
        f"Estimated time: {format_time(guess.seconds)} on {counted(guess.cores, 'core')}"
        f" ({format_time(guess.cpu_seconds)} of CPU), without the wait for workers or the report"
    )
    memory = (
        f"Estimated memory: {guess.memory / GIB:.1f} GiB for the worker with the largest task,"
        f" {guess.largest}"
    )
    return f"{paragraph(time)}\n{paragraph(memory)}"
