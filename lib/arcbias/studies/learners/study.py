"""Does a system's bias matter under a perceptron, a beam, predicted tags or a network?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from arcbias._core.costs import Cost
from arcbias.bias.reading import Reading
from arcbias.engine.distributions import Walks, as_read, labelled
from arcbias.engine.methods import cite, on_the_parsers
from arcbias.engine.rounds import LeftOut, Rounds
from arcbias.engine.sentences import Sentences
from arcbias.engine.stored_run import StoredRun
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.scores import delta_uas
from arcbias.parsers.parser import BUILTIN
from arcbias.runtime.manifest import table_file
from arcbias.runtime.tasks import Task
from arcbias.studies.learners import tables, tasks
from arcbias.studies.learners.job import Entry, LearnersJob
from arcbias.studies.learners.page import page
from arcbias.studies.learners.sample import larger_relative
from arcbias.studies.paper import schemas
from arcbias.studies.paper.methods import (
    FOLLOWS_THE_PAPER,
    RAW_PARSES,
    on_the_size_rule,
    on_the_slopes,
    on_the_unseen,
)
from arcbias.studies.paper.original import CHOSE_THE_READING, original_split
from arcbias.studies.paper.parses import Parses
from arcbias.studies.replication.verdicts import READINGS
from arcbias.treebank.bins import LONGEST_BINNED, UNBINNED

_NAMES = dict.fromkeys(("learner", "system", "algorithm", "group"), str)
_SCORES = dict.fromkeys(("uas", "las", "delta_uas"), float)
_OF_ERRORS = dict.fromkeys(("sentences", "errors", "gone", "following", "new"), int)
_TABLES: dict[str, Any] = {
    "scores": {
        **_NAMES,
        "tagging": str,
        "trained_on": str,
        "train_trees": int,
        **_SCORES,
        "delta_uas_se": float,
    },
    "seed_scores": {"seed": int, **_NAMES, **_SCORES},
    "emd": {"reading": str, "bin": str, "system": str, "emd": float, "emd_se": float},
    "distributions": {
        "source": str,
        "displacement": pl.Int32,
        "probability": float,
        "repaired": float,
    },
    "first_errors": {**_NAMES, **_OF_ERRORS},
    "wrong_arcs": {**_NAMES, "displacement": pl.Int32, "wrong": int},
    "predictions": schemas.PER_TREEBANK["predictions"],
}


def per_treebank(treebank: Treebank, job: LearnersJob) -> Rounds[dict[str, Any]]:
    if original_split(treebank.name):
        raise LeftOut(CHOSE_THE_READING)
    train, test = treebank.train_and_test()
    if shortfall := job.shortfall(train, test):
        raise LeftOut(shortfall)
    if train.file.delexicalised or test.file.delexicalised:
        raise LeftOut("its word forms are withheld, and a tagger or a network needs them")
    if larger := larger_relative(treebank, job, job.sample):
        raise LeftOut(f"{larger} stands for its {job.sample}")
    entries = _entries_for(treebank, job)
    groups: dict[tuple[str, str], list[str]] = {}
    for entry in entries:
        groups.setdefault((entry.learner, entry.algorithm.group), []).append(entry.algorithm.name)

    # Some treebanks have no dev split to spare, so none chooses its epoch by one.
    algorithms = [entry.algorithm for entry in entries]
    parses = Parses.of(treebank, test, algorithms, [*groups.values()], job.seeds, uses_dev=False)
    compared = Walks(treebank, "limit").compared(test, job.algorithms)
    wrong = treebank.task(
        tasks.count_wrong_arcs,
        cost=Cost(0.2 * job.seeds),
        gold=test.select("id", "head", "sentence_length"),
        parses=parses.by_algorithm,
    )
    following = _following_errors(treebank, test, parses)
    yield [parses.scored, compared, wrong, *following.values()]

    emd = pl.concat(
        labelled(as_read(compared, "emd", each), reading=each.name) for each in READINGS
    )
    return {
        "scores": _named(parses.table("scores"), entries).with_columns(
            trained_on=pl.lit(train.split),
            train_trees=train.count,
            delta_uas=delta_uas("learner", "group"),
        ),
        "seed_scores": _named(parses.table("seed_scores"), entries).with_columns(
            delta_uas=delta_uas("seed", "learner", "group")
        ),
        "emd": emd.rename({"algorithm": "system"}),
        "distributions": as_read(compared, "distributions", Reading()).filter(bin=UNBINNED),
        "wrong_arcs": _named(wrong.table(), entries),
        "first_errors": _named(_stacked(following), entries),
        "predictions": parses.predictions(),
    }


def _following_errors(treebank: Treebank, test: Sentences, parses: Parses) -> dict[str, Task]:
    """Under the first seed, for each greedy parser whose system has a cost and that reads tags."""
    short = test.where(test.lengths <= LONGEST_BINNED)
    return {
        each.name: treebank.task(
            tasks.count_following_errors,
            label=f"trace {each.name} on {treebank.name}",
            cost=parses.by_algorithm[each.name][0].cost,
            words=short.select("id", "form", "upos", *each.parser.columns, "head", "deprel"),
            model=parses.by_algorithm[each.name][0].arguments["model"],
        )
        for each in parses.algorithms
        for keys in [each.to_keys()]
        if each.variant and each.variant.system.cost and short.count
        if keys["parser"] == BUILTIN and keys.get("beam", 1) == 1 and keys["tagging"] == "gold"
    }


def _stacked(counts: Mapping[str, Task]) -> pl.DataFrame:
    rows = [{"algorithm": name, **task.table().row(0, named=True)} for name, task in counts.items()]
    return pl.DataFrame(rows, {"algorithm": str, **_OF_ERRORS})


def _entries_for(treebank: Treebank, job: LearnersJob) -> list[Entry]:
    treebank.note(role="under every learner")
    linear = [each for each in job.entries if each.algorithm.to_keys()["learner"] != "neural"]
    larger = larger_relative(treebank, job, job.neural_sample)
    if not larger or len(linear) == len(job.entries):
        return job.entries
    reason = f"{larger} stands for its {job.neural_sample}"
    if not linear:
        raise LeftOut(reason)
    treebank.note(role="under all learners but the neural one")
    treebank.note(left_out_of={"the neural learner": reason})
    return linear


def _named(table: pl.DataFrame, entries: Sequence[Entry]) -> pl.DataFrame:
    """With the `learner`, `system`, `group` and `tagging` of each `algorithm`."""
    rows = [
        (each.name, learner, system, each.group, each.parser.tagging)
        for learner, system, each in entries
    ]
    names = pl.DataFrame(rows, ["algorithm", "learner", "system", "group", "tagging"], orient="row")
    return table.drop("group", strict=False).join(names, "algorithm", maintain_order="left")


def _methods(run: StoredRun) -> Iterator[str]:
    job, pairs = run.job, {*run.table("scores")["learner", "system"].rows()}
    # A group can sit out a learner.
    trained = [
        {**algorithm, **learner, "name": algorithm["name"]}
        for learner in job["learners"]
        for algorithm in job["algorithms"]
        if (learner["name"], algorithm["name"]) in pairs
    ]
    yield from (FOLLOWS_THE_PAPER, on_the_unseen(run), on_the_size_rule(run))
    if job["sample"] != "all":
        yield f"Of each {job['sample']} we took the treebank with the most training words."
    yield from on_the_parsers(run, trained)
    if any(each.get("learner") == "neural" for each in trained) and job["neural_sample"] != "all":
        yield f"The neural learner ran only on the largest treebank of each {job['neural_sample']}."
    yield from (RAW_PARSES, *on_the_slopes(run, "all learners and groups"))
    if "first_errors" in run.tables and len(run.table("first_errors")):
        yield (
            "To count the errors that follow from a first one, we parsed each sentence again with"
            f" its first costly move corrected{cite('le2017')}."
        )


STUDY = Study(
    LearnersJob,
    per_treebank,
    tables.across_treebanks,
    page,
    methods=_methods,
    tables=_TABLES,
    large_tables=["predictions"],
    file_names=lambda treebanks: map(table_file, tables.ACROSS_TREEBANKS),
    has_one_round=True,
)
