"""The study `learning-curves`, put together."""

from arcbias.studies.experiments.effects import experiment
from arcbias.studies.learning_curves.experiment import TABLES, LearningCurvesJob, per_treebank
from arcbias.studies.learning_curves.page import PAGE

STUDY = experiment(LearningCurvesJob, per_treebank, TABLES, PAGE)
