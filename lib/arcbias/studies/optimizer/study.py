"""The optimiser, as the runtime sees it."""

import logging
import math
import time
from pathlib import Path

import polars as pl

from arcbias.errors import ArcbiasError, counted
from arcbias.measures.tallies import title_of
from arcbias.parsing.registry import parser_named
from arcbias.runtime.manifest import table_file
from arcbias.runtime.runner import Runner
from arcbias.runtime.study import Plan, Results, Sequel
from arcbias.studies.corpus import needs_of, read_corpora
from arcbias.studies.corpus_tables import (
    corpus_files,
    corpus_provenance,
    corpus_results,
    skipped_table,
)
from arcbias.studies.models import MODEL, Models, beside_gold
from arcbias.studies.optimizer import outcome
from arcbias.studies.optimizer.data import check_corpus, named_source
from arcbias.studies.optimizer.edits import Edit
from arcbias.studies.optimizer.job import OptimizeJob
from arcbias.studies.optimizer.phases import STEPS
from arcbias.studies.optimizer.search import Search
from arcbias.studies.optimizer.survey import COLUMNS, Survey
from arcbias.studies.optimizer.validation import Validation, resolved
from arcbias.studies.trials import Sample, Trials
from arcbias.transitions.algorithm import Algorithm

START, EDIT = "default settings", "your edit"
"""The steps that are no choice of the search."""
_TABLES = ("survey", "trials", "scores", "gain")

log = logging.getLogger(__name__)


class OptimizeStudy:
    """Which algorithm and features parse a treebank best?"""

    def __init__(self, job: OptimizeJob, cache: Path) -> None:
        self.job = job
        self._parser = parser_named(job.parser)
        self._source = named_source(job, cache)
        self.needs = needs_of(self._source, self._parser)

    def file_names(self) -> list[str]:
        files = [MODEL, outcome.SETTINGS_FILE, *outcome.MALTPARSER_FILES.values()]
        return [*corpus_files(self._source.treebanks), *map(table_file, _TABLES), *files]

    def plan(self, runner: Runner) -> Plan:
        """Only the reading: each trial depends on those before it."""
        (self._corpus,) = read_corpora(self._source.treebanks, self.job, runner, for_parser=True)
        check_corpus(self._corpus)
        training = self._training = self._corpus.splits["train"]
        words = training.columns("id", "head", "deprel", "is_nonprojective", *COLUMNS).read()
        self._survey = Survey.of(words)
        self._default = _default_for(self._survey)
        self._validation = resolved(self.job.validation, training)
        outline = {"treebank": self._corpus.name, "trees": training.sentences, "role": "optimised"}
        provenance = {
            "parser": self.job.parser,
            "parser_version": self._parser.version,
            "validation": self._validation,
            **corpus_provenance([self._corpus], self.job, self._source),
        }
        sequel = Sequel.FIXED if math.isinf(self.job.most_seconds) else Sequel.TIMED
        tasks = [split.task for split in self._corpus.splits.values()]
        return Plan(tasks, pl.DataFrame([outline]), provenance, sequel)

    def results(self, runner: Runner) -> Results:
        search, phases, left_out = self._search(runner)
        best = search.best.algorithm
        model, parses = self._train_and_test(best, runner)
        ends = {"default": search.trials[0], "optimised": search.best}
        rows = [(self._corpus.name, step, "excluded", why) for step, why in left_out.items()]
        shared = corpus_results([self._corpus], skipped_table(rows))
        tables = {
            "survey": outcome.survey_table(self._survey),
            "trials": outcome.trials_table(search.trials, phases),
            "scores": outcome.scores_table(ends, parses, self.job),
            "gain": outcome.gain_table(parses, self.job),
        }
        files = {MODEL: model.read_bytes(), **outcome.settings_files(best)}
        return Results({**tables, **shared.tables}, shared.large_tables, files)

    def _search(self, runner: Runner) -> tuple[Search, list[str], dict[str, str]]:
        """Also gives each trial's phase, and why each step was left out that was."""
        job, deadline = self.job, time.monotonic() + self.job.most_seconds
        search = Search(
            Validation(self._training, self._validation, self._trials(runner), runner).judge,
            lambda made: job.most_trials - made if time.monotonic() < deadline else 0,
            self._survey,
            job.objective,
            is_relaxed=job.strategy == "relaxed",
        )
        name, label = f"optimised-{self._corpus.name}", self._survey.root_labels[0]
        search.impose(START, "", self._default.changed(name=name, root_label=label))
        _say(search, START)
        phases: list[str] = []
        left_out = {}
        for phase in job.phases:
            for step in STEPS[phase]:
                if reason := search.take(step):
                    left_out[step.title] = reason
                _say(search, step.title)
            if (edited := job.edits.get(phase)) and edited != search.best.algorithm:
                search.impose(EDIT, str(Edit.between(search.best.algorithm, edited)), edited)
                _say(search, EDIT)
            phases += [phase] * (len(search.trials) - len(phases))
        return search, phases, left_out

    def _train_and_test(
        self, best: Algorithm, runner: Runner
    ) -> tuple[Path, dict[str, pl.DataFrame]]:
        """The best settings' model, and the test set as it and the default one parse it."""
        test, trials = self._corpus.splits.get("test"), self._trials(runner)
        models, parses = {}, {}
        for name, algorithm in {"default": self._default, "optimised": best}.items():
            maker = Models(trials, algorithm, self._corpus.name)
            models[name] = maker.trained(Sample(self._training))
            if test:
                parses[name] = maker.parse(models[name], Sample(test))
        tasks = [models["optimised"], *parses.values()]
        runner.run("Training", tasks)
        if runner.failure(tasks):
            raise ArcbiasError("the final model could not be trained and tested")
        parsed = {name: beside_gold(Sample(test), task) for name, task in parses.items() if test}
        return models["optimised"].folder / MODEL, parsed

    def _trials(self, runner: Runner) -> Trials:
        return Trials(runner.cache, self._parser, self.job.preset, self.job.seed, as_model=True)


def _default_for(survey: Survey) -> Algorithm:
    tags = [name for name in ("upos", "xpos") if name not in survey.idle_columns]
    if not tags:
        raise ArcbiasError("no tags: UPOS and XPOS are both empty. Tag the treebank first")
    return Algorithm.named("arc-eager").changed(tags=tags[0])


def _say(search: Search, step: str) -> None:
    if search.trials[-1].step == step:
        trials = counted(len(search.trials), "trial")
        score = search.best.scores[search.objective]
        log.info("%s %.2f after %s (%s)", title_of(search.objective), score, step, trials)
