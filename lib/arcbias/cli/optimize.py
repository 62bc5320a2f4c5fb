"""`arcbias optimize`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arcbias.cli.options import CacheFolder, ClusterName, Encoding, Seed, SkipBroken, Workers
from arcbias.cli.signals import stoppable


def optimize(
    treebank: Annotated[
        Path, Argument(help="A file, or a treebank's folder.", metavar="TRAIN", readable=False)
    ],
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
    from arcbias._core.cache.home import cache_home
    from arcbias.api.runs import run_and_report
    from arcbias.runtime.clusters.settings import cluster_named
    from arcbias.studies.optimizer.job import OPTIMIZE, OptimizeJob
    from arcbias.studies.optimizer.resuming import with_edits
    from arcbias.studies.reports import summarise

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
    job = OptimizeJob.checked({key: value for key, value in values.items() if value is not None})
    where, cache = cluster_named(cluster, workers), cache or cache_home()
    with stoppable():
        run = run_and_report(
            with_edits(job, out), out, cache, where, [treebank, *filter(None, [test])]
        )
    print(summarise(run))
