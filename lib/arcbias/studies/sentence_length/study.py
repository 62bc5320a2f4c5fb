"""The study `sentence-length`, put together."""

from arcbias.studies.experiments.effects import experiment
from arcbias.studies.sentence_length.experiment import TABLES, SentenceLengthJob, per_treebank
from arcbias.studies.sentence_length.page import PAGE

STUDY = experiment(SentenceLengthJob, per_treebank, TABLES, PAGE, has_one_round=False)
