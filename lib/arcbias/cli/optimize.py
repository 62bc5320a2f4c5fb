"""`arcbias optimize`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from arcbias.cli.options import (
    CacheFolder,
    ClusterName,
    Encoding,
    Seed,
    SkipBroken,
    Workers,
    input_argument,
)
from arcbias.cli.running import carry_out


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
        str, Option(help="las, uas, la, lcm, ucm or macro_las.", metavar="NAME")
    ] = "las",
    preset: Annotated[
        str, Option(help="ud, malteval or conll-x, as for score.", metavar="NAME")
    ] = "ud",
    strategy: Annotated[
        str, Option(help="greedy, or relaxed to go on after a rejection.", metavar="NAME")
    ] = "greedy",
    validation: Annotated[
        str,
        Option(help="held-out or folds; auto takes folds for a small treebank.", metavar="NAME"),
    ] = "auto",
    budget: Annotated[
        str | None, Option(help="A number of trials, or a time such as 10m.", metavar="TRIALS|TIME")
    ] = None,
    stop_after: Annotated[
        str, Option(help="data, algorithm or features.", metavar="PHASE")
    ] = "features",
    parser: Annotated[str, Option(help="builtin or maltparser.", metavar="NAME")] = "builtin",
    seed: Seed = 0,
    cluster: ClusterName = None,
    workers: Workers = None,
    cache: CacheFolder = None,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Find the algorithm and the features that parse a treebank best, and train that parser."""
    from arcbias.api.runs import Request, cache_folder
    from arcbias.api.sources import with_paths
    from arcbias.tools.optimize.job import OPTIMIZE, OptimizeJob
    from arcbias.tools.optimize.resuming import with_edits

    values = {
        "study": OPTIMIZE,
        "treebanks": str(treebank.absolute()),
        "test": test and str(test.absolute()),
        "objective": objective.lower(),
        "preset": preset,
        "strategy": strategy,
        "validation": validation,
        "budget": budget,
        "stop_after": stop_after,
        "parser": parser,
        "seed": seed,
        "encoding": encoding,
        "skip_broken": skip_broken,
    }
    cache = cache_folder(cache)
    given = with_paths({key: value for key, value in values.items() if value is not None}, cache)
    job = with_edits(OptimizeJob.checked(given), out)
    carry_out(
        Request(job, OPTIMIZE, [treebank, *filter(None, [test])]), out, cache, cluster, workers
    )
