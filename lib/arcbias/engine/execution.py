"""Take a study from its job to a run folder."""

import hashlib
import json
import logging
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.cache.home import created
from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.outputs import REPORT
from arcbias._core.storage import explaining_full_disk, file_digest
from arcbias.engine.driver import Driver, Results
from arcbias.engine.sparing import spare_earlier_results
from arcbias.engine.stored_run import FAILED
from arcbias.runtime.clusters.settings import Cluster, Local, Running, Slurm
from arcbias.runtime.folder import RunFolder, store_table, store_tables
from arcbias.runtime.manifest import PAGE, place_digest, table_file, table_metadata
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Cache, with_needs
from arcbias.runtime.versions import refuse_edited_code, versions
from arcbias.runtime.workers import patience_for, started

log = logging.getLogger(__name__)


def run_study(driver: Driver, out: Path, cluster: Cluster, raises: bool = False) -> None:
    """Do a study's tasks, and store its tables in `out`, unless it has just those already."""
    folder, cache, job = RunFolder(out), driver.cache.absolute(), driver.job
    check_can_run(driver, folder, cluster)
    created(cache)
    began = now()
    workers = started(_without_idle_cards(cluster, driver), [cache, folder.staging], driver.needs)
    # The tasks of a user's study may be far longer than their estimates.
    patience = patience_for(cluster) if driver.study.is_shipped else 0
    with (
        explaining_full_disk(cache, out),
        folder.writing(),
        Runner(Cache(cache), workers, raises, patience) as runner,
    ):
        driver.plan(runner)
        # A user's study can read anything as it goes, so its plan does not settle its tables.
        digest = _plan_digest(driver) if driver.study.is_shipped and job.is_repeatable else None
        driver.run_first_round(runner)

        def details() -> dict[str, Any]:
            # Why something failed is in no fingerprint, so such a run is always stored anew.
            is_sound = not runner.counts()["failed"] and FAILED not in driver.outline["role"]
            times = {"started": began, "finished": now(), "tasks": runner.counts()}
            return {
                **times,
                "plan": digest if is_sound else None,
                "place": place_digest(job.treebanks),
                "places": {name: place_digest(path) for name, path in job.places.items()},
            }

        if digest and details()["plan"] and folder.holds(digest):
            folder.amend(details())
            return
        results, provenance = driver.finish(runner), _provenance(driver)
        files = _stage(results, folder.staging, provenance, runner)
        folder.restrict([file for task in with_needs(driver.tasks) for file in task.files], cache)
        manifest = {**details(), **provenance, "left_out": driver.absent}
        manifest |= {"unbuilt_trees": counts} if (counts := driver.unbuilt_trees) else {}
        spare_earlier_results(folder, manifest)
        folder.commit(files, manifest)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def check_can_run(driver: Driver, folder: RunFolder, cluster: Cluster) -> None:
    refuse_edited_code()
    for algorithm in driver.job.all_algorithms:
        threads = algorithm.to_keys().get("threads", 1)
        if not isinstance(cluster, Running) and threads > cluster.cores:
            where = "this machine" if isinstance(cluster, Local) else "a job of the cluster file"
            raise ArcbiasError(
                f"{algorithm.name} has threads = {threads}, and {where} has"
                f" {counted(cluster.cores, 'core')}"
            )
    folder.check_use(driver.job.study)
    folder.check([*driver.file_names(), REPORT, PAGE])


def _without_idle_cards(cluster: Cluster, driver: Driver) -> Cluster:
    """The tasks of a user's study may need a GPU that none of its algorithms does."""
    is_used = not driver.study.is_shipped or any(each.uses_a_card for each in driver.parsers)
    if not isinstance(cluster, Slurm) or not cluster.gpus or is_used:
        return cluster
    log.info('No algorithm has device = "cuda", so the jobs ask for no GPU')
    return cluster.model_copy(update={"gpus": 0})


def _provenance(driver: Driver) -> dict[str, Any]:
    job = driver.job.model_dump(mode="json", exclude_none=True)
    return {"job": job, **driver.provenance, "versions": versions()}


def _plan_digest(driver: Driver) -> str:
    """Two runs with the same digest give the same tables."""
    fingerprints = [task.fingerprint for task in driver.tasks]
    content = json.dumps([fingerprints, driver.outline.rows(), _provenance(driver)])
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
            small[name] = pl.DataFrame(schema=schema)
    for name, content in results.files.items():
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        read = content.read_bytes if isinstance(content, Path) else content
        (staging / name).write_bytes(read() if callable(read) else read)
    files = {name: file_digest(staging / name) for name in results.files}
    return store_tables(small, staging, provenance) | runner.call_all(large) | files
