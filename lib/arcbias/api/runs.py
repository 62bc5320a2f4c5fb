"""Run a study: its tables, and then its report."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

from arcbias._core.cache.home import cache_home, using
from arcbias._core.errors import ArcbiasError
from arcbias._core.user_code import is_portable, names_python_file
from arcbias.api.sources import with_paths
from arcbias.drawing.converter import CannotDrawError
from arcbias.engine.driver import Driver
from arcbias.engine.execution import Preview, explaining_full_disk, preview_study, run_study
from arcbias.engine.job import Job
from arcbias.engine.job_files import files_named, find_job, overridden, read_job, shipped_jobs
from arcbias.engine.latest import LatestRelease
from arcbias.engine.run import Run
from arcbias.engine.study import Study
from arcbias.reports.writing import conclude
from arcbias.runtime.clusters.settings import Cluster, cluster_named, is_this_thread
from arcbias.runtime.folder import RunFolder
from arcbias.studies.registry import SHIPPED, job_for, study_of
from arcbias.treebank.checked import TreebankLike

PathOrText = str | PathLike[str]

log = logging.getLogger(__name__)


def cache_folder(cache: PathOrText | None) -> Path:
    return Path(cache).expanduser() if cache else cache_home()


def run(
    job: PathOrText | Study,
    *,
    treebanks: TreebankLike | None = None,
    out: PathOrText | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    **keys: Any,
) -> Run:
    """Run a study, store its tables and its report in `out`, and open the result.

    `job` is the name of a shipped job, the path of a job's .toml file or of a study's .py file, or
    a Study. `keys` override the job's, as `algorithms=["arc-eager", "attardi.py"]` does.
    `treebanks` is a folder, an archive, a UD release such as `"2.18"`, or an arc table, whose
    columns `treebank` and `split` say what belongs where. `out` defaults to `out/JOB`.

    By default there is a worker for each core. With `workers=1`, the tasks run in your own thread,
    where a debugger reaches them and an error in your code is raised as it is. So do they if the
    job holds a system or a study that was defined in a notebook. A treebank that fails does not
    stop the others: see `run.failed`.
    """
    folder = cache_folder(cache)
    asked = Request.of(job, (), {"treebanks": treebanks, **keys}, folder)
    own_code = asked.job.all_algorithms, study_of(asked.job).per_treebank
    if workers is None and cluster is None and not is_portable(own_code):
        workers = 1
    where = cluster_named(None if cluster is None else str(cluster), workers)
    target = Path(out).expanduser() if out else Path("out") / asked.name
    try:
        return run_and_report(asked.job, target, folder, where, asked.inputs, is_this_thread(where))
    except CannotDrawError as error:
        log.error("%s", error)
        return Run(target, cache=folder.absolute())


class Request(NamedTuple):
    """A job with its name, and all the files that it was read from or names."""

    job: Job
    name: str
    inputs: list[Path]

    @classmethod
    def of(
        cls,
        given: PathOrText | Study,
        assignments: Iterable[tuple[str, str]],
        keys: Mapping[str, Any],
        cache: Path,
    ) -> Self:
        is_bare = (
            given in SHIPPED and given not in shipped_jobs() if isinstance(given, str) else False
        )
        if isinstance(given, Study) or is_bare:
            values = with_paths(overridden({"study": given}, assignments, keys), cache)
            return cls(job := job_for(values), job.study, files_named(values))
        file = find_job(str(given))
        values = with_paths(overridden(read_job(file), assignments, keys), cache)
        try:
            return cls(job_for(values), file.stem, [file, *files_named(values)])
        except ArcbiasError as error:
            is_users_job = file == Path(given) and not names_python_file(file)
            raise ArcbiasError(
                f"{file}: {error}" if is_users_job else str(error)
            ) from error.__cause__


def run_and_report(
    job: Job,
    out: Path,
    cache: Path,
    cluster: Cluster,
    inputs: Sequence[Path] = (),
    raises: bool = False,
    say: Callable[[str], None] | None = None,
) -> Run:
    """With `raises`, a fault in a task's code is raised as it is. `say` gets the summary."""
    RunFolder(out).check_use(job.study, inputs)
    latest = LatestRelease(job, out)
    with using(cache):
        driver = _driver(latest.job, cache)
        with latest.pinned():
            run_study(driver, out, cluster, raises)
            conclude(Run(out), driver.study, say)
    return Run(out, cache=cache.absolute())


def preview(job: Job, out: Path, cache: Path, cluster: Cluster) -> Preview:
    """What a run would do, and what that would take."""
    return preview_study(_driver(LatestRelease(job, out).job, cache), out, cluster)


def _driver(job: Job, cache: Path) -> Driver:
    with explaining_full_disk(cache):
        return Driver(job, cache)
