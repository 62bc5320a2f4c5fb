"""Where a run's splits come from. The driver asks its source, and knows no kind of input."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias.engine.artificial import generated, planned_treebanks
from arcbias.engine.corpus import Corpus, read_corpora
from arcbias.engine.corpus_tables import corpus_provenance
from arcbias.engine.job import Job
from arcbias.releases.store import TreebankSet, open_source
from arcbias.runtime.runner import Runner
from arcbias.treebank.families import check_keys

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """The treebanks of files, a release, Parquet or a table, or else artificial ones."""

    job: Job
    found: TreebankSet

    def __post_init__(self) -> None:
        """Refuse a key under `families` that would change nothing, as a misspelt one does."""
        names = [each.name for found in self.sets for each in found.treebanks]
        names += [name for found in self.sets for name in found.unchosen or ()]
        check_keys(self.job.families, names, all(each.unchosen is not None for each in self.sets))

    @property
    def sets(self) -> list[TreebankSet]:
        return [self.found]

    def read(self, runner: Runner) -> list[Corpus]:
        treebanks, job = self.found.treebanks, self.job
        if job.artificial:
            treebanks = generated(treebanks, job.artificial, job.seed, runner)
        return read_corpora(treebanks, job, runner)

    def provenance(self, corpora: Sequence[Corpus]) -> dict[str, Any]:
        return corpus_provenance(corpora, self.job, self.found)


def treebanks_of(job: Job, cache: Path) -> TreebankSet:
    """Those that a job names, downloaded and unpacked if need be."""
    if job.artificial:
        log.info("The treebanks of this job are artificial")
        return TreebankSet(planned_treebanks(job.artificial), {}).only(job.only)
    if not job.treebanks:
        raise ArcbiasError(
            "the job names no treebanks: pass --treebanks (with make, UD=) and a UD release such as"
            " 2.19, an archive, or a folder that holds your own train.conllu and test.conllu"
        )
    return open_source(job.treebanks, job.only, job.download, cache)
