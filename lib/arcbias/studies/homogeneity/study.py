"""The study `homogeneity`, put together."""

from arcbias.studies.experiments.effects import experiment
from arcbias.studies.homogeneity.experiment import TABLES, HomogeneityJob, per_treebank
from arcbias.studies.homogeneity.page import PAGE

STUDY = experiment(HomogeneityJob, per_treebank, TABLES, PAGE)
