"""The job that only builds the arc tables of a release."""

from pathlib import Path

import polars as pl

from arcbias.runtime.job import Job
from arcbias.runtime.runner import Runner
from arcbias.runtime.study import FAILED, Plan, Results
from arcbias.studies.corpus import Corpus, needs_of, read_corpora, source_of
from arcbias.studies.corpus_tables import (
    corpus_files,
    corpus_provenance,
    corpus_results,
    skipped_table,
)


class ArcsStudy:
    """Read every split of every treebank, to be queried."""

    def __init__(self, job: Job, cache: Path) -> None:
        self.job = job
        self._source = source_of(self.job, cache)
        self.needs = needs_of(self._source)
        self._corpora: list[Corpus] = []

    def file_names(self) -> list[str]:
        return corpus_files(self._source.treebanks)

    def plan(self, runner: Runner) -> Plan:
        self._corpora = read_corpora(self._source.treebanks, self.job, runner, for_parser=False)
        outline = [
            {
                "treebank": corpus.name,
                "trees": sum(split.sentences for split in corpus.splits.values()),
                "role": FAILED if corpus.failure else "read",
            }
            for corpus in self._corpora
        ]
        tasks = [split.task for corpus in self._corpora for split in corpus.splits.values()]
        provenance = corpus_provenance(self._corpora, self.job, self._source)
        return Plan(tasks, pl.DataFrame(outline), provenance)

    def results(self, runner: Runner) -> Results:
        failed = [
            (corpus.name, "arcs", FAILED, corpus.failure)
            for corpus in self._corpora
            if corpus.failure
        ]
        return corpus_results(self._corpora, skipped_table(failed))
