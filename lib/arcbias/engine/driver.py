"""Take every treebank through a study's rounds in step."""

import logging
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.user_code import blamed
from arcbias.engine.checksums import refuse_other_files
from arcbias.engine.corpus import Corpus
from arcbias.engine.corpus_tables import (
    corpus_files,
    corpus_tables,
    skipped_table,
)
from arcbias.engine.editions import source_of
from arcbias.engine.gathering import Contribution, Gathering, LargeTable, as_tables
from arcbias.engine.job import Job
from arcbias.engine.models import kept_models, listed_models, parser_provenance, unbuilt_trees
from arcbias.engine.overlap import Overlap
from arcbias.engine.rounds import LeftOut, Round, Rounds
from arcbias.engine.stored_run import EXCLUDED, FAILED
from arcbias.engine.study import Study
from arcbias.engine.treebank import Record, Treebank
from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.folder import Content
from arcbias.runtime.manifest import table_file
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Task
from arcbias.treebank.reader import NAMED_ARC_SCHEMA

log = logging.getLogger(__name__)


class Results(NamedTuple):
    """What a run folder is made of."""

    tables: Mapping[str, pl.DataFrame]
    large_tables: Mapping[str, LargeTable]
    files: Mapping[str, Content]


@dataclass
class _Progress:
    """How far one treebank has come under one seed."""

    treebank: Treebank
    rounds: Rounds[Any]
    waiting_for: Sequence[Task] = ()
    tables: Mapping[str, Any] | None = None


