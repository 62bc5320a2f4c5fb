"""`arcbias optimize`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import arcbias
from arcbias.cli.options import (
    CacheFolder,
    ClusterName,
    Encoding,
    NoReport,
    Seed,
    SkipBroken,
    Workers,
    input_argument,
)
from arcbias.cli.running import carried_out


def _choice(meaning: str) -> Any:
    return Option(help=meaning, metavar="NAME")


def optimize(
    treebank: Annotated[Path, input_argument("A file, or a treebank's folder.", "TRAIN")],
    test: Annotated[
        Path | None,
        Option(
            help="Measures the gain, and takes no part in the search.",
            metavar="FILE",
            readable=False,
        ),
    ] = None,
    out: Annotated[Path, Option(help="The folder of the results.", metavar="DIR")] = Path(
        "out/optimize"
    ),
    objective: Annotated[
        str | None, _choice("las (the default), uas, la, lcm, ucm or macro_las.")
    ] = None,
    preset: Annotated[
        str | None, _choice("ud (the default), malteval or conll-x, as for score.")
    ] = None,
    strategy: Annotated[
        str | None, _choice("greedy (the default), or relaxed to go on after a rejection.")
    ] = None,
    validation: Annotated[
        str | None,
        _choice("held-out or folds. The default, auto, takes folds for a small treebank."),
    ] = None,
    budget: Annotated[
        str | None, Option(help="A number of trials, or a time such as 10m.", metavar="TRIALS|TIME")
    ] = None,
    stop_after: Annotated[
        str | None, Option(help="data, algorithm or features (the default).", metavar="PHASE")
    ] = None,
    parser: Annotated[str | None, _choice("builtin (the default) or maltparser.")] = None,
    seed: Seed = 0,
    cluster: ClusterName = None,
    workers: Workers = None,
    cache: CacheFolder = None,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
    no_report: NoReport = False,
) -> None:
    """Find the algorithm and the features that parse a treebank best, and train that parser."""
    search = {"strategy": strategy, "validation": validation, "budget": budget, "seed": seed}
    keys = {"objective": objective and objective.lower(), "preset": preset, "parser": parser}
    data = {"test": test, "encoding": encoding, "skip_broken": skip_broken}
    places = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    given: dict[str, Any] = {**search, **keys, **data, **places, "stop_after": stop_after}
    carried_out(arcbias.optimize, treebank, no_report=no_report, **given)
