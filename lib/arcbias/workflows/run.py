"""A whole run: its tables, and then its report."""

from collections.abc import Sequence
from pathlib import Path

from arcbias.cache.home import using
from arcbias.report.registry import write_report
from arcbias.runtime.clusters.settings import Cluster
from arcbias.runtime.finished import scan
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.job import Job
from arcbias.runtime.manifest import has_report
from arcbias.runtime.study import explaining_full_disk, failed_in, run_study
from arcbias.studies.registry import study_for
from arcbias.workflows.latest import LatestRelease


def run_and_report(
    job: Job, out: Path, cache: Path, cluster: Cluster, inputs: Sequence[Path] = ()
) -> None:
    """`inputs` are the files that the job was read from, or that it names."""
    RunFolder(out).check_use(job.study, inputs)
    latest = LatestRelease(job, out)
    with using(cache):
        study = study_for(latest.job, cache)
        with latest.pinned():
            run_study(study, out, cache, cluster)
            # New tables remove the old report, so one that is there belongs to them.
            if not has_report(out):
                with explaining_full_disk(out):
                    write_report(out)


def has_failures(run: Path) -> bool:
    return bool(failed_in(scan(run, "skipped")))
