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
from arcbias.cli.signals import stoppable
from arcbias.errors import ArcbiasError

if TYPE_CHECKING:
    from arcbias.runtime.job import Job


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
    file, checked, inputs = _job(job, assignments, only, parser=parser, **flags)

    from arcbias.cache.home import cache_home
    from arcbias.report.preview import describe_preview
    from arcbias.report.registry import summarise
    from arcbias.runtime.clusters.settings import cluster_named
    from arcbias.runtime.study import FAILED, preview_study
    from arcbias.studies.registry import study_for
    from arcbias.workflows.latest import LatestRelease
    from arcbias.workflows.run import has_failures, run_and_report

    where = cluster_named(cluster, workers)
    out, cache = out or Path("out") / file.stem, cache or cache_home()
    with stoppable():
        if dry_run:
            study = study_for(LatestRelease(checked, out).job, cache)
            preview = preview_study(study, out, cache, where)
            print(describe_preview(preview, out))
            failed = FAILED in preview.outline["role"]
        else:
            run_and_report(checked, out, cache, where, inputs)
            print(summarise(out))
            failed = has_failures(out)
    if failed:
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
    file, checked, _ = _job(job, assignments, only, parser=parser)

    from arcbias.cache.home import cache_home
    from arcbias.runtime.clusters.settings import cluster_named
    from arcbias.workflows.watch import Watch

    where = cluster_named(cluster, workers)
    out, cache = out or Path("out") / "watch" / file.stem, cache or cache_home()
    watching = Watch(checked, out, cache, where)
    with stoppable():
        for summary in watching.catch_up(since):
            print(summary, flush=True)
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
    from arcbias.report.registry import summarise
    from arcbias.workflows.compare import compare_runs

    print(summarise(compare_runs(first, second, out)))


def _job(
    job: str, assignments: list[str] | None, only: list[str] | None, **flags: Any
) -> tuple[Path, "Job", list[Path]]:
    """A job's file, its settings, and all the files that those were read from or name."""
    changes = keys_and_values(assignments)
    names = treebank_names(only)

    from arcbias.runtime.job import files_named, find_job, read_job
    from arcbias.studies.registry import job_for

    file = find_job(job)
    values = read_job(file, changes, {"only": names or None, **flags})
    try:
        return file, job_for(values), [file, *files_named(values)]
    except ArcbiasError as error:
        raise ArcbiasError(f"{file}: {error}" if file == Path(job) else str(error)) from None
