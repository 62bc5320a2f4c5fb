"""Take up what a user has changed in the settings that an earlier search left."""

import logging
from pathlib import Path
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import read_toml
from arcbias._core.user_code import names_python_file
from arcbias.engine.job import Job
from arcbias.parsers.algorithm import Algorithm
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.manifest import own_manifest, place_digest
from arcbias.tools.optimize.job import OPTIMIZE, OptimizeJob, check_tunable
from arcbias.tools.optimize.outcome import SETTINGS_FILE

log = logging.getLogger(__name__)


def with_edits(job: Job, out: Path) -> OptimizeJob:
    """An edit counts from the end of the phase that the search stopped after, in all later runs."""
    assert isinstance(job, OptimizeJob)
    manifest = own_manifest(out)
    values = manifest.get("job", {})
    if values.get("study") != OPTIMIZE or manifest.get("place") != place_digest(job.treebanks):
        return job
    for keys in (values, *values.get("edits", {}).values()):
        _refuse_files(keys)
    earlier, folder = OptimizeJob.checked(values), RunFolder(out)
    edits = earlier.edits
    if folder.is_edited(SETTINGS_FILE):
        edits = {phase: edits[phase] for phase in earlier.phases if phase in edits}
        _refuse_files(read_toml(out / SETTINGS_FILE))
        edits[earlier.stop_after] = Algorithm.of(out / SETTINGS_FILE, job.parser)
        check_tunable(edits[earlier.stop_after])
        with folder.writing():
            kept = earlier.model_copy(update={"edits": edits})
            folder.adopt(SETTINGS_FILE, {"job": kept.model_dump(mode="json", exclude_none=True)})
    for phase in edits:
        log.info("The settings that you edited take over after the phase %s", phase)
    edits = {phase: edit.changed(parser=job.parser) for phase, edit in edits.items()}
    return job.model_copy(update={"edits": edits | job.edits})


def _refuse_files(keys: Any) -> None:
    """The folder may be someone else's, and nothing in it may name code to be run."""
    if not isinstance(keys, dict) or any(
        names_python_file(keys.get(key)) for key in ("system", "parser")
    ):
        raise ArcbiasError(
            "the settings in an optimiser's folder can name a shipped or an installed system, and"
            " no file"
        )
