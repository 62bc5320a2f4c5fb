"""The job that only builds the arc tables of a release, which every run stores anyway."""

from arcbias.studies.arcs import page
from arcbias.studies.job import Job
from arcbias.studies.study import Study, Tables
from arcbias.studies.treebank import Treebank


def per_treebank(treebank: Treebank, job: Job) -> Tables:
    treebank.record.role = "read"
    return {}


STUDY = Study(
    Job,
    per_treebank,
    page=page.page,
    summary=page.summarise,
    needs_a_treebank=False,
    has_one_round=True,
)
