"""The study `word-order`, put together."""

from arcbias.studies.experiments.effects import experiment
from arcbias.studies.word_order.experiment import TABLES, WordOrderJob, per_treebank
from arcbias.studies.word_order.page import PAGE

STUDY = experiment(WordOrderJob, per_treebank, TABLES, PAGE, has_one_round=False)
