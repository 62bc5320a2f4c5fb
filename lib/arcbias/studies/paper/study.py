"""Does an algorithm parse a treebank better when its inherent distribution fits it?"""

from typing import Any

import polars as pl

from arcbias._core.costs import Cost
from arcbias._core.errors import counted
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.outside import OutsideParses
from arcbias.runtime.manifest import table_file
from arcbias.runtime.tasks import Task
from arcbias.studies.distributions import Walks
from arcbias.studies.paper import schemas, tables, tasks
from arcbias.studies.paper.job import PaperJob
from arcbias.studies.paper.page.sections import page
from arcbias.studies.paper.page.summary import summarise
from arcbias.studies.paper.statistics import STATISTICS
from arcbias.studies.sentences import Sentences
from arcbias.studies.study import LeftOut, Rounds, Study
from arcbias.studies.treebank import Treebank


def per_treebank(treebank: Treebank, job: PaperJob) -> Rounds[dict[str, Any]]:
    record, walks = treebank.record, Walks(treebank, job.estimator, job.repetitions)
    record.provenance["reading"] = job.reading.name
    if not job.trains_parsers:
        record.role = "distributions"
        yield (alone := walks.compared(treebank.test(), job.algorithms))
        return tables.distribution_tables(alone, job)

    is_all_outside = len(job.outside) == len(job.algorithms)
    train, test = (None, treebank.test()) if is_all_outside else treebank.train_and_test()
    record.role, compared = "parsed", None
    if "distributions" in job.analyses:
        record.role, compared = "parsed; in the correlations", walks.compared(test, job.algorithms)
        if shortfall := _shortfall(train, test, job):
            if "displacement" not in job.analyses:
                raise LeftOut(shortfall)
            record.role = "parsed; too small for the correlations"
            record.excluded["distributions"] = shortfall
    parses = {each.name: _parse(treebank, each, train, test) for each in job.algorithms}
    gold = test.select("id", "head", "deprel", "sentence_length")
    scored = treebank.task(
        tasks.score,
        label=f"score {treebank.name}",
        cost=Cost(0.2),
        gold=gold,
        parses=parses,
        groups=list(job.groups.values()),
        seed=[treebank.seed, gold.digests],
    )
    yield [scored, compared] if compared else [scored]

    own = {
        **tables.score_tables(scored, train, job),
        "predictions": tables.predictions(parses, job),
    }
    if compared is None:
        return own
    sizes = {
        "train_trees": train.count if train else None,
        "test_trees": test.count,
        "train_words": train.words if train else None,
    }
    own["_sizes"] = pl.DataFrame({"language": treebank.language, **sizes})
    return {**own, **tables.distribution_tables(compared, job)}


def _parse(
    treebank: Treebank, algorithm: Algorithm, train: Sentences | None, test: Sentences
) -> Task:
    if isinstance(algorithm.parser, OutsideParses):
        task = treebank.align(algorithm.parser.file_of(treebank.name), test)
        treebank.record.parses[algorithm.name] = task.arguments["file"].sha256
        return task
    # As in the paper, a parse keeps all its roots.
    model = treebank.fit(algorithm, train or treebank.train(), dev=treebank.dev())
    return treebank.predict(model, test, single_root=False)


def _shortfall(train: Sentences | None, test: Sentences, job: PaperJob) -> str:
    """How a treebank breaks the size rule. Empty if it does not."""
    rule = [
        (train, "min_train_trees", job.min_train_trees),
        (test, "min_test_trees", job.min_test_trees),
    ]
    return "; ".join(
        f"{counted(each.count, 'tree')} in {each.split}, and {key} is {fewest:,}"
        for each, key, fewest in rule
        if each and each.count < fewest
    )


STUDY = Study(
    PaperJob,
    per_treebank,
    tables.across_treebanks,
    page,
    summary=summarise,
    tables=schemas.PER_TREEBANK,
    large_tables=["predictions"],
    file_names=lambda treebanks: map(table_file, (*STATISTICS, "displacement_tests")),
    needs_a_treebank=False,
    has_one_round=True,
    has_views=True,
)
