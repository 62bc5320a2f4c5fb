"""Which parser is best on which treebank, by how much, and at what cost in time?"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.engine.stored_run import StoredRun
from arcbias.engine.study import Study
from arcbias.runtime.manifest import table_file
from arcbias.statistics import sentence_noise
from arcbias.studies import (
    LeftOut,
    Rounds,
    Sentences,
    Sweep,
    Task,
    Treebank,
    cite,
    on_the_parsers,
    predictions_of,
    seconds_of,
    was_trained_on,
)
from arcbias.studies.grid import tables
from arcbias.studies.grid.job import GridJob
from arcbias.studies.grid.page import page
from arcbias.studies.grid.training import TEST, Source, best_setting, measured, trials_of


class Tested(NamedTuple):
    """One model's parse of the test split. `names` are its columns in `scores`."""

    names: dict[str, Any]
    model: Task | None
    parse: Task


def per_treebank(treebank: Treebank, job: GridJob) -> Rounds[dict[str, Any]]:
    groups = [list(map(treebank.other, names)) for names in job.train_on]
    tested_on = [treebank.other(name).name for name in job.test_on]
    is_source = any(each.name == treebank.name for members in groups for each in members)
    if (tested_on and treebank.name not in tested_on) or (
        is_source and TEST not in treebank.splits
    ):
        if not is_source:
            raise LeftOut("it is not in test_on" + " or train_on" * bool(groups))
        treebank.note(role="trained on")
        return {}
    trained = [sweep for sweep in job.algorithms if sweep.first.is_trained]
    test = treebank.train_and_test()[1] if trained and not groups else treebank.test()
    treebank.note(
        role="trained and tested on" if is_source or (trained and not groups) else "tested on"
    )
    finished = [_as_it_is(treebank, each, test) for each in job.algorithms if each not in trained]

    sources: dict[str, list[Source]] = {}
    for members in (groups or [[treebank]]) if trained else ():
        name = "+".join(each.name for each in members)
        if _is_fair(treebank, test, name, members, job):
            sources[name] = yield from _under_each_seed(members, job)
    trials = {
        (name, sweep.name): trials_of(sweep, own, job)
        for name, own in sources.items()
        for sweep in trained
    }
    fixed = [sweep.first for sweep in trained if len(sweep.settings) == 1]
    yield [
        *(each.tally for own in trials.values() for each in own),
        *(source.fit(each) for own in sources.values() for source in own for each in fixed),
        *(each.parse for each in finished),
    ]

    choosing, tested = list[dict[str, Any]](), list[Tested]()
    for sweep in job.algorithms:
        tested += [each for each in finished if each.names["algorithm"] == sweep.name]
        for name, own in sources.items() if sweep in trained else ():
            rows = [each.scores() for each in trials[name, sweep.name]]
            setting = best_setting(sweep, rows, job.measure)
            entry = f"{sweep.name}, from {name}" if len(groups) > 1 else sweep.name
            names = {"entry": entry, "algorithm": sweep.name, "source": name}
            choosing += [row | names | {"chosen": row["setting"] == setting} for row in rows]
            for source in own:
                model = source.fit(sweep.settings[setting])
                labels = names | {"setting": setting, "seed": source.treebank.seed}
                tested.append(Tested(labels, model, treebank.predict(model, test)))
    if not tested:
        raise LeftOut("most of its test sentences are in the training data")
    tallies = [treebank.tally(each.parse, test, preset=job.preset) for each in tested]
    yield tallies
    return _tables(choosing, tested, tallies, test, job)


def _as_it_is(treebank: Treebank, sweep: Sweep, test: Sentences) -> Tested:
    names = {"entry": sweep.name, "algorithm": sweep.name, "setting": ""}
    return Tested(names, None, treebank.parse_of(sweep.first, test))


def _is_fair(
    treebank: Treebank, test: Sentences, name: str, members: Sequence[Treebank], job: GridJob
) -> bool:
    """Whether the models of a source have not seen this test split."""
    if len({each.name for each in members}) < len(members):
        raise ArcbiasError(f"train_on: {name} has a treebank twice")
    seen: list[Sentences] = []
    for member in members:
        try:
            seen += filter(None, (member.train(), member.dev()))
        except LeftOut as reason:
            raise ArcbiasError(f"train_on: {member.name}: {reason}") from None
    if is_seen := was_trained_on(test, *seen):
        cause = f"most of its test sentences are in the train or dev split of {name}"
        treebank.note(left_out_of={f"the models from {name}": cause})
    return not is_seen


def _under_each_seed(members: Sequence[Treebank], job: GridJob) -> Rounds[list[Source]]:
    sources = []
    for seed in job.seed_numbers:
        sources.append((yield from Source.of([each.under_seed(seed) for each in members])))
    return sources


def _tables(
    choosing: list[dict[str, Any]],
    tested: Sequence[Tested],
    tallies: Sequence[Task],
    test: Sentences,
    job: GridJob,
) -> dict[str, Any]:
    rows = [
        each.names
        | measured(tally)
        | {"split": TEST, "chosen": True, "train_seconds": each.model and seconds_of(each.model)}
        | {"words_per_second": (seconds := seconds_of(each.parse)) and test.words / seconds}
        for each, tally in zip(tested, tallies, strict=True)
    ]
    counts = [
        (each.names["entry"], tally.table()) for each, tally in zip(tested, tallies, strict=True)
    ]
    predictions = (
        predictions_of(each.parse).with_columns(
            entry=pl.lit(each.names["entry"]), seed=pl.lit(each.names.get("seed"), pl.Int64)
        )
        for each in tested
    )
    return {
        "scores": pl.DataFrame(rows, tables.SCORES),
        "_choosing": pl.DataFrame(choosing, tables.SCORES),
        "_noise": sentence_noise(counts, job.measure),
        "predictions": pl.concat(predictions).with_columns(split=pl.lit(TEST)),
    }


def _methods(run: StoredRun) -> Iterator[str]:
    job, scores = run.job, run.table("scores")
    yield from on_the_parsers(run, list(map(json.loads, run.table("settings")["keys"])))
    if job["train_on"]:
        sources = ", ".join(scores["source"].drop_nulls().unique(maintain_order=True))
        yield (
            f"The models were trained on {sources}. Each was tested on every test set, unless it"
            " had seen most of its sentences."
        )
    if len(swept := scores.filter(pl.col("setting") != "", pl.col("split") != TEST)):
        yield (
            f"Of {', '.join(swept['algorithm'].unique(maintain_order=True))} we tried several"
            f" settings. We took the one with the best mean {job['measure'].upper()} on the dev set"
            " of the training data, and tested no other."
        )
    if (scores["split"] == "held-out").any():
        yield (
            "Where there was no dev set, every fifth training sentence stood in for it, and the"
            " chosen setting was then trained on all sentences."
        )
    yield f"Scores follow the convention {job['preset']}."
    yield (
        "Two parsers were compared by a paired t-test, whose variance is the sum of that over the"
        f" test sentences and that over the seeds, with Holm's correction{cite('holm1979')} over"
        " all pairs on one test set."
    )


STUDY = Study(
    GridJob,
    per_treebank,
    tables.across_treebanks,
    page,
    methods=_methods,
    tables=tables.PER_TREEBANK,
    large_tables=["predictions"],
    file_names=lambda treebanks: map(table_file, tables.ACROSS_TREEBANKS),
)
