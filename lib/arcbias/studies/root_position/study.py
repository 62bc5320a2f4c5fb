"""The study `root-position`, put together."""

from arcbias.studies.experiments.effects import experiment
from arcbias.studies.root_position.experiment import TABLES, RootPositionJob, per_treebank
from arcbias.studies.root_position.page import PAGE

STUDY = experiment(RootPositionJob, per_treebank, TABLES, PAGE)
