"""An exported job runs on the very files that its run had, or not at all."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias.engine.artificial import ARTIFICIAL
from arcbias.engine.job import Job

_MOST_NAMED = 3
_STUDY = "the study's code"


def checksums_of(provenance: Mapping[str, Any]) -> dict[str, str]:
    """Of each treebank's files, of its parses from outside, and of a user's own code."""
    parses, systems = provenance.get("parses", {}), provenance.get("systems", {})
    old = provenance.get("old", {}).get("inputs", {})
    # Artificial treebanks follow from the job itself.
    inputs = {} if provenance["data"] == ARTIFICIAL else provenance["inputs"]
    return {
        **({_STUDY: provenance["study_digest"]} if "study_digest" in provenance else {}),
        **{name: _checksum(files.values()) for name, files in inputs.items()},
        **{f"old {name}": _checksum(files.values()) for name, files in old.items()},
        **{f"parses of {name}": _checksum(own.values()) for name, own in parses.items()},
        **{f"system {name}": _checksum([digest]) for name, digest in systems.items()},
        **{
            f"parser {name}": _checksum([each])
            for name, each in provenance.get("parsers", {}).items()
        },
    }


def refuse_other_files(job: Job, provenance: Mapping[str, Any]) -> None:
    found = checksums_of(provenance)
    names = sorted(found if job.only else {*found, *job.checksums})
    if _STUDY not in job.checksums:
        names = [name for name in names if name != _STUDY]
    if others := [name for name in names if found.get(name) != job.checksums.get(name)]:
        more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
        raise ArcbiasError(
            "this job repeats a run, and these are missing, new, or other files than it had then:"
            f" {', '.join(others[:_MOST_NAMED])}{more}. Give it that run's data and code or,"
            " to go on with these, delete the table [checksums] from the job"
        )


def _checksum(digests: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest()[:16]
