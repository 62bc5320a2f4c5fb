"""The tables of `grid`."""

import json
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.statistics.parsers import NOISE_SCHEMA, score_differences
from arcbias.studies import MEASURES, Tables
from arcbias.studies.grid.job import GridJob

ACROSS_TREEBANKS = ("summary", "differences", "settings")
_NAMES = ("entry", "algorithm", "source", "setting")
SCORES: dict[str, Any] = {
    **dict.fromkeys(_NAMES, str),
    "seed": int,
    "split": str,
    "chosen": bool,
    "words": int,
    **dict.fromkeys((*MEASURES, "train_seconds", "words_per_second"), float),
}
PER_TREEBANK: dict[str, Any] = {
    "scores": SCORES,
    "_choosing": SCORES,
    "_noise": NOISE_SCHEMA,
    "predictions": {
        "split": str,
        "entry": str,
        "seed": int,
        **dict.fromkeys(("sentence", "id", "pred_head"), pl.Int32),
        "pred_deprel": str,
        "pred_displacement": pl.Int32,
    },
}


def across_treebanks(tables: Tables, job: GridJob) -> Tables:
    if (test := tables["scores"]).is_empty():
        raise ArcbiasError(
            "no treebank was tested, so there are no results. With --dry-run, arcbias says why each"
            " one is left out"
        )
    # Every treebank that is tested on has given the dev scores of its sources.
    choosing = tables["_choosing"].with_columns(treebank="source").unique(maintain_order=True)
    # A model's file has one score, which holds under every seed.
    seeds = pl.DataFrame({"each": job.seed_numbers})
    by_seed = (
        test.join(seeds, how="cross", maintain_order="left_right")
        .filter(pl.col("seed").is_null() | (pl.col("seed") == pl.col("each")))
        .select("treebank", "entry", seed="each", score=job.measure)
    )
    settings = [
        (sweep.name, setting, json.dumps(each.to_json() | {"name": sweep.name}))
        for sweep in job.algorithms
        for setting, each in sweep.settings.items()
    ]
    return {
        "scores": pl.concat([test, choosing]),
        "summary": _summary(test, choosing, job.measure),
        "differences": score_differences(by_seed, tables["_noise"]),
        "settings": pl.DataFrame(settings, ["algorithm", "setting", "keys"], orient="row"),
    }


def _summary(test: pl.DataFrame, choosing: pl.DataFrame, measure: str) -> pl.DataFrame:
    """A time is the median, since a worker's first task also waits for its libraries."""
    on_dev = choosing.group_by(_NAMES).agg(dev=pl.mean(measure))
    return (
        test.group_by("treebank", *_NAMES, maintain_order=True)
        .agg(
            pl.col("seed").count().cast(pl.Int64).alias("seeds"),
            *(
                each
                for name in ("las", "uas")
                for each in (pl.mean(name), pl.std(name).alias(f"{name}_sd"))
            ),
            pl.median("train_seconds", "words_per_second"),
        )
        .join(on_dev, _NAMES, "left", maintain_order="left")
    )
