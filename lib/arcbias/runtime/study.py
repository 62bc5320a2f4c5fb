"""What the runtime asks of a study, and how it takes one from a job to a run folder."""

import hashlib
import json
import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import polars as pl

from arcbias.cache.home import created
from arcbias.errors import ArcbiasError, counted
from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.clusters.settings import Cluster, Local
from arcbias.runtime.estimate import Estimate, estimate
from arcbias.runtime.finished import scan
from arcbias.runtime.folder import RunFolder, store_table, store_tables
from arcbias.runtime.job import Job
from arcbias.runtime.manifest import REPORT, own_manifest, place_digest, table_file, table_metadata
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Cache, Task, with_needs
from arcbias.runtime.versions import refuse_edited_code, versions
from arcbias.runtime.workers import started
from arcbias.storage import file_digest, is_disk_full

FAILED = "failed"
"""A treebank's `role` in an outline, and its `status` in the table `skipped`."""
LEFT_OUT = "left out"
"""What the `role` of a treebank that gets no results starts with."""
_MOST_WORKERS_IN_PREVIEW = 4

log = logging.getLogger(__name__)


class Sequel(Enum):
    """Whether a study runs more tasks as it gathers its results, chosen by what the first give."""

    NONE = auto()
    FIXED = auto()
    TIMED = auto()
    """How far it gets depends on the clock, so the same plan can give other results."""


class Plan(NamedTuple):
    """The tasks that a study needs, and a table that tells the user what they are for."""

    tasks: Sequence[Task]
    outline: pl.DataFrame
    provenance: Mapping[str, Any]
    """What every result should carry, such as the inputs' hashes and the parser's version."""
    sequel: Sequel = Sequel.NONE


class LargeTable(NamedTuple):
    """A query over tasks' files for each treebank, which the workers write out."""

    schema: pl.Schema
    pieces: Mapping[str, pl.LazyFrame]


class Results(NamedTuple):
    """What a run folder is made of."""

    tables: Mapping[str, pl.DataFrame | pl.LazyFrame]
    large_tables: Mapping[str, LargeTable]
    files: Mapping[str, bytes | Path] = {}
    """The content of each, or a file to copy."""


class Study(Protocol):
    """Making one checks all that can be checked before any work starts, and gets its treebanks."""

    @property
    def job(self) -> Job: ...

    @property
    def needs(self) -> Needs: ...

    def file_names(self) -> list[str]:
        """Every file that it may write to the run folder."""

    def plan(self, runner: Runner) -> Plan:
        """Read the treebanks, and decide what to do with them."""

    def results(self, runner: Runner) -> Results:
        """Gather the tables, once the plan's tasks have ended."""


class Preview(NamedTuple):
    """A plan's outline; for each kind of `task`, the numbers `to_compute` and `cached`."""

    outline: pl.DataFrame
    tasks: pl.DataFrame
    estimate: Estimate | None
    """None if there is nothing to compute."""
    is_complete: bool
    """Whether these are all the tasks."""


def run_study(study: Study, out: Path, cache: Path, cluster: Cluster) -> None:
    """Do a study's tasks, and store its tables in `out`, unless it has just those already."""
    folder, cache = RunFolder(out), cache.absolute()
    _check(study, folder)
    created(cache)
    began = now()
    workers = started(cluster, [cache, folder.staging], study.needs)
    with (
        explaining_full_disk(cache, out),
        folder.writing(),
        Runner(Cache(cache), workers) as runner,
    ):
        plan = study.plan(runner)
        runner.run("Running", plan.tasks)
        provenance = {
            "job": study.job.model_dump(mode="json", exclude_none=True),
            **plan.provenance,
            "versions": versions(),
        }
        digest = None if plan.sequel is Sequel.TIMED else _plan_digest(plan, provenance)

        def details() -> dict[str, Any]:
            # Why something failed is in no fingerprint, so such a run is always stored anew.
            is_sound = not runner.counts()["failed"] and FAILED not in plan.outline["role"]
            times = {"started": began, "finished": now(), "tasks": runner.counts()}
            place = place_digest(study.job.treebanks)
            return {**times, "plan": digest if is_sound else None, "place": place, **provenance}

        if digest and details()["plan"] and folder.holds(digest):
            folder.amend(details())
        else:
            results = study.results(runner)
            files = _stage(results, folder.staging, provenance, runner)
            folder.restrict([file for task in with_needs(plan.tasks) for file in task.files], cache)
            idle = plan.outline.filter(pl.col("role").str.starts_with(LEFT_OUT))["treebank"]
            left_out = sorted({*idle, *failed_in(results.tables["skipped"])})
            manifest = {**details(), "left_out": left_out}
            _spare_earlier_results(folder, manifest)
            folder.commit(files, manifest)


