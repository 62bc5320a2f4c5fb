"""The paper's study, as the runtime sees it."""

from pathlib import Path

import polars as pl

from arcbias.parsing.registry import parser_named
from arcbias.runtime.manifest import table_file
from arcbias.runtime.runner import Runner
from arcbias.runtime.study import FAILED, LEFT_OUT, LargeTable, Plan, Results
from arcbias.studies.corpus import needs_of, read_corpora, source_of
from arcbias.studies.corpus_tables import corpus_files, corpus_provenance, corpus_results
from arcbias.studies.paper import schemas
from arcbias.studies.paper.job import NO_PARSER, PaperJob
from arcbias.studies.paper.plan import Entry, plan_entries, warn_if_idle
from arcbias.studies.paper.tables import TABLES, predictions, skipped, study_tables


class PaperStudy:
    """Does an algorithm parse a treebank better when its inherent distribution fits it?"""

    def __init__(self, job: PaperJob, cache: Path) -> None:
        self.job = job
        self._parser = None if self.job.parser == NO_PARSER else parser_named(self.job.parser)
        self._source = source_of(self.job, cache)
        self._treebanks = self._source.treebanks
        self.needs = needs_of(self._source, self._parser)
        self._entries: list[Entry] = []

    def file_names(self) -> list[str]:
        pieces = [table_file("predictions", treebank.name) for treebank in self._treebanks]
        return [*corpus_files(self._treebanks), *map(table_file, (*TABLES, "predictions")), *pieces]

    def plan(self, runner: Runner) -> Plan:
        corpora = read_corpora(self._treebanks, self.job, runner, for_parser=bool(self._parser))
        self._entries = plan_entries(corpora, self.job, self._parser, runner.cache)
        warn_if_idle(self._entries)
        tasks = [task for entry in self._entries for task in entry.tasks]
        outline = pl.DataFrame(map(self._outline, self._entries), infer_schema_length=None)
        provenance = {
            "parser": self.job.parser,
            "parser_version": self._parser.version if self._parser else None,
            "reading": self.job.reading.name,
            **corpus_provenance(corpora, self.job, self._source),
        }
        return Plan(tasks, outline, provenance)

    def results(self, runner: Runner) -> Results:
        for entry in self._entries:
            entry.failure = entry.failure or runner.failure(entry.tasks)
        corpora = [entry.corpus for entry in self._entries]
        shared = corpus_results(corpora, skipped(self._entries, self.job))
        parsed = {
            entry.name: predictions(entry)
            for entry in self._entries
            if entry.parses and not entry.failure
        }
        return Results(
            {**study_tables(self._entries, self.job), **shared.tables},
            {**shared.large_tables, "predictions": LargeTable(schemas.PREDICTIONS, parsed)},
        )

    def _outline(self, entry: Entry) -> dict[str, object]:
        trees = {name: split.sentences for name, split in entry.corpus.splits.items()}
        if entry.failure:
            role = FAILED
        elif entry.scores and entry.excluded:
            role = "parsed; too small for the correlations"
        elif entry.scores:
            role = "parsed; in the correlations" if entry.distributions else "parsed"
        elif entry.excluded:
            role = f"{LEFT_OUT}: {next(iter(entry.excluded.values()))}"
        else:
            role = "distributions"
        return {
            "treebank": entry.name,
            "trained on": entry.trained_on,
            "train trees": trees.get(entry.trained_on or ""),
            "test trees": trees.get("test"),
            "role": role,
        }
