"""`arcbias run`, `watch` and `compare`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import arcbias
from arcbias.cli.options import (
    ENCODING_HELP,
    Assignments,
    CacheFolder,
    ClusterName,
    JobName,
    NoReport,
    Only,
    ParserName,
    SkipBroken,
    Workers,
    settings_in,
    treebank_names,
)
from arcbias.cli.running import carried_out, stoppable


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
    no_report: NoReport = False,
) -> None:
    """Run a study, store its tables and print its results."""
    keys = {"treebanks": treebanks, "only": treebank_names(only) or None, "parser": parser}
    reading = {"encoding": encoding, "skip_broken": skip_broken or None}
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    given: dict[str, Any] = keys | reading | places
    if not dry_run:
        carried_out(arcbias.run, job, settings_in(assignments), no_report=no_report, **given)
        return
    with stoppable():
        print(foreseen := arcbias.preview(job, settings_in(assignments), **given))
    if "failed" in foreseen.outline["role"]:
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
    keys: dict[str, Any] = {"only": treebank_names(only) or None, "parser": parser, "since": since}
    keys |= {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    with stoppable():
        watched = arcbias.watch(job, settings_in(assignments), verbose=True, **keys)
    if watched.failures:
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
    arcbias.compare(first, second, out=out, verbose=True)
