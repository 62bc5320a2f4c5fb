"""The task that ranks a treebank's suspects."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias.runtime.tasks import Task
from arcbias.tools.audit.ranking import suspects
from arcbias.tools.audit.votes import DIFFERS
from arcbias.treebank.arcs import ARC_SCHEMA

WORD = {"split": str, "sentence": pl.Int32, "id": pl.Int32}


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
        words.select(*WORD, "head", "deprel", algorithm=pl.lit(name)).hstack(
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
