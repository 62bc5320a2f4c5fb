"""`arcbias evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arcbias.cli.options import (
    CacheFolder,
    ClusterName,
    Encoding,
    Only,
    Preset,
    SkipBroken,
    Workers,
    treebank_names,
)
from arcbias.cli.signals import stoppable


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
    out: Annotated[Path, Option(help="The folder of the results.", metavar="DIR")] = Path(
        "out/evaluate"
    ),
    only: Only = None,
    preset: Preset = "ud",
    cluster: ClusterName = None,
    workers: Workers = None,
    cache: CacheFolder = None,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Rank any parsers' outputs, profile their errors, and write a report with their trees."""
    keys = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}

    import arcbias
    from arcbias.studies.reports import summarise

    with stoppable():
        places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
        run = arcbias.evaluate(gold, *systems, preset=preset, **places, **keys)  # type: ignore[arg-type]
    print(summarise(run))
    if run.failed:
        raise Exit(1)
