"""Run a study: its tables, and then its report."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

from arcbias._core.cache.home import cache_home, using
from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import files_named
from arcbias._core.storage import explaining_full_disk
from arcbias._core.user_code import is_portable, names_python_file
from arcbias.drawing.converter import CannotDrawError
from arcbias.engine.driver import Driver
from arcbias.engine.execution import run_study
from arcbias.engine.given import PathOf
from arcbias.engine.job import Job
from arcbias.engine.job_files import find_job, overridden, read_job, shipped_jobs
from arcbias.engine.latest import LatestRelease
from arcbias.engine.preview import Preview
from arcbias.engine.study import Study
from arcbias.reports.run import Run
from arcbias.reports.writing import conclude
from arcbias.runtime.clusters.settings import Cluster, cluster_named
from arcbias.runtime.folder import RunFolder
from arcbias.studies.registry import DEFAULT_STUDY, SHIPPED, find_study
from arcbias.treebank.checked import TreebankLike

PathOrText = str | PathLike[str]

log = logging.getLogger(__name__)


def run(
    job: PathOrText | Study,
    changes: Mapping[str, Any] | None = None,
    /,
    *,
    treebanks: TreebankLike | None = None,
    out: PathOrText | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    report: bool = True,
    verbose: bool = False,
    debug: bool = True,
    **keys: Any,
) -> Run:
    """Run a study, store its tables and its report in `out`, and open the result.

    `job` is the name of a shipped job, the path of a job's .toml file or of a study's .py file, or
    a Study. `keys` override the job's, as `algorithms=["arc-eager", "attardi.py"]` does, and so
    does the dictionary `changes`. `treebanks` is a folder, an archive, a UD release such as
    `"2.18"`, or an arc table, whose columns `treebank` and `split` say what belongs where. `out`
    defaults to `out/JOB`. Without `report`, only the tables are made. With `verbose`, the summary
    is printed, as `arcbias run` prints it.

    By default there is a worker for each core. With `workers=1`, the tasks run in your own thread,
    where a debugger reaches them, and an error in your code is raised as it is unless
    `debug=False`. So do they if the job holds code that was defined in a notebook. A treebank that
    fails does not stop the others: see `run.failed`.
    """
    asked = Request.of(job, changes, keys | {"treebanks": treebanks}, workers, cluster, cache)
    return asked.carry_out(asked.folder(out), report, verbose, debug)


def preview(
    job: PathOrText | Study,
    changes: Mapping[str, Any] | None = None,
    /,
    *,
    out: PathOrText | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    **keys: Any,
) -> Preview:
    """Say what `run` would do with the same arguments, as `arcbias run --dry-run` does."""
    asked = Request.of(job, changes, keys, workers, cluster, cache)
    folder = asked.folder(out)
    return Preview.of(asked.driver(LatestRelease(asked.job, folder).job), folder, asked.cluster)


class Request(NamedTuple):
    """A job with its study, and where it is to run."""

    study: Study
    job: Job
    name: str
    digest: str | None
    """That of a user's study's file."""
    inputs: list[Path]
    """The files that the job was read from, or names."""
    cluster: Cluster
    cache: Path

    @classmethod
    def of(
        cls,
        given: PathOrText | Study,
        changes: Mapping[str, Any] | None,
        keys: Mapping[str, Any],
        workers: int | None,
        cluster: PathOrText | None,
        cache: PathOrText | None,
    ) -> Self:
        folder = Path(cache).expanduser() if cache else cache_home()
        is_bare = isinstance(given, Study) or (given in SHIPPED and given not in shipped_jobs())
        file = None if is_bare else find_job(str(given))
        values = overridden(read_job(file) if file else {"study": given}, changes or {})
        values = overridden(values, keys)
        with _blaming(file if file and file == Path(str(given)) else None):
            study, name, code = find_study(values.get("study", DEFAULT_STUDY))
        values = study.settings.with_paths(values, PathOf(folder))
        with _blaming(file if file and file == Path(str(given)) else None):
            job = study.settings.checked({**values, "study": name})
        own_code = job.all_algorithms, study.per_treebank
        if workers is None and cluster is None and not is_portable(own_code):
            workers = 1
        where = cluster_named(None if cluster is None else str(cluster), workers)
        inputs = [*filter(None, [file]), *files_named(values)]
        return cls(
            study, job, file.stem if file else name, code and code.digest, inputs, where, folder
        )

    def folder(self, out: PathOrText | None) -> Path:
        return Path(out).expanduser() if out else Path("out") / self.name

    def driver(self, job: Job) -> Driver:
        with explaining_full_disk(self.cache):
            return Driver(self.study, job, self.cache, self.digest)

    def carry_out(self, out: Path, report: bool, verbose: bool, debug: bool) -> Run:
        RunFolder(out).check_use(self.job.study, self.inputs)
        latest = LatestRelease(self.job, out)
        with using(self.cache):
            driver = self.driver(latest.job)
            with latest.pinned():
                run_study(driver, out, self.cluster, debug)
                try:
                    conclude(Run(out), self.study, report, verbose)
                except CannotDrawError as error:
                    log.error("%s", error)
        return Run(out, cache=self.cache.absolute(), study=self.study)


@contextmanager
def _blaming(file: Path | None) -> Iterator[None]:
    """A mistake in the keys is reported with the name of a user's job file."""
    try:
        yield
    except ArcbiasError as error:
        if file is None or names_python_file(file):
            raise
        raise ArcbiasError(f"{file}: {error}") from error.__cause__