class Driver:
    """One run of a study. Making it checks what can be checked, and gets the treebanks."""

    def __init__(self, study: Study, job: Job, cache: Path, digest: str | None = None) -> None:
        """`digest` is that of a user's study's file, with the modules beside it."""
        self.study, self.job, self.cache, self._digest = study, job, cache, digest
        self.tasks: list[Task] = []
        """Those of the reading and of the first round, once `plan` has been called."""
        self.parsers = [each.parser for each in job.all_algorithms if each.is_trained]
        for parser in self.parsers:
            parser.check_can_learn()
        for algorithm in job.all_algorithms:
            algorithm.source.check()
        self._source = source_of(job, study, cache)
        self._corpora: list[Corpus] = []
        self._records: dict[str, Record] = {}
        self._progress: list[_Progress] = []
        self._title: str | None = "Running"

    @property
    def needs(self) -> Needs:
        """What a worker must have in order to read these treebanks and to run these parsers."""
        files = tuple(file for each in self._source.found.treebanks for file in each.files[:1])
        libraries = {name for parser in self.parsers for name in parser.libraries}
        checks = tuple(each.source.check for each in self.job.all_algorithms)
        return Needs(files, checks, tuple(sorted(libraries)))

    def file_names(self) -> list[str]:
        """The files that it is known to write to the run folder."""
        study, names = self.study, [each.name for each in self._source.found.treebanks]
        return [
            *corpus_files(names),
            *map(table_file, study.tables),
            *(table_file(table, name) for table in study.large_tables for name in names),
            *(study.file_names(names) if study.file_names else ()),
        ]

    def plan(self, runner: Runner) -> None:
        """Read the treebanks, and ask each for its first tasks."""
        self._corpora, overlap = self._source.read(runner), Overlap()

        others: dict[str, Treebank] = {}

        def opened(corpus: Corpus, seed: int, record: Record) -> Treebank:
            self.tasks += [split.file.task for split in corpus.splits.values()]
            own = corpus.name, corpus.treebank.language, corpus.splits, seed, record
            earlier = opened(corpus.old, seed, Record()) if corpus.old else None
            return Treebank(*own, self.job, runner.cache, overlap, self._corpora, others, earlier)

        for corpus in self._corpora:
            record = self._records[corpus.name] = Record(failure=corpus.failure)
            for seed in self.job.all_seeds or [self.job.seed]:
                others[corpus.name] = treebank = opened(corpus, seed, record)
                self._progress.append(_Progress(treebank, self._rounds(treebank)))
        self.tasks += self._advance(runner)
        if self.job.checksums:
            refuse_other_files(self.job, self.provenance)
        self._warn_if_idle()

    def run_first_round(self, runner: Runner) -> None:
        runner.run(self._title, self.tasks)

    def finish(self, runner: Runner) -> Results:
        """Do the later rounds, and gather the results."""
        for number in count(2):
            self._title = f"Round {number}"
            if not (tasks := self._advance(runner)):
                break
            runner.run(self._title, tasks)
        if not self._taking_part and self.study.needs_a_treebank:
            causes = (_with_name(reason, name) for name, *_, reason in self._skipped())
            raise ArcbiasError(
                "every treebank failed or was left out, so there are no results"
                f" ({next(causes, 'there is none')})"
            )
        contributions = [
            Contribution(each.treebank.name, each.treebank.seed, each.tables or {})
            for each in self._progress
            if each.treebank.record.takes_part
        ]
        gathering = Gathering(self.study, contributions, bool(self.job.all_seeds))
        tables, shared = gathering.small_tables(), corpus_tables(self._corpora)
        if self.study.across_treebanks:
            given = {"treebanks": shared["treebanks"]}
            more = self.study.across_treebanks(tables | given, self.job)
            tables |= as_tables(more, "across_treebanks", given)
        tables = {name: table.lazy().collect() for name, table in tables.items() if name[0] != "_"}
        tables |= {**shared, "skipped": skipped_table(list(self._skipped()))}

        arcs = {corpus.name: corpus.arcs() for corpus in self._corpora if corpus.splits}
        large = {name: gathering.large_table(name) for name in self.study.large_tables}
        files = {
            name: each for own in self._taking_part.values() for name, each in own.files.items()
        }
        if getattr(self.job, "keep_models", False):
            files |= kept_models(self._taking_part)
        return Results(tables, {"arcs": LargeTable(NAMED_ARC_SCHEMA, arcs), **large}, files)

    @property
    def provenance(self) -> dict[str, Any]:
        """What every result should carry, such as the inputs' hashes and the parser's version."""
        records = self._records.items()
        return {
            **parser_provenance(self.job),
            **({"study_digest": self._digest} if self._digest else {}),
            **{key: value for _, each in records for key, value in each.provenance.items()},
            "trained_on": {name: each.trained_on for name, each in records},
            "parses": {name: each.parses for name, each in records if each.parses},
            "models": listed_models(self._taking_part),
            **self._source.provenance(self._corpora),
        }

    @property
    def unbuilt_trees(self) -> dict[str, dict[str, int]]:
        return unbuilt_trees(self._taking_part)

    @property
    def absent(self) -> list[str]:
        """The treebanks that have failed or were left out so far."""
        return sorted(self._records.keys() - self._taking_part.keys())

    @property
    def outline(self) -> pl.DataFrame:
        """What is to become of each treebank."""
        rows = []
        for corpus in self._corpora:
            record = self._records[corpus.name]
            trees = {name: split.count for name, split in corpus.splits.items()}
            role = f"left out: {record.left_out}" if record.left_out else record.role
            sizes = trees.get(record.trained_on or ""), trees.get("test")
            rows.append(
                (corpus.name, record.trained_on, *sizes, FAILED if record.failure else role)
            )
        columns = {"treebank": str, "trained on": str, "train trees": int, "test trees": int}
        return pl.DataFrame(rows, {**columns, "role": str}, orient="row")

    @property
    def _taking_part(self) -> dict[str, Record]:
        return {name: record for name, record in self._records.items() if record.takes_part}

    def _rounds(self, treebank: Treebank) -> Rounds[Any]:
        """A study that needs no tasks may return its tables at once."""
        started = self.study.per_treebank(treebank, self.job)
        return (yield from started) if isinstance(started, Generator) else started

    def _advance(self, runner: Runner) -> list[Task]:
        """Take every treebank on from its finished tasks, and give its next ones."""
        for each in self._progress:
            record = each.treebank.record
            record.failure = record.failure or runner.failure(each.waiting_for)
            each.waiting_for = ()
            try:
                while record.takes_part and not each.waiting_for and each.tables is None:
                    each.waiting_for = self._tasks_in(next(each.rounds))
            except StopIteration as end:
                each.tables = as_tables(end.value, "per_treebank")
            except LeftOut as reason:
                record.left_out = str(reason) or "by the study"
            except ArcbiasError as error:
                record.failure = blamed(error) or str(error)
                log.error("%s", _with_name(record.failure, each.treebank.name))
        going = (each for each in self._progress if each.treebank.record.takes_part)
        return [task for each in going for task in each.waiting_for]

    def _tasks_in(self, yielded: Any) -> list[Task]:
        if isinstance(yielded, Round):
            yielded, self._title = yielded
        if isinstance(yielded, Mapping):
            yielded = yielded.values()
        tasks = list(yielded) if hasattr(yielded, "__iter__") else [yielded]
        for task in tasks:
            if not isinstance(task, Task):
                raise ArcbiasError(
                    "per_treebank should yield a task or one flat list of tasks, and what it"
                    f" yielded holds something of the type {type(task).__name__}"
                )
        return tasks

    def _skipped(self) -> Iterator[tuple[str, str, str, str]]:
        for name, record in self._records.items():
            if reason := record.failure or record.left_out:
                status = FAILED if record.failure else EXCLUDED
                yield from ((name, part, status, reason) for part in self.job.analysis_names)
            else:
                yield from ((name, part, EXCLUDED, why) for part, why in record.excluded.items())
                yield from ((name, part, FAILED, why) for part, why in record.faults.items())

    def _warn_if_idle(self) -> None:
        """Say so before the work starts if an analysis will have no treebank."""
        for analysis in self.job.parts_that_need_treebanks:
            reasons = {
                name: record.left_out or record.excluded.get(analysis)
                for name, record in self._records.items()
                if not record.failure
            }
            if reasons and all(reasons.values()):
                name, reason = next(iter(reasons.items()))
                log.warning("%s", self.job.idle_warning(f"{name}: {reason}"))


def _with_name(message: str, treebank: str) -> str:
    return message if treebank in message else f"{treebank}: {message}"
