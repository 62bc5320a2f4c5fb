"""How sure is the change in a treebank's score from one run to the other?"""

from collections.abc import Mapping

import polars as pl

from arcbias.engine.stored_run import StoredRun
from arcbias.evaluation.intervals import Moments, in_percent, in_rows
from arcbias.evaluation.tallies import tally, under_preset

_RIGHT = {"uas": "heads", "las": "arcs"}
_SCHEMA = {
    **dict.fromkeys(("treebank", "algorithm"), pl.String),
    **{f"{measure}_{end}": pl.Float64 for measure in _RIGHT for end in ("low", "high")},
}


def change_intervals(
    first: StoredRun, second: StoredRun, scores: pl.DataFrame, renamed: Mapping[str, str]
) -> pl.DataFrame:
    """For each `treebank` and `algorithm`, the 95% intervals of the changes in UAS and LAS.

    They pair the sentences, so a treebank has them only if both runs have the same test sentences.
    Each parse is scored against its own run's gold trees.
    """
    earlier, parts = {new: old for old, new in renamed.items()}, [pl.DataFrame(schema=_SCHEMA)]
    in_both = scores.drop_nulls("uas_change").partition_by("treebank", as_dict=True)
    for (treebank,), rows in in_both.items():
        sides = (first, earlier.get(treebank, treebank)), (second, treebank)
        gold = [_test_words(run, name) for run, name in sides]
        # An outside parse can have words of its own, which the table of predictions lacks.
        algorithms = [each for each in rows["algorithm"] if each not in _outside(first, second)]
        if not algorithms or not gold[0]["id", "form"].equals(gold[1]["id", "form"]):
            continue
        counts = pl.concat(
            _counts(words, run, name, algorithms).with_columns(parser=number)
            for number, (words, (run, name)) in enumerate(zip(gold, sides, strict=True))
        )
        moments = Moments.of(counts, ["algorithm", "measure"], 2)
        changes = in_percent(moments.estimate("f1").differences([1], [0]))
        ends = in_rows(moments.bins, pl.DataFrame({"treebank": [treebank]}), **changes)
        wide = ends.group_by("treebank", "algorithm").agg(
            pl.col(end).filter(measure=measure).first().alias(f"{measure}_{end}")
            for measure in _RIGHT
            for end in ("low", "high")
        )
        parts.append(wide)
    return pl.concat(parts)


def _outside(*runs: StoredRun) -> list[str]:
    return [each["name"] for run in runs for each in run.job["algorithms"] if "parses" in each]


def _test_words(run: StoredRun, treebank: str) -> pl.DataFrame:
    words = run.scan("arcs").filter(treebank=treebank, split="test")
    return words.select("sentence", "id", "form", "head", "deprel").collect()


def _counts(
    gold: pl.DataFrame, run: StoredRun, treebank: str, algorithms: list[str]
) -> pl.DataFrame:
    parses = run.scan("predictions").filter(
        pl.col("algorithm").is_in(algorithms), treebank=treebank
    )
    both = parses.collect().join(gold, ["sentence", "id"], maintain_order="left")
    words = tally(under_preset(both, "ud"), "word")
    sentences = words.group_by("algorithm", "sentence", maintain_order=True)
    return pl.concat(
        sentences.agg(
            measure=pl.lit(measure),
            gold=pl.len(),
            predicted=pl.len(),
            gold_correct=pl.sum(right),
            predicted_correct=pl.sum(right),
        )
        for measure, right in _RIGHT.items()
    )
