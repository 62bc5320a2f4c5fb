"""The studies that are shipped, and the names that the author of any study needs.

docs/adding-a-study.md shows how to use them.
"""

from arcbias._core.costs import Cost
from arcbias.engine.job import ComparingJob, Job, ParsingJob
from arcbias.engine.sentences import Sentences
from arcbias.engine.study import LeftOut, Rounds, Study, Tables
from arcbias.engine.treebank import Treebank
from arcbias.parsers.algorithm import Algorithm
from arcbias.runtime.tasks import Task

__all__ = [
    "Algorithm",
    "ComparingJob",
    "Cost",
    "Job",
    "LeftOut",
    "ParsingJob",
    "Rounds",
    "Sentences",
    "Study",
    "Tables",
    "Task",
    "Treebank",
]
