"""Compare two runs, and store the result as a run folder of its own."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import public_name
from arcbias.engine.execution import explaining_full_disk, now
from arcbias.engine.run import Run
from arcbias.reports.comparison.figures import compare_figures
from arcbias.reports.comparison.settings import compare_settings
from arcbias.reports.comparison.treebanks import compare_treebanks
from arcbias.reports.writing import conclude
from arcbias.runtime.folder import RunFolder, store_table, store_tables
from arcbias.runtime.manifest import (
    has_report,
    own_manifest,
    place_digest,
    table_file,
    table_metadata,
    tables_digest,
)
from arcbias.runtime.versions import versions
from arcbias.studies.registry import COMPARISON

log = logging.getLogger(__name__)


def comparison_folder(first: Path, second: Path) -> Path:
    first, second = first.resolve(), second.resolve()
    return second.parent / f"{first.name}-vs-{second.name}"


def is_compared(first: Path, second: Path) -> bool:
    """Whether the comparison beside two runs is that of the tables which they have now."""
    out = comparison_folder(first, second)
    compared = [run.get("tables") for run in own_manifest(out).get("runs", [])]
    return has_report(out) and compared == [
        tables_digest(own_manifest(run)) for run in (first, second)
    ]


def compare_runs(
    first: Path, second: Path, out: Path | None = None, say: Callable[[str], None] | None = None
) -> Path:
    """Gives the folder of the tables and the page."""
    runs = Run(first), Run(second)
    out = out or comparison_folder(first, second)
    _check(runs, out)
    provenance: dict[str, Any] = {
        "job": {"study": COMPARISON},
        "data": "artificial" if any(run.is_artificial for run in runs) else "real",
        "runs": [
            {
                "folder": public_name(run.folder),
                "place": place_digest(str(run.folder)),
                "data": run.data,
                "tables": tables_digest(run.manifest),
            }
            for run in runs
        ],
        "versions": versions(),
    }
    folder = RunFolder(out)
    with explaining_full_disk(out):
        with folder.writing():
            files = _stage(*runs, folder.staging, provenance)
            if _are_others(earlier := own_manifest(out).get("runs", []), provenance["runs"]):
                names = (run["folder"] for run in earlier)
                log.info("Moved the comparison of %s and %s to %s", *names, folder.move_aside())
            folder.commit(files, {**provenance, "finished": now()})
        conclude(Run(out), None, say)
    return out


def _are_others(earlier: Sequence[Mapping[str, Any]], runs: Sequence[Mapping[str, Any]]) -> bool:
    """A run is the same if it has the same tables, or if it was made again where it lies."""
    return any(
        all(old.get(key) != new[key] for key in ("tables", "place"))
        for old, new in zip(earlier, runs, strict=False)
    )


def _stage(first: Run, second: Run, staging: Path, provenance: Mapping[str, Any]) -> dict[str, str]:
    """Write the tables, and give each file's SHA-256."""
    pieces = {}

    def store_words(treebank: str, words: pl.DataFrame) -> None:
        name = table_file("words", treebank)
        pieces[name] = store_table(words.lazy(), staging / name, table_metadata(provenance))

    tables = compare_treebanks(first, second, store_words)
    tables["settings"] = compare_settings(first, second)
    if pieces:
        del tables["words"]
    if first.job["study"] == second.job["study"] == "paper":
        renamed = tables["treebanks"].select("earlier_name", "treebank").drop_nulls()
        tables |= compare_figures(first, second, dict(renamed.iter_rows()))
    return store_tables(tables, staging, provenance) | pieces


def _check(runs: tuple[Run, Run], out: Path) -> None:
    for run in runs:
        run.verify()
        if run.job["study"] == COMPARISON:
            raise ArcbiasError(f"{run.folder} is itself a comparison; name two runs")
    RunFolder(out).check_use(COMPARISON)
