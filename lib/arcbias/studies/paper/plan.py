"""Which treebanks enter which analysis, and the tasks that each of them needs."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from arcbias.costs import Cost
from arcbias.errors import ArcbiasError, counted
from arcbias.parsing.interface import Parser
from arcbias.parsing.registry import parser_for
from arcbias.runtime.tasks import Cache, Task
from arcbias.studies.corpus import Corpus, Split, check_fit
from arcbias.studies.distributions import Walks
from arcbias.studies.overlap import overlapping
from arcbias.studies.paper.job import Analysis, PaperJob
from arcbias.studies.paper.tasks import score
from arcbias.studies.parses import train_and_parse

log = logging.getLogger(__name__)


@dataclass
class Entry:
    """One treebank's part in the study."""

    corpus: Corpus
    trained_on: str | None = None
    excluded: dict[Analysis, str] = field(default_factory=dict)
    """The analyses that leave it out, and why."""
    failure: str | None = None
    parses: dict[str, Task] = field(default_factory=dict)
    scores: Task | None = None
    distributions: Task | None = None

    @property
    def name(self) -> str:
        return self.corpus.name

    @property
    def training(self) -> Split:
        return self.corpus.splits[self.trained_on or "train"]

    @property
    def tasks(self) -> list[Task]:
        reading = (split.task for split in self.corpus.splits.values())
        return [*reading, *filter(None, (self.scores, self.distributions))]

    def exclude(self, analyses: Iterable[Analysis], reason: str) -> None:
        self.excluded.update(dict.fromkeys(analyses, reason))


def plan_entries(
    corpora: Sequence[Corpus], job: PaperJob, parser: Parser | None, cache: Cache
) -> list[Entry]:
    """Decide what becomes of each treebank that has been read."""
    entries = [_entry_for(corpus, job, is_parsed=parser is not None) for corpus in corpora]
    reasons = overlapping(
        {
            entry.name: [*([entry.training] if parser else []), entry.corpus.splits["test"]]
            for entry in entries
            if not entry.failure and not entry.excluded
        }
    )
    for entry in entries:
        if entry.name in reasons:
            entry.exclude(job.analyses, reasons[entry.name])
    return [
        entry if entry.failure or entry.excluded else _with_tasks(entry, job, parser, cache)
        for entry in entries
    ]


def _entry_for(corpus: Corpus, job: PaperJob, is_parsed: bool) -> Entry:
    entry = Entry(corpus, failure=corpus.failure)
    if corpus.failure:
        return entry
    if "test" not in corpus.splits:
        entry.exclude(job.analyses, "no test split")
    elif is_parsed:
        entry.trained_on = next((name for name in job.train_splits if name in corpus.splits), None)
        if entry.trained_on is None:
            entry.exclude(job.analyses, f"no {' or '.join(job.train_splits)} split")
    return entry


def _with_tasks(entry: Entry, job: PaperJob, parser: Parser | None, cache: Cache) -> Entry:
    corpus = entry.corpus
    if parser and entry.trained_on:
        if "distributions" in job.analyses and (
            shortfall := _shortfall(corpus, entry.trained_on, job)
        ):
            entry.exclude(["distributions"], shortfall)
            if "displacement" not in job.analyses:
                return entry
        try:
            _plan_parsing(entry, job, parser, cache)
        except ArcbiasError as error:
            log.error("%s", error)
            return Entry(corpus, failure=str(error))
    if "distributions" in job.analyses:
        walks = Walks(cache, job.seed, job.estimator, job.repetitions)
        entry.distributions = walks.compared(entry.name, corpus.splits["test"], job.walkers)
    return entry


def warn_if_idle(entries: Sequence[Entry]) -> None:
    """Say before the work starts if there will be no correlations, and what would change that."""
    if entries and all("distributions" in entry.excluded for entry in entries):
        log.warning(
            "no treebank enters the correlations (%s: %s). The job keys train_splits,"
            " min_train_trees and min_test_trees decide that; change one with --set KEY=VALUE",
            entries[0].name,
            entries[0].excluded["distributions"],
        )


def _shortfall(corpus: Corpus, trained_on: str, job: PaperJob) -> str:
    """How a treebank breaks the size rule. Empty if it does not."""
    rule = [
        (trained_on, "min_train_trees", job.min_train_trees),
        ("test", "min_test_trees", job.min_test_trees),
    ]
    return "; ".join(
        f"{counted(trees, 'tree')} in {split}, and {key} is {fewest:,}"
        for split, key, fewest in rule
        if (trees := corpus.splits[split].sentences) < fewest
    )


def _plan_parsing(entry: Entry, job: PaperJob, parser: Parser, cache: Cache) -> None:
    training, test = entry.training, entry.corpus.splits["test"]
    check_fit(entry.name, training, test)
    entry.parses = {
        algorithm.name: train_and_parse(
            cache, parser_for(algorithm, parser), algorithm, entry.name, training, test, job.seed
        )
        for algorithm in job.algorithms
    }
    entry.scores = cache.task(
        score,
        f"score {entry.name}",
        Cost(0.2),
        gold=test.columns("id", "head", "deprel", "sentence_length"),
        parses=entry.parses,
        groups=list(job.groups.values()),
        seed=job.seed,
    )
