"""The job `audit`, which `arcbias audit` runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError, counted
from arcbias.engine.study import Rounds, Study
from arcbias.engine.treebank import Treebank
from arcbias.runtime.tasks import Task
from arcbias.tools.audit.job import AuditJob
from arcbias.tools.audit.page import page, summarise
from arcbias.tools.audit.ranking import SUSPECTS, suspects
from arcbias.tools.audit.votes import DIFFERS
from arcbias.treebank import ARC_SCHEMA

_WORDS_PER_SECOND, _BYTES_PER_WORD = 10_000, 4000
_WORD = {"split": str, "sentence": pl.Int32, "id": pl.Int32}


def rank(
    splits: Mapping[str, pl.DataFrame],
    parses: Mapping[str, Sequence[Task]],
    folds: NDArray[np.int64],
) -> dict[str, pl.DataFrame]:
    """`parses` has each algorithm's parse of every fold, and `folds` a number for each sentence."""
    words = pl.concat(each.select(*ARC_SCHEMA, split=pl.lit(name)) for name, each in splits.items())
    whole = {
        name: pl.concat(task.table() for task in tasks).sort("sentence", "id")
        for name, tasks in parses.items()
    }
    predictions = pl.concat(
        words.select(*_WORD, "head", "deprel", algorithm=pl.lit(name)).hstack(
            parse.select(pred_head="head", pred_deprel="deprel")
        )
        for name, parse in whole.items()
    )
    agreement = predictions.group_by("algorithm", maintain_order=True).agg(
        heads=100 * (pl.col("head") == pl.col("pred_head")).mean(), arcs=100 * (~DIFFERS).mean()
    )
    of_words = np.repeat(folds, words.filter(id=1)["sentence_length"])
    ranked = suspects(words, list(whole.values()), of_words)
    return {"suspects": ranked, "agreement": agreement, "predictions": predictions}


def per_treebank(treebank: Treebank, job: AuditJob) -> Rounds[dict[str, Any]]:
    treebank.record.role = "audited"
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
    summary=summarise,
    tables={
        "suspects": SUSPECTS,
        "agreement": {"algorithm": str, "heads": float, "arcs": float},
        "predictions": {**_WORD, "algorithm": str, "pred_head": pl.Int32, "pred_deprel": str},
    },
    large_tables=["predictions"],
)
