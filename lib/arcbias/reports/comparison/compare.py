"""Compare two runs, and store the result as a run folder of its own."""

import logging
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import explaining_full_disk, public_name
from arcbias.engine.execution import now
from arcbias.engine.stored_run import StoredRun
from arcbias.reports.comparison.settings import compare_settings
from arcbias.reports.comparison.treebanks import compare_treebanks
from arcbias.reports.run import Run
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
from arcbias.studies.registry import COMPARISON, SHIPPED, shipped_study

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


def compare(
    first: Run | str | PathLike[str],
    second: Run | str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    report: bool = True,
    verbose: bool = False,
) -> Run:
    """Say how two runs differ, as `arcbias compare` does, and open the result.

    Each is a run or its folder. The tables and the page go to `out`, which by default lies beside
    the second run. `report` and `verbose` are as for `run`.
    """
    earlier, later = (
        each.folder if isinstance(each, Run) else Path(each).expanduser()
        for each in (first, second)
    )
    runs = Run(earlier), Run(later)
    out = Path(out).expanduser() if out else comparison_folder(earlier, later)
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
        conclude(Run(out), None, report, verbose)
    return Run(out)


def _are_others(earlier: Sequence[Mapping[str, Any]], runs: Sequence[Mapping[str, Any]]) -> bool:
    """A run is the same if it has the same tables, or if it was made again where it lies."""
    return any(
        all(old.get(key) != new[key] for key in ("tables", "place"))
        for old, new in zip(earlier, runs, strict=False)
    )


def _stage(
    first: StoredRun, second: StoredRun, staging: Path, provenance: Mapping[str, Any]
) -> dict[str, str]:
    """Write the tables, and give each file's SHA-256."""
    pieces = {}

    def store_words(treebank: str, words: pl.DataFrame) -> None:
        name = table_file("words", treebank)
        pieces[name] = store_table(words.lazy(), staging / name, table_metadata(provenance))

    tables = compare_treebanks(first, second, store_words)
    tables["settings"] = compare_settings(first, second)
    if pieces:
        del tables["words"]
    study = first.job["study"]
    if study == second.job["study"] and study in SHIPPED and (own := shipped_study(study).compare):
        renamed = tables["treebanks"].select("earlier_name", "treebank").drop_nulls()
        tables |= own(first, second, dict(renamed.iter_rows()))
    return store_tables(tables, staging, provenance) | pieces


def _check(runs: tuple[StoredRun, StoredRun], out: Path) -> None:
    for run in runs:
        run.verify()
        if run.job["study"] == COMPARISON:
            raise ArcbiasError(f"{run.folder} is itself a comparison; name two runs")
    RunFolder(out).check_use(COMPARISON)
