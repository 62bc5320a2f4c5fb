"""Which of several parsers is best, and where does each go wrong?"""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError, counted
from arcbias.engine.methods import cite
from arcbias.engine.parsing import fault_of
from arcbias.engine.rounds import Rounds
from arcbias.engine.sentences import Sentences
from arcbias.engine.stored_run import StoredRun
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.intervals import Moments
from arcbias.evaluation.profiles import PROFILE_COLUMNS
from arcbias.releases.store import TreebankSet
from arcbias.runtime.manifest import table_file
from arcbias.runtime.tasks import Task
from arcbias.tools.evaluate import tables, tasks
from arcbias.tools.evaluate.job import EvaluateJob
from arcbias.tools.evaluate.page.sections import page
from arcbias.treebank.layout import TreebankFiles

_WORDS_PER_SECOND, _BYTES_PER_WORD = 100_000, 3000
_ACROSS = ("metrics", "ranking", "comparisons", "profiles", "profile_differences")

log = logging.getLogger(__name__)


def gold_files(job: EvaluateJob, cache: Path) -> TreebankSet:
    """Each gold file is a treebank."""
    gold, _, strays = job.pairing
    if strays:
        log.warning(
            "no gold file has the name of %s, such as %s", counted(len(strays), "parse"), strays[0]
        )
    files = [TreebankFiles(name, None, file.parent, (file,)) for name, file in gold.items()]
    return TreebankSet(files, {}).only(job.only)


def per_treebank(treebank: Treebank, job: EvaluateJob) -> Rounds[dict[str, Any]]:
    (gold,), systems = treebank.splits.values(), list(job.systems)
    treebank.note(role="scored")
    parses, faults = dict[str, Task | None].fromkeys(systems), dict[str, str]()
    for system in systems:
        try:
            parses[system] = _alignment(treebank, gold, system, job)
        except ArcbiasError as error:
            faults[system] = str(error)
    words = gold.words * len(systems)
    scored = treebank.task(
        tasks.score_systems,
        label=f"score {treebank.name}",
        cost=Cost(0.3 + words / _WORDS_PER_SECOND, words * _BYTES_PER_WORD),
        gold=gold,
        parses=parses,
        preset=job.preset,
    )
    yield scored

    for system, task in parses.items():
        if task and (fault := fault_of(task)):
            faults[system] = fault
    treebank.note(failed=faults)
    absent, metrics = list(faults), scored.table("metrics")
    own = {
        **tables.of_treebank(Moments.from_table(metrics), systems, absent),
        **{name: scored.table(name) for name in ("confusions", "disagreements")},
        "words": scored.scan("words"),
        "_metrics": metrics,
        "_absent": pl.DataFrame({"system": absent}, {"system": pl.String}),
    }
    if len(absent) == len(systems):
        return own
    profiles = scored.table("profiles")
    return {
        **own,
        **tables.profiles_of(Moments.from_table(profiles), systems, absent),
        "_profiles": profiles,
    }


def _alignment(treebank: Treebank, gold: Sentences, system: str, job: EvaluateJob) -> Task:
    files = job.pairing.parses[treebank.name][system]
    if not files:
        raise ArcbiasError(f"there is no file {job.pairing.gold[treebank.name].name}")
    if len(files) > 1:
        raise ArcbiasError(f"the parse could be any of {', '.join(map(str, files))}")
    return treebank.align(files[0], gold, name=system, may_be_broken=True)


def _methods(run: StoredRun) -> Iterator[str]:
    yield (
        f"We scored {', '.join(run.job['systems'])} under the preset {run.job['preset']}, with the"
        f" metrics and the alignment of the CoNLL 2018 shared task{cite('zeman2018')}."
    )


_BIN = {"factor": str, "bin": str}
_DIFFERENCE = {
    "first": str,
    "second": str,
    "measure": str,
    "difference": float,
    "low": float,
    "high": float,
}
STUDY = Study(
    EvaluateJob,
    per_treebank,
    tables.across_treebanks,
    page,
    source=gold_files,
    methods=_methods,
    tables={
        "words": tasks.WORDS,
        "confusions": tasks.CONFUSIONS,
        "disagreements": tasks.DISAGREEMENTS,
        "profiles": {**_BIN, "system": str, **PROFILE_COLUMNS},
        "profile_differences": {**_BIN, **_DIFFERENCE},
    },
    large_tables=["words"],
    file_names=lambda treebanks: map(table_file, _ACROSS),
    has_one_round=True,
)
