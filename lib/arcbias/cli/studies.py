"""`arcbias evaluate`, `diff` and `audit`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from arcbias.cli.options import (
    Assignments,
    CacheFolder,
    ClusterName,
    Encoding,
    Only,
    Preset,
    Seed,
    SkipBroken,
    Workers,
    keys_and_values,
    treebank_names,
)
from arcbias.cli.signals import stoppable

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
) -> None:
    """Rank any parsers' outputs, profile their errors, and write a report with their trees."""
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    reading = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    _run("evaluate", gold, *systems, preset=preset, **places, **reading)


def diff(
    old: Annotated[str, Argument(help=f"The earlier edition: {_TREEBANKS}", metavar="OLD")],
    new: Annotated[str, Argument(help="The later one, such as a working copy.", metavar="NEW")],
    out: Results = Path("out/diff"),
    only: Only = None,
    cluster: ClusterName = None,
    workers: Workers = None,
    cache: CacheFolder = None,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """List the sentences that were added, removed, moved or changed, and draw the changes."""
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    reading = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    _run("diff", old, new, **places, **reading)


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
) -> None:
    """Rank the annotations that are most likely to be wrong, each with its tree and the reason."""
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    reading = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    changes = keys_and_values(assignments)

    from arcbias.studies.job_files import overridden

    _run("audit", treebank, **(places | overridden({"seed": seed, **reading}, changes, {})))


def _run(function: str, /, *arguments: Any, **keys: Any) -> None:
    import arcbias
    from arcbias.studies.reports import summarise

    with stoppable():
        run = getattr(arcbias, function)(*arguments, **keys)
    print(summarise(run))
    if run.failed:
        raise Exit(1)
