"""An experiment, as the runtime sees it: every treebank goes through its rounds in step."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from arcbias.errors import ArcbiasError, counted
from arcbias.measures.intervals import findings
from arcbias.parsing.registry import parser_named
from arcbias.runtime.manifest import escaped, table_file
from arcbias.runtime.runner import Runner
from arcbias.runtime.study import FAILED, LEFT_OUT, Plan, Results, Sequel
from arcbias.runtime.tasks import Cache, Task
from arcbias.studies.corpus import Corpus, Split, check_fit, needs_of, read_corpora, source_of
from arcbias.studies.corpus_tables import (
    corpus_files,
    corpus_provenance,
    corpus_results,
    skipped_table,
)
from arcbias.studies.experiments.job import ExperimentJob
from arcbias.studies.experiments.subject import Columns, Outcome, Rounds, Subject, TooSmallError
from arcbias.studies.models import MODEL
from arcbias.studies.overlap import overlapping
from arcbias.studies.trials import Trials

_EFFECTS: Columns = {"measure": str, "effect": str, "value": float}
_EXCLUDED = "excluded"

log = logging.getLogger(__name__)


class Experiment(NamedTuple):
    keys: type[ExperimentJob]
    conduct: Callable[[Subject, Any], Rounds[Outcome]]
    """Takes a job with those keys."""
    tables: Mapping[str, Columns]
    """Each also gets the columns `treebank` and `seed`."""
    sequel: Sequel = Sequel.NONE
    needs_test: bool = True
    leaves_models: bool = False


def model_file(treebank: str) -> str:
    return f"models/{escaped(treebank)}.model"


@dataclass
class _Course:
    """How far one seed of one treebank has come."""

    treebank: str
    seed: int
    rounds: Rounds[Outcome]
    tasks: Sequence[Task] = ()
    outcome: Outcome | None = None


class ExperimentStudy:
    def __init__(self, experiment: Experiment, job: ExperimentJob, cache: Path) -> None:
        self.job, self._experiment = job, experiment
        self._parser = parser_named(job.parser)
        self._source = source_of(job, cache)
        self.needs = needs_of(self._source, self._parser)
        self._corpora: list[Corpus] = []
        self._courses: list[_Course] = []
        self._skipped: dict[str, tuple[str, str]] = {}

    def file_names(self) -> list[str]:
        treebanks = self._source.treebanks
        tables = map(table_file, (*self._experiment.tables, "effects", "findings"))
        models = [model_file(each.name) for each in treebanks if self._experiment.leaves_models]
        return [*corpus_files(treebanks), *tables, *models]

    def plan(self, runner: Runner) -> Plan:
        self._corpora = read_corpora(self._source.treebanks, self.job, runner, for_parser=True)
        usable = {each.name: splits for each in self._corpora if (splits := self._splits_of(each))}
        self._skipped |= {name: (_EXCLUDED, why) for name, why in overlapping(usable).items()}
        for name, splits in usable.items():
            self._enrol(name, splits[0], splits[-1], runner.cache)
        tasks = self._advance(runner)
        if not tasks and self._skipped:
            name, (_, reason) = next(iter(self._skipped.items()))
            log.warning("no treebank takes part (%s: %s)", name, reason)
        provenance = {
            "parser": self.job.parser,
            "parser_version": self._parser.version,
            "trained_on": {corpus.name: self._trained_on(corpus) for corpus in self._corpora},
            **corpus_provenance(self._corpora, self.job, self._source),
        }
        outline = pl.DataFrame(map(self._outline, self._corpora), infer_schema_length=None)
        reading = [split.task for corpus in self._corpora for split in corpus.splits.values()]
        return Plan([*reading, *tasks], outline, provenance, self._experiment.sequel)

    def results(self, runner: Runner) -> Results:
        for number in count(2):
            if not (tasks := self._advance(runner)):
                break
            runner.run(f"Round {number}", tasks)
        done = [
            (course, course.outcome)
            for course in self._courses
            if course.outcome and course.treebank not in self._skipped
        ]
        tables = {
            name: _stacked(columns, [(course, outcome.tables[name]) for course, outcome in done])
            for name, columns in self._experiment.tables.items()
        }
        effects = _stacked(_EFFECTS, [(course, _effects(outcome)) for course, outcome in done])
        models = {
            model_file(course.treebank): outcome.model.folder / MODEL
            for course, outcome in done
            if outcome.model and course.seed == self.job.seed
        }
        skipped = [(name, self.job.study, *why) for name, why in sorted(self._skipped.items())]
        shared = corpus_results(self._corpora, skipped_table(skipped))
        tables |= {"effects": effects, "findings": findings(effects)}
        return Results({**tables, **shared.tables}, shared.large_tables, models)

    def _trained_on(self, corpus: Corpus) -> str | None:
        return next((name for name in self.job.train_splits if name in corpus.splits), None)

    def _splits_of(self, corpus: Corpus) -> list[Split]:
        """The one to train on, and the one to score on if that is another. Empty if left out."""
        job, trained_on = self.job, self._trained_on(corpus)
        scored_on = "test" if self._experiment.needs_test else trained_on
        if corpus.failure:
            self._skipped[corpus.name] = FAILED, corpus.failure
        elif trained_on is None:
            self._skipped[corpus.name] = _EXCLUDED, f"no {' or '.join(job.train_splits)} split"
        elif scored_on not in corpus.splits:
            self._skipped[corpus.name] = _EXCLUDED, "no test split"
        else:
            return [corpus.splits[name] for name in dict.fromkeys((trained_on, scored_on))]
        return []

    def _enrol(self, name: str, training: Split, test: Split, cache: Cache) -> None:
        for seed in range(self.job.seed, self.job.seed + self.job.seeds):
            trials = Trials(cache, self._parser, self.job.preset, seed)
            rounds = self._conduct(Subject(name, training, test, trials))
            self._courses.append(_Course(name, seed, rounds))

    def _conduct(self, subject: Subject) -> Rounds[Outcome]:
        if subject.training.words < self.job.min_train_words:
            raise TooSmallError(
                f"{counted(subject.training.words, 'training word')}, and it needs"
                f" {self.job.min_train_words:,} (min_train_words)"
            )
        check_fit(subject.name, subject.training, subject.test)
        return (yield from self._experiment.conduct(subject, self.job))

    def _advance(self, runner: Runner) -> list[Task]:
        """Take every treebank on from its finished tasks, and give its next ones."""
        for course in self._courses:
            if failure := runner.failure(course.tasks):
                self._skipped.setdefault(course.treebank, (FAILED, failure))
            course.tasks = ()
            try:
                while not (course.tasks or course.outcome or course.treebank in self._skipped):
                    course.tasks = next(course.rounds)
            except StopIteration as end:
                course.outcome = end.value
            except TooSmallError as error:
                self._skipped[course.treebank] = _EXCLUDED, str(error)
            except ArcbiasError as error:
                log.error("%s", error)
                self._skipped[course.treebank] = FAILED, str(error)
        going = (course for course in self._courses if course.treebank not in self._skipped)
        return [task for course in going for task in course.tasks]

    def _outline(self, corpus: Corpus) -> dict[str, object]:
        trained_on = self._trained_on(corpus)
        status, reason = self._skipped.get(corpus.name, ("in the study", ""))
        return {
            "treebank": corpus.name,
            "trained on": trained_on,
            "train words": corpus.splits[trained_on].words if trained_on else None,
            "role": f"{LEFT_OUT}: {reason}" if status == _EXCLUDED else status,
        }


def _effects(outcome: Outcome) -> pl.DataFrame:
    return pl.DataFrame(list(outcome.effects), dict(_EFFECTS), orient="row").fill_nan(None)


def _stacked(columns: Columns, parts: Sequence[tuple[_Course, pl.DataFrame]]) -> pl.DataFrame:
    """With no parts, it has its columns all the same."""
    schema = pl.Schema({"treebank": str, "seed": int, **columns})
    labelled = (
        part.with_columns(treebank=pl.lit(course.treebank), seed=course.seed)
        .select(schema.names())
        .cast(schema)
        for course, part in parts
    )
    return pl.concat([pl.DataFrame(schema=schema), *labelled], rechunk=True)
