"""An exported job runs on the very files that its run had, or not at all."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias.studies.job import Job

_MOST_NAMED = 3


def checksums_of(provenance: Mapping[str, Any]) -> dict[str, str]:
    """Of each treebank's files, of its parses from outside, and of each system of a user's."""
    parses, systems = provenance.get("parses", {}), provenance.get("systems", {})
    old = provenance.get("old", {}).get("inputs", {})
    return {
        **{name: _checksum(files.values()) for name, files in provenance["inputs"].items()},
        **{f"old {name}": _checksum(files.values()) for name, files in old.items()},
        **{f"parses of {name}": _checksum(own.values()) for name, own in parses.items()},
        **{f"system {name}": _checksum([digest]) for name, digest in systems.items()},
    }


def refuse_other_files(job: Job, provenance: Mapping[str, Any]) -> None:
    found = checksums_of(provenance)
    names = sorted(found if job.only else {*found, *job.checksums})
    if others := [name for name in names if found.get(name) != job.checksums.get(name)]:
        more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
        raise ArcbiasError(
            "this job repeats a run, and these are missing, new, or other files than it had then:"
            f" {', '.join(others[:_MOST_NAMED])}{more}. Name that run's data with --treebanks or,"
            " to go on with these, delete the table [checksums] from the job"
        )


def _checksum(digests: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest()[:16]
