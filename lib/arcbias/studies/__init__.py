"""The studies that are shipped, and the names that the author of any study needs."""

from arcbias._core.costs import Cost
from arcbias.bias.reading import Reading
from arcbias.engine.distributions import Walks, as_read
from arcbias.engine.job import ComparingJob, Job, ParsingJob
from arcbias.engine.keys import Algorithms, PresetName, by_default
from arcbias.engine.methods import cite, on_the_parsers
from arcbias.engine.overlap import was_trained_on
from arcbias.engine.parsing import beside_gold, model_of, predictions_of, seconds_of
from arcbias.engine.rounds import LeftOut, Rounds, Tables
from arcbias.engine.sections import data_in_words, skipped_section, treebanks_section
from arcbias.engine.sentences import Sentences
from arcbias.engine.study import Study
from arcbias.engine.sweep import Sweep
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.scores import attachment_scores
from arcbias.evaluation.tallies import MEASURES
from arcbias.parsers.algorithm import Algorithm
from arcbias.runtime.tasks import Task

__all__ = [
    "MEASURES",
    "Algorithm",
    "Algorithms",
    "ComparingJob",
    "Cost",
    "Job",
    "LeftOut",
    "ParsingJob",
    "PresetName",
    "Reading",
    "Rounds",
    "Sentences",
    "Study",
    "Sweep",
    "Tables",
    "Task",
    "Treebank",
    "Walks",
    "as_read",
    "attachment_scores",
    "beside_gold",
    "by_default",
    "cite",
    "data_in_words",
    "model_of",
    "on_the_parsers",
    "predictions_of",
    "seconds_of",
    "skipped_section",
    "treebanks_section",
    "was_trained_on",
]
