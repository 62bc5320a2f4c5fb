"""Keep a folder of runs up to date with UD's releases, or with a folder of treebanks."""

import logging
import os
import re
import time
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from filelock import Timeout

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import files_named
from arcbias._core.storage import file_digest, locked, replacing
from arcbias.api.runs import PathOrText, Request
from arcbias.engine.job import Job
from arcbias.engine.source import treebanks_of
from arcbias.engine.study import Study
from arcbias.releases.catalogue import Version, listed_releases, names_release
from arcbias.reports.comparison.compare import compare, is_compared
from arcbias.reports.run import Run
from arcbias.runtime.manifest import has_report

_RELEASE = r"ud-([0-9]{1,3}\.[0-9]{1,3})"
_WATCHED = ".arcbias-watched"
"""In a run's folder, the hashes of all the files that were watched, used or not."""
_SECONDS_OF_A_LONG_WATCH = 12 * 3600

log = logging.getLogger(__name__)


class Watched(NamedTuple):
    """What one call of `arcbias.watch` has done."""

    runs: list[Run]
    """Those that it made or finished."""
    failures: list[str]
    """Why a release could not be run, or on which treebanks a run failed."""


def watch(
    job: PathOrText | Study = "latest",
    changes: Mapping[str, Any] | None = None,
    /,
    *,
    since: str | None = None,
    out: PathOrText | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    verbose: bool = False,
    **keys: Any,
) -> Watched:
    """Run each new UD release, or a folder that has changed, and compare it with the run before.

    It catches up once and returns, as `arcbias watch` does. `since` is the first release to run.
    `out` gets a folder for each run, and defaults to `out/watch/JOB`. The rest is as for `run`.
    """
    asked = Request.of(job, changes, keys, workers, cluster, cache)
    folder = Path(out).expanduser() if out else Path("out") / "watch" / asked.name
    watching = Watch(asked, folder, verbose, Watched([], []))
    watching.catch_up(since)
    return watching.done


class Watch(NamedTuple):
    """All that it knows is in the run folders under `out`."""

    asked: Request
    out: Path
    verbose: bool
    done: Watched

    @property
    def job(self) -> Job:
        return self.asked.job

    def catch_up(self, since: str | None = None) -> None:
        first = Version.parse(since) if since else None
        self.out.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            if not self._has_lock(stack):
                return
            name = self.job.treebanks
            is_own = name and (Path(name).exists() or not names_release(name))
            if is_own and first:
                raise ArcbiasError(f"--since is for UD's releases, and this job watches {name}")
            runs = self._runs_of_folder() if is_own else self._runs_of_releases(first)
            for folder, job in runs.items():
                if job and (not has_report(folder) or Run(folder).failed):
                    self._run(job, folder)
            for earlier, later in pairwise(filter(has_report, runs)):
                if not is_compared(earlier, later):
                    compare(earlier, later, verbose=self.verbose)

    def _has_lock(self, stack: ExitStack) -> bool:
        file = self.out / ".arcbias-watch"
        began = file.stat().st_mtime if file.exists() else time.time()
        try:
            stack.enter_context(locked(file, wait=False))
        except Timeout:
            if time.time() - began > _SECONDS_OF_A_LONG_WATCH:
                raise ArcbiasError(
                    f"another watch has held the lock {file} since"
                    f" {datetime.fromtimestamp(began):%Y-%m-%d %H:%M}. If it is stuck, end it"
                ) from None
            return False
        file.touch()
        return True

    def _run(self, job: Job, folder: Path) -> None:
        """A release that cannot be had does not keep the next one from being run."""
        log.info("Running %s", folder.name.replace("ud-", "release "))
        try:
            run = self.asked._replace(job=job).carry_out(folder, True, self.verbose, debug=False)
        except ArcbiasError as error:
            log.error("%s", error)
            self.done.failures.append(f"{folder.name}: {error}")
            return
        self.done.runs.append(run)
        if run.failed or not has_report(folder):
            self.done.failures.append(f"{folder.name}: {', '.join(run.failed) or 'its report'}")

    def _runs_of_releases(self, first: Version | None) -> dict[Path, Job | None]:
        """Each run's folder, oldest first, with its job if the watch has to see it finished."""
        listed = list(listed_releases(self.job.download))
        if first and first not in listed:
            raise unknown("release", str(first), map(str, listed))
        # A comparison remembers a run whose own folder has been removed.
        seen = {
            Version.parse(number)
            for folder in self.out.iterdir()
            if re.fullmatch(f"{_RELEASE}(?:-vs-{_RELEASE})?", folder.name)
            for number in re.findall(_RELEASE, folder.name)
        }
        first = first or min(seen, default=listed[-1])
        return {
            self.out / f"ud-{version}": (
                self.job.model_copy(update={"treebanks": str(version), "artificial": None})
                if version >= first and version in listed
                else None
            )
            for version in sorted({*listed, *seen})
        }

    def _runs_of_folder(self) -> dict[Path, Job | None]:
        """The same for the user's own treebanks, which get a new run when a file has changed."""
        matches = (re.fullmatch("run-([0-9]+)", folder.name) for folder in self.out.iterdir())
        numbers = sorted(int(match[1]) for match in matches if match) or [1]
        treebanks = treebanks_of(self.job, self.asked.cache).treebanks
        files = [*(file for each in treebanks for file in each.files), *files_named(dict(self.job))]
        state = "".join(f"{file_digest(file)} {file.name}\n" for file in files)
        state += "".join(f"{each.name}\n" for each in treebanks)
        record = self.out / f"run-{numbers[-1]}" / _WATCHED
        if record.exists() and record.read_bytes() != os.fsencode(state):
            numbers.append(numbers[-1] + 1)
        with replacing(self.out / f"run-{numbers[-1]}" / _WATCHED) as draft:
            draft.write_bytes(os.fsencode(state))
        folders = [self.out / f"run-{number}" for number in numbers]
        return {**dict.fromkeys(folders), folders[-1]: self.job}
