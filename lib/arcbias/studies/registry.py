"""The studies by name."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from arcbias.errors import unknown
from arcbias.runtime.job import Job
from arcbias.runtime.study import Study, explaining_full_disk
from arcbias.studies.arcs import ArcsStudy
from arcbias.studies.experiments import (
    homogeneity,
    learning_curves,
    n_version,
    root_position,
    sentence_length,
    word_order,
)
from arcbias.studies.experiments.study import ExperimentStudy
from arcbias.studies.optimizer.job import OPTIMIZE, OptimizeJob
from arcbias.studies.optimizer.study import OptimizeStudy
from arcbias.studies.paper.job import PaperJob
from arcbias.studies.paper.study import PaperStudy


class _Kind(NamedTuple):
    keys: type[Job]
    study: Callable[[Any, Path], Study]
    """Takes a job with those keys, and the cache."""


_EXPERIMENTS = {
    "root-position": root_position.EXPERIMENT,
    "homogeneity": homogeneity.EXPERIMENT,
    "sentence-length": sentence_length.EXPERIMENT,
    "learning-curves": learning_curves.EXPERIMENT,
    "n-version": n_version.EXPERIMENT,
    "word-order": word_order.EXPERIMENT,
}
DEFAULT_STUDY = "paper"
STUDIES = {
    "paper": _Kind(PaperJob, PaperStudy),
    "arcs": _Kind(Job, ArcsStudy),
    OPTIMIZE: _Kind(OptimizeJob, OptimizeStudy),
    **{
        name: _Kind(each.keys, partial(ExperimentStudy, each))
        for name, each in _EXPERIMENTS.items()
    },
}


def job_for(values: Mapping[str, Any]) -> Job:
    name = values.get("study", DEFAULT_STUDY)
    if not isinstance(name, str) or name not in STUDIES:
        raise unknown("study", name, STUDIES)
    return STUDIES[name].keys.checked({**values, "study": name})


def study_for(job: Job, cache: Path) -> Study:
    """A release that the job names is fetched into `cache`."""
    with explaining_full_disk(cache):
        return STUDIES[job.study].study(job, cache)
