"""The tasks that score all systems on one treebank. No table here holds the treebank's name."""

from collections.abc import Mapping
from itertools import permutations

import polars as pl

from arcbias.engine.parsing import fault_of
from arcbias.evaluation.alignment import ANNOTATION, align
from arcbias.evaluation.intervals import COUNTS, Moments
from arcbias.evaluation.metrics import METRICS, Counts, count_metrics
from arcbias.evaluation.profiles import FACTORS, profile_moments
from arcbias.evaluation.scores import Scores
from arcbias.evaluation.tallies import with_labels_of
from arcbias.runtime.tasks import Task

_SIDES = ("", "pred_")
_NUMBERS = ("sentence", "id", "head", "pred_head", "parse_sentence", "parse_id", "parse_head")
_TEXTS = [f"{side}{name}" for side in _SIDES for name in (*ANNOTATION, "multiword_token")]
BINS = [f"{side}{factor}_bin" for side in _SIDES for factor in FACTORS]
VERDICTS = [f"right_{metric.lower()}" for metric in METRICS]
WORDS = pl.Schema(
    {
        **dict.fromkeys(("system", "sent_id"), pl.String()),
        **dict.fromkeys(_NUMBERS, pl.Int32()),
        **dict.fromkeys(_TEXTS, pl.String()),
        **dict.fromkeys(VERDICTS, pl.Boolean()),
        **dict.fromkeys(BINS, pl.String()),
    }
)
CONFUSIONS = pl.Schema(
    {"system": str, "gold": str, "predicted": str, "words": int, "right_head": int}
)
DISAGREEMENTS = pl.Schema({"right": str, "wrong": str, "words": int})


def score_systems(
    gold: pl.DataFrame, parses: Mapping[str, Task | None], preset: str
) -> dict[str, pl.DataFrame]:
    """`parses` has each system's alignment, or None if it has no file."""
    aligned = {name: task.table() for name, task in parses.items() if task and not fault_of(task)}
    scores = {name: Scores(rows, preset) for name, rows in aligned.items()}
    words = {name: _words(aligned[name], each, preset) for name, each in scores.items()}

    itself = align(gold, gold)
    nothing, counts = _all_missed(count_metrics(itself, preset)), []
    for number, name in enumerate(parses):
        own = scores[name].counts if name in scores else {}
        counts += _by_sentence(aligned.get(name, itself), own, number)
        lacking = {metric: each for metric, each in nothing.items() if metric not in own}
        counts += _by_sentence(itself, lacking, number)
    tables = {
        "metrics": Moments.of(pl.concat(counts), ["metric"], len(parses)).to_table(),
        "words": _stacked(words, WORDS),
        "confusions": _stacked(
            {name: each.confusions for name, each in scores.items()}, CONFUSIONS
        ),
        "disagreements": _disagreements(words),
    }
    if scores:
        scored = [scores[name].scored if name in scores else None for name in parses]
        tables["profiles"] = profile_moments(scored, list(FACTORS)).to_table()
    return tables


def _words(aligned: pl.DataFrame, scores: Scores, preset: str) -> pl.DataFrame:
    bins = with_labels_of(aligned, preset).select(
        factor.bin(side).alias(f"{side}{name}_bin")
        for side in _SIDES
        for name, factor in FACTORS.items()
    )
    return scores.alignment.hstack(bins).hstack(aligned["multiword_token", "pred_multiword_token"])


def _all_missed(counts: Mapping[str, Counts]) -> dict[str, Counts]:
    """What a system gets for a file that is missing or broken, as in the CoNLL 2018 shared task."""
    return {name: Counts(each.gold, *[each.gold * 0] * 3) for name, each in counts.items()}


def _by_sentence(
    rows: pl.DataFrame, counts: Mapping[str, Counts], parser: int
) -> list[pl.DataFrame]:
    """One for each metric. A sentence in which the preset scores nothing does not count for it."""
    return [
        rows.select("sentence", **each._asdict())
        .cast(dict.fromkeys(COUNTS, pl.Int64))
        .group_by("sentence", maintain_order=True)
        .agg(pl.sum(*COUNTS))
        .filter(pl.col("gold") + pl.col("predicted") > 0 if name in ("UAS", "LAS") else True)
        .with_columns(metric=pl.lit(name), parser=parser)
        for name, each in counts.items()
    ]


def _stacked(tables: Mapping[str, pl.DataFrame], schema: pl.Schema) -> pl.DataFrame:
    named = (table.with_columns(system=pl.lit(name)) for name, table in tables.items())
    return pl.concat([pl.DataFrame(schema=schema), *named], how="diagonal_relaxed").cast(schema)


def _disagreements(words: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """The gold words whose arc one system has right and another has wrong."""
    right = {name: rows.drop_nulls("id")["right_las"] for name, rows in words.items()}
    rows = [
        (one, other, (right[one] & ~right[other]).sum()) for one, other in permutations(right, 2)
    ]
    return pl.DataFrame(rows, DISAGREEMENTS, orient="row")
