"""The study `n-version`, put together."""

from arcbias.studies.experiments.effects import experiment
from arcbias.studies.n_version.experiment import TABLES, NVersionJob, model_file, per_treebank
from arcbias.studies.n_version.page import PAGE

STUDY = experiment(NVersionJob, per_treebank, TABLES, PAGE, has_one_round=False, file_of=model_file)