def failed_in(skipped: pl.DataFrame | pl.LazyFrame) -> list[str]:
    """The treebanks that failed, by a run's table `skipped`."""
    return sorted(set(skipped.lazy().filter(status=FAILED).collect()["treebank"]))


def preview_study(study: Study, out: Path, cache: Path, cluster: Cluster) -> Preview:
    """Say what a run would do. The treebanks are read on this machine, and nothing is kept."""
    _check(study, RunFolder(out))
    here = cluster if isinstance(cluster, Local) else Local()
    here = here.model_copy(
        update={"workers": min(here.slots, Local().slots, _MOST_WORKERS_IN_PREVIEW)}
    )
    with (
        tempfile.TemporaryDirectory(prefix="arcbias-") as name,
        explaining_full_disk(scratch := Path(name)),
        Runner(Cache(cache.absolute(), scratch), started(here, [scratch], Needs())) as runner,
    ):
        plan = study.plan(runner)
    tasks = with_needs(plan.tasks)
    rows = [(task.recipe.name, task.folder.is_relative_to(scratch)) for task in tasks]
    new = pl.col("new")
    counts = (
        pl.DataFrame(rows, {"task": pl.String, "new": pl.Boolean}, orient="row")
        .group_by("task", maintain_order=True)
        .agg(to_compute=new.sum(), cached=(~new).sum())
    )
    pending = [task for task in tasks if task.folder.is_relative_to(scratch)]
    guess = estimate(pending, cluster) if pending else None
    return Preview(plan.outline, counts, guess, plan.sequel is Sequel.NONE)


@contextmanager
def explaining_full_disk(*folders: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        places = ", ".join(map(str, folders))
        raise ArcbiasError(
            f"the disk is full, under {places} or the temporary folder. Make room, and the same"
            f" command goes on from here.\n{error}"
        ) from None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _check(study: Study, folder: RunFolder) -> None:
    refuse_edited_code()
    folder.check_use(study.job.study)
    folder.check([*study.file_names(), REPORT])


def _spare_earlier_results(folder: RunFolder, new: Mapping[str, Any]) -> None:
    """New results take the place only of those for the same treebanks.

    A treebank is the same if it has the same files, or if it was edited where it lies.
    """
    earlier = own_manifest(folder.path)
    if "inputs" in earlier and "left_out" not in earlier:
        with suppress(ArcbiasError):
            earlier["left_out"] = failed_in(scan(folder.path, "skipped"))
    before, after = (
        {
            name: sorted(files.values())
            for name, files in run.get("inputs", {}).items()
            if name not in run.get("left_out", ())
        }
        for run in (earlier, new)
    )
    if before and not after:
        raise ArcbiasError(
            f"every treebank failed or was left out, so {folder.path} stays as it was"
        )
    is_same_place = earlier.get("place") == new["place"]
    if others := [
        name
        for name, files in before.items()
        if files not in after.values() and not (is_same_place and name in after)
    ]:
        which = others[0] if len(others) == 1 else counted(len(others), "treebank")
        log.info("Moved the earlier results, for %s, to %s", which, folder.move_aside())


def _plan_digest(plan: Plan, provenance: Mapping[str, Any]) -> str:
    """Two runs with the same digest give the same tables."""
    fingerprints = [task.fingerprint for task in plan.tasks]
    content = json.dumps([fingerprints, plan.outline.rows(), provenance])
    return hashlib.sha256(content.encode()).hexdigest()


def _stage(
    results: Results, staging: Path, provenance: Mapping[str, Any], runner: Runner
) -> dict[str, str]:
    """Write the tables and files, and give each file's SHA-256."""
    small, metadata = dict(results.tables), table_metadata(provenance)
    large: dict[str, Callable[[], str]] = {}
    for name, (schema, pieces) in results.large_tables.items():
        for treebank, piece in pieces.items():
            file = table_file(name, treebank)
            large[file] = partial(store_table, piece, staging / file, metadata)
        if not pieces:
            small[name] = pl.LazyFrame(schema=schema)
    for name, content in results.files.items():
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).write_bytes(content.read_bytes() if isinstance(content, Path) else content)
    files = {name: file_digest(staging / name) for name in results.files}
    return store_tables(small, staging, provenance) | runner.call_all(large) | files
