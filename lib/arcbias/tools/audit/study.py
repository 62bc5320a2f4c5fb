"""The job `audit`, which `arcbias audit` runs."""

from typing import Any

import polars as pl

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError, counted
from arcbias.engine.rounds import Rounds
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.tools.audit.job import AuditJob
from arcbias.tools.audit.page import page
from arcbias.tools.audit.ranking import SUSPECTS
from arcbias.tools.audit.tasks import WORD, rank

_WORDS_PER_SECOND, _BYTES_PER_WORD = 10_000, 4000


def per_treebank(treebank: Treebank, job: AuditJob) -> Rounds[dict[str, Any]]:
    treebank.note(role="audited")
    whole = yield from treebank.joined()
    if whole.count < job.folds:
        raise ArcbiasError(f"has {counted(whole.count, 'sentence')}, too few for {job.folds} folds")
    folds = treebank.generator(whole, "folds").permutation(whole.count) % job.folds
    parses = {
        algorithm.name: [
            treebank.predict(
                treebank.fit(algorithm, whole.where(folds != fold), keep=False),
                whole.where(folds == fold),
            )
            for fold in range(job.folds)
        ]
        for algorithm in job.algorithms
    }
    cost = Cost(0.5 + whole.words / _WORDS_PER_SECOND, whole.words * _BYTES_PER_WORD)
    ranked = treebank.task(
        rank, cost=cost, splits=dict(treebank.splits), parses=parses, folds=folds
    )
    yield ranked
    return {name: ranked.scan(name) for name in STUDY.tables}


STUDY = Study(
    AuditJob,
    per_treebank,
    page=page,
    tables={
        "suspects": SUSPECTS,
        "agreement": {"algorithm": str, "heads": float, "arcs": float},
        "predictions": {**WORD, "algorithm": str, "pred_head": pl.Int32, "pred_deprel": str},
    },
    large_tables=["predictions"],
)
