"""`arcbias evaluate`, `diff` and `audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from arcbias.cli.running import carry_out

if TYPE_CHECKING:
    from arcbias.engine.run import Run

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
    keys = {"treebanks": gold, "systems": systems, "preset": preset}
    reading = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    _run("evaluate", [], keys | reading, out, workers, cluster, cache)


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
) -> None:
    """List the sentences that were added, removed, moved or changed, and draw the changes."""
    reading = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    keys = {"treebanks": new, "old": old, **reading}
    totals = _run("diff", [], keys, out, workers, cluster, cache).table("totals")

    from arcbias.tools.diff.tables import UNCHANGED

    if exit_code and (totals["status"] != UNCHANGED).any():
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
) -> None:
    """Rank the annotations that are most likely to be wrong, each with its tree and the reason."""
    reading = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    changes = keys_and_values(assignments)
    # What --set gives comes before an option's default.
    keys = {"seed": seed, **reading}
    keys = {key: value for key, value in keys.items() if key not in dict(changes)}
    _run("audit", changes, {"treebanks": treebank, **keys}, out, workers, cluster, cache)


def _run(
    study: str,
    changes: list[tuple[str, str]],
    keys: dict[str, Any],
    out: Path,
    workers: int | None,
    cluster: str | None,
    cache: Path | None,
) -> "Run":
    from arcbias.api.runs import Request, cache_folder

    cache = cache_folder(cache)
    asked = Request.of(study, changes, keys, cache)
    return carry_out(asked, out.expanduser(), cache, cluster, workers)
