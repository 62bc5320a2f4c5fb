"""Which algorithm and features parse a treebank best?"""

import logging
import time
from collections.abc import Sequence
from functools import partial

import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias.engine.methods import from_the_thesis
from arcbias.engine.models import named_model
from arcbias.engine.parsing import MODEL, beside_gold
from arcbias.engine.rounds import Round, Rounds, Tables
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.tallies import title_of
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.choices import ACCURATE
from arcbias.runtime.manifest import table_file
from arcbias.tools.optimize import outcome, page
from arcbias.tools.optimize.data import check_splits, named_source
from arcbias.tools.optimize.edits import Edit, Step
from arcbias.tools.optimize.job import PHASES, OptimizeJob
from arcbias.tools.optimize.phases import AFTER_ACCURATE, STEPS
from arcbias.tools.optimize.search import Search
from arcbias.tools.optimize.survey import COLUMNS, Survey
from arcbias.tools.optimize.validation import Validation, resolved

START, EDIT = "default settings", "your edit"
"""The steps that are no choice of the search."""
LEARNER = "learner"
_TABLES = ("survey", "trials", "scores", "gain")

log = logging.getLogger(__name__)


def per_treebank(treebank: Treebank, job: OptimizeJob) -> Rounds[Tables]:
    check_splits(treebank)
    train = treebank.train()
    survey = Survey.of(train.select("id", "head", "deprel", "is_nonprojective", *COLUMNS).read())
    validation = Validation(treebank, train, resolved(job.validation, train), job.preset)
    treebank.note(role="optimised", manifest={"validation": validation.kind})

    default, deadline = _default_for(survey, job), time.monotonic() + job.most_seconds
    search: Search = Search(
        validation.judge,
        lambda made: (
            job.most_trials - made - _is_accurate_due(search, job)
            if time.monotonic() < deadline
            else 0
        ),
        survey,
        job.objective,
        is_relaxed=job.strategy == "relaxed",
    )
    start = default.changed(name=f"optimised-{treebank.name}", root_label=survey.root_labels[0])
    phases = yield from _search(search, start, treebank, job)
    parses = yield from _train_and_test(treebank, default, search.best.algorithm)
    kept = [each.algorithm for each in search.trials if each.kept]
    treebank.note(files=outcome.settings_files(kept))
    ends = {"default": search.trials[0], "optimised": search.best}
    return {
        "survey": outcome.survey_table(survey),
        "trials": outcome.trials_table(search.trials, phases),
        "scores": outcome.scores_table(ends, parses, job),
        "gain": outcome.gain_table(parses, job),
    }


def _search(
    search: Search, start: Algorithm, treebank: Treebank, job: OptimizeJob
) -> Rounds[list[str]]:
    """Gives each trial's phase, and records why each step was left out that was."""
    yield from search.impose(START, "", start)
    _say(search, START)
    phases: list[str] = []
    for phase in job.phases:
        yield from _take(search, STEPS[phase], treebank)
        if phase == PHASES[-1] and job.tries_accurate:
            accurate = Algorithm.of(ACCURATE).changed(name=start.name, tags=start.parser.tags)
            yield from search.offer(LEARNER, f"the algorithm {ACCURATE}", accurate)
            _say(search, LEARNER)
            yield from _take(search, AFTER_ACCURATE, treebank)
        if (edited := job.edits.get(phase)) and edited != search.best.algorithm:
            yield from search.impose(EDIT, str(Edit.between(search.best.algorithm, edited)), edited)
            _say(search, EDIT)
        phases += [phase] * (len(search.trials) - len(phases))
    return phases


def _take(search: Search, steps: Sequence[Step], treebank: Treebank) -> Rounds[None]:
    for step in steps:
        if reason := (yield from search.take(step)):
            treebank.note(left_out_of={step.title: reason})
        _say(search, step.title)


def _is_accurate_due(search: Search, job: OptimizeJob) -> bool:
    """Until it has been tried, the budget keeps a trial for it."""
    return job.tries_accurate and all(trial.step != LEARNER for trial in search.trials)


def _train_and_test(
    treebank: Treebank, default: Algorithm, best: Algorithm
) -> Rounds[dict[str, pl.DataFrame]]:
    """Keeps the best settings' model, and gives the test set as it and the default one parse it."""
    train, test = treebank.splits["train"], treebank.splits.get("test")
    model = treebank.fit(best, train)
    treebank.note(files={MODEL: partial(named_model, model, best.name)})
    if test is None:
        yield Round([model], "Training")
        return {}
    models = {"default": treebank.fit(default, train), "optimised": model}
    parses = {name: treebank.predict(each, test) for name, each in models.items()}
    yield Round(list(parses.values()), "Training")
    gold = test.select("id", "form", "head", "deprel").read()
    return {name: beside_gold(gold, task) for name, task in parses.items()}


def _default_for(survey: Survey, job: OptimizeJob) -> Algorithm:
    tags = [name for name in ("upos", "xpos") if name not in survey.idle_columns]
    if not tags:
        raise ArcbiasError("no tags: UPOS and XPOS are both empty. Tag the treebank first")
    return job.default.changed(tags=tags[0])


def _say(search: Search, step: str) -> None:
    if search.trials[-1].step == step:
        trials = counted(len(search.trials), "trial")
        score = search.best.scores[search.objective]
        log.info("%s %.2f after %s (%s)", title_of(search.objective), score, step, trials)


def _file_names(treebanks: Sequence[str]) -> list[str]:
    return [*map(table_file, _TABLES), MODEL, *outcome.settings_files([Algorithm.of("arc-eager")])]


STUDY = Study(
    OptimizeJob,
    per_treebank,
    # There is just one treebank.
    lambda tables, job: {name: tables[name].drop("treebank") for name in _TABLES},
    page.page,
    methods=from_the_thesis,
    file_names=_file_names,
    source=named_source,
)
