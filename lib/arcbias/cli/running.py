"""What the commands that run a study share."""

from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from arcbias.cli.signals import stoppable

if TYPE_CHECKING:
    from arcbias.api.runs import Request
    from arcbias.engine.run import Run


def say(text: str) -> None:
    print(text, flush=True)


def carry_out(
    asked: "Request", out: Path, cache: Path, cluster: str | None, workers: int | None
) -> "Run":
    """Run a job, print its summary and write its report. Exit 1 if a treebank has failed."""
    from arcbias.api.runs import run_and_report
    from arcbias.runtime.clusters.settings import cluster_named

    where = cluster_named(cluster, workers)
    with stoppable():
        run = run_and_report(asked.job, out, cache, where, asked.inputs, say=say)
    if run.failed:
        raise Exit(1)
    return run
