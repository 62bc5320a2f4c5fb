"""Which release `latest` means for one run folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arcbias._core.errors import ArcbiasError
from arcbias.engine.job import Job
from arcbias.releases.catalogue import LATEST, Version, listed_releases
from arcbias.runtime.manifest import own_manifest

_BEGUN, _FINISHED = ".arcbias-latest-begun", ".arcbias-latest"
"""Files in the run folder that hold the release's number."""

log = logging.getLogger(__name__)


class LatestRelease:
    """A run that was stopped goes on with its release, and needs no network for that."""

    def __init__(self, job: Job, out: Path) -> None:
        self._out = out
        name = job.treebanks or ""
        is_asked = name.lower() == LATEST and not Path(name).exists()
        self._version = self._chosen(job) if is_asked else None
        self.job = job.model_copy(update={"treebanks": str(self._version)}) if is_asked else job

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """The run, from when its release has been downloaded."""
        if self._version:
            self._out.mkdir(parents=True, exist_ok=True)
            (self._out / _BEGUN).write_text(f"{self._version}\n")
        yield
        with suppress(FileNotFoundError):
            (self._out / _BEGUN).replace(self._out / _FINISHED)

    def _chosen(self, job: Job) -> Version:
        if begun := self._noted(_BEGUN):
            log.info(
                "Going on with release %s. To start again on the newest, remove %s",
                begun,
                self._out / _BEGUN,
            )
            return begun
        try:
            return max(listed_releases(job.download))
        except ArcbiasError as error:
            finished = self._noted(_FINISHED)
            if own_manifest(self._out).get("releases") != [str(finished)] or not finished:
                raise ArcbiasError(
                    f"{error}\nWith no network, name a release by its number"
                ) from None
            log.warning("%s\nStaying with release %s, which this folder holds", error, finished)
            return finished

    def _noted(self, name: str) -> Version | None:
        try:
            return Version.parse((self._out / name).read_text().strip())
        except (OSError, ValueError):
            return None
