"""`arcbias evaluate`, `diff` and `audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import arcbias
from arcbias.cli.options import (
    Assignments,
    CacheFolder,
    ClusterName,
    Encoding,
    NoReport,
    Only,
    Preset,
    Seed,
    SkipBroken,
    Workers,
    settings_in,
    treebank_names,
)
from arcbias.cli.running import carried_out

Results = Annotated[Path, Option(help="The folder of the results.", metavar="DIR")]
_TREEBANKS = "a file, a treebank's folder, a folder or archive of those, or a release's number."


def evaluate(
    gold: Annotated[
        Path, Argument(help="The right trees: a file, or a folder.", metavar="GOLD", readable=False)
    ],
    systems: Annotated[
        list[Path],
        Argument(
            help="Each parser's file, or its folder of files with the gold files' names.",
            metavar="SYSTEM...",
            readable=False,
        ),
    ],
    out: Results = Path("out/evaluate"),
    only: Only = None,
    preset: Preset = "ud",
    cluster: ClusterName = None,
    workers: Workers = None,
    cache: CacheFolder = None,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
    no_report: NoReport = False,
) -> None:
    """Rank any parsers' outputs, profile their errors, and write a report with their trees."""
    keys = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    carried_out(
        arcbias.evaluate, gold, systems, no_report=no_report, preset=preset, **keys, **places
    )


def diff(
    old: Annotated[str, Argument(help=f"The earlier edition: {_TREEBANKS}", metavar="OLD")],
    new: Annotated[str, Argument(help="The later one, such as a working copy.", metavar="NEW")],
    out: Results = Path("out/diff"),
    exit_code: Annotated[
        bool, Option("--exit-code", help="Exit 1 if the editions differ, as git diff does.")
    ] = False,
    only: Only = None,
    cluster: ClusterName = None,
    workers: Workers = None,
    cache: CacheFolder = None,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
    no_report: NoReport = False,
) -> None:
    """List the sentences that were added, removed, moved or changed, and draw the changes."""
    keys = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    run = carried_out(arcbias.diff, old, new, no_report=no_report, **keys, **places)
    if exit_code and (run.table("totals")["status"] != "unchanged").any():
        raise Exit(1)


def audit(
    treebank: Annotated[str, Argument(help=_TREEBANKS.capitalize(), metavar="TREEBANK")],
    out: Results = Path("out/audit"),
    only: Only = None,
    assignments: Assignments = None,
    seed: Seed = 0,
    cluster: ClusterName = None,
    workers: Workers = None,
    cache: CacheFolder = None,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
    no_report: NoReport = False,
) -> None:
    """Rank the annotations that are most likely to be wrong, each with its tree and the reason."""
    keys = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    given = {"seed": seed, **keys, **settings_in(assignments)}
    carried_out(arcbias.audit, treebank, no_report=no_report, **given | places)
