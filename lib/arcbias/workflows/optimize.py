"""Take up what a user has changed in the settings that an earlier search left."""

import logging
from pathlib import Path

from arcbias.runtime.folder import RunFolder
from arcbias.runtime.manifest import own_manifest, place_digest
from arcbias.studies.optimizer.job import OPTIMIZE, OptimizeJob
from arcbias.studies.optimizer.outcome import SETTINGS_FILE
from arcbias.transitions.algorithm import Algorithm

log = logging.getLogger(__name__)


def with_edits(job: OptimizeJob, out: Path) -> OptimizeJob:
    """An edit counts from the end of the phase that the search stopped after, in all later runs."""
    manifest = own_manifest(out)
    values = manifest.get("job", {})
    if values.get("study") != OPTIMIZE or manifest.get("place") != place_digest(job.treebanks):
        return job
    earlier, folder = OptimizeJob.checked(values), RunFolder(out)
    edits = earlier.edits
    if folder.is_edited(SETTINGS_FILE):
        edits = {phase: edits[phase] for phase in earlier.phases if phase in edits}
        edits[earlier.stop_after] = Algorithm.from_file(out / SETTINGS_FILE)
        with folder.writing():
            kept = earlier.model_copy(update={"edits": edits})
            folder.adopt(SETTINGS_FILE, {"job": kept.model_dump(mode="json", exclude_none=True)})
    for phase in edits:
        log.info("The settings that you edited take over after the phase %s", phase)
    return job.model_copy(update={"edits": edits | job.edits})
