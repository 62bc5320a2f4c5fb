"""`arcbias run`, `watch` and `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from arcbias.cli.options import (
    ENCODING_HELP,
    Assignments,
    CacheFolder,
    ClusterName,
    JobName,
    Only,
    ParserName,
    SkipBroken,
    Workers,
    keys_and_values,
    treebank_names,
)
from arcbias.cli.running import carry_out, say
from arcbias.cli.signals import stoppable

if TYPE_CHECKING:
    from arcbias.api.runs import Request


def run(
    job: JobName,
    treebanks: Annotated[
        str | None,
        Option(
            help="A folder, an archive, or a UD release to download, such as 2.19 or latest.",
            metavar="FOLDER|ARCHIVE|RELEASE",
        ),
    ] = None,
    only: Only = None,
    parser: ParserName = None,
    cluster: ClusterName = None,
    workers: Workers = None,
    out: Annotated[
        Path | None, Option(help="The run folder. Default: out/JOB.", metavar="DIR")
    ] = None,
    cache: CacheFolder = None,
    assignments: Assignments = None,
    encoding: Annotated[str | None, Option(help=ENCODING_HELP, metavar="NAME")] = None,
    skip_broken: SkipBroken = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what would be done, and what it would take.")
    ] = False,
) -> None:
    """Run a study, store its tables and print its results."""
    flags = {"treebanks": treebanks, "encoding": encoding, "skip_broken": skip_broken or None}
    asked, cache = _request(job, assignments, only, cache, parser=parser, **flags)
    out = out or Path("out") / asked.name
    if not dry_run:
        carry_out(asked, out, cache, cluster, workers)
        return

    from arcbias.api.runs import preview
    from arcbias.cli.preview_text import describe_preview
    from arcbias.engine.run import FAILED
    from arcbias.runtime.clusters.settings import cluster_named

    with stoppable():
        foreseen = preview(asked.job, out, cache, cluster_named(cluster, workers))
    print(describe_preview(foreseen, out))
    if FAILED in foreseen.outline["role"]:
        raise Exit(1)


def watch(
    job: JobName = "latest",
    since: Annotated[
        str | None,
        Option(help="Also run the older releases, from this one on.", metavar="RELEASE"),
    ] = None,
    only: Only = None,
    parser: ParserName = None,
    cluster: ClusterName = None,
    workers: Workers = None,
    out: Annotated[
        Path | None,
        Option(help="Holds a run folder for each release. Default: out/watch/JOB.", metavar="DIR"),
    ] = None,
    cache: CacheFolder = None,
    assignments: Assignments = None,
) -> None:
    """Run each new UD release, or a folder that has changed, and compare it with the run before."""
    asked, cache = _request(job, assignments, only, cache, parser=parser)

    from arcbias.api.watch import Watch
    from arcbias.runtime.clusters.settings import cluster_named

    where = cluster_named(cluster, workers)
    watching = Watch(asked.job, out or Path("out") / "watch" / asked.name, cache, where, say)
    with stoppable():
        watching.catch_up(since)
    if watching.had_failures:
        raise Exit(1)


def compare(
    first: Annotated[Path, Argument(help="The earlier run's folder.", metavar="RUN")],
    second: Annotated[Path, Argument(help="The later run's folder.", metavar="RUN")],
    out: Annotated[
        Path | None,
        Option(help="For the tables and the page. Default: beside the second run.", metavar="DIR"),
    ] = None,
) -> None:
    """Say how two runs differ: in their treebanks, scores, EMDs and correlations."""
    from arcbias.reports.comparison.compare import compare_runs

    compare_runs(first, second, out, say)


def _request(
    job: str,
    assignments: list[str] | None,
    only: list[str] | None,
    cache: Path | None,
    **flags: Any,
) -> tuple["Request", Path]:
    changes, names = keys_and_values(assignments), treebank_names(only)

    from arcbias.api.runs import Request, cache_folder

    cache = cache_folder(cache)
    return Request.of(job, changes, {"only": names or None, **flags}, cache), cache
