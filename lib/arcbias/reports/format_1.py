"""Read the tables of an earlier format as today's. The files stay as they are.

In format 1, the paper's study compared whole labels for `las`, the matched reading had no name,
nothing marked a delexicalised treebank, a correlation's interval could go beyond 1, and the cause
of a failure could hold a path. Its arc table had the words alone, and no table named a learner.
There were no tables `treebanks` and `sentences`, a run had one seed, and a treebank that was too
small for the correlations was said to be left out of the distributions.
"""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from arcbias.bias.reading import Reading
from arcbias.engine.score_labels import SCORE_TABLES, with_learners
from arcbias.evaluation.scores import FULL_LABELS, attachment_scores
from arcbias.parsers.parser import BUILTIN
from arcbias.parsers.registry import CONTROLS, PARSERS
from arcbias.runtime.inputs import without_paths
from arcbias.statistics.intervals import within_range
from arcbias.treebank.arcs import is_delexicalised
from arcbias.treebank.bins import binned
from arcbias.treebank.extras import EXTRAS
from arcbias.treebank.families import lineage_of, treebanks_table
from arcbias.treebank.measures import SENTENCE_SCHEMA, measured

Stored = Callable[[str], pl.LazyFrame]
"""Gives a table as it was written."""


_SENTENCES = pl.Schema({"treebank": pl.String(), "split": pl.String(), **SENTENCE_SCHEMA})


def tables_added(job: Mapping[str, Any]) -> list[str]:
    """Those that format 1 did not store, which are made as they are read."""
    return ["treebanks", *(["sentences"] if job["study"] == "arcs" else [])]


def from_format_1(job: Mapping[str, Any], name: str, stored: Stored) -> pl.LazyFrame:
    if name == "treebanks" and job["study"] != "compare":
        named = stored("splits").select("release", "treebank").unique(maintain_order=True)
        rows = ((release, own, lineage_of(own), None) for release, own in named.collect().rows())
        return treebanks_table(rows).lazy()
    if name == "sentences":
        return pl.defer(lambda: _sentences(stored), schema=_SENTENCES)
    table = _table(job["study"], name, stored)
    if job["study"] == "paper":
        table = _with_later_columns(job, name, table, stored)
    if name not in SCORE_TABLES or "algorithms" not in job:
        return table
    return with_learners(table, (_keys(each, job["parser"]) for each in job["algorithms"]))


def _sentences(stored: Stored) -> pl.DataFrame:
    names = stored("splits").select("treebank").unique(maintain_order=True).collect().to_series()
    parts = (measured(stored("arcs").filter(treebank=name).collect()) for name in names)
    empty = pl.DataFrame(schema=_SENTENCES)
    return pl.concat([empty, *(part.select(_SENTENCES.names()) for part in parts)])


def _with_later_columns(
    job: Mapping[str, Any], name: str, table: pl.LazyFrame, stored: Stored
) -> pl.LazyFrame:
    if name == "skipped" and "displacement" in job["analyses"]:
        is_parsed = pl.len().over("treebank") == 1
        is_too_small = is_parsed & (pl.col("analysis") == "distributions")
        return table.with_columns(
            analysis=pl.when(is_too_small).then(pl.lit("correlations")).otherwise("analysis")
        )
    if name == "predictions":
        return table.with_columns(seed=pl.lit(job["seed"], pl.Int64))
    if name == "scores":
        sizes = stored("splits").select("treebank", trained_on="split", train_trees="sentences")
        return table.join(sizes, ["treebank", "trained_on"], "left", maintain_order="left")
    if name in ("correlations", "readings", "robustness"):
        table = table.with_columns(
            **dict.fromkeys(("r_within_low", "r_within_high"), pl.lit(None, pl.Float64))
        )
    return table.with_columns(family=pl.lit(None, pl.String)) if name == "robustness" else table


def _keys(algorithm: Mapping[str, Any], parser: str) -> dict[str, str]:
    """Each parser had one learner, and read gold tags."""
    kind = algorithm["system"] if algorithm["system"] in CONTROLS else parser
    learner = PARSERS.get(kind, PARSERS[BUILTIN]).model_fields["learner"].default
    return {"name": algorithm["name"], "learner": learner, "tagging": "gold"}


def _table(study: str, name: str, stored: Stored) -> pl.LazyFrame:
    table = stored(name)
    if name == "arcs":
        return table.with_columns(**dict.fromkeys(EXTRAS, pl.lit(None, pl.String)))
    if name == "splits":
        return _marked(table, "split", stored)
    if name == "skipped":
        return table.with_columns(without_paths(pl.col("reason")))
    if name == "findings":
        return table.with_columns(within_range())
    if study == "paper" and name == "scores":
        return _marked(_with_both_las(table, stored), "trained_on", stored)
    if study == "paper" and name == "bin_scores":
        return _with_both_las(table, stored)
    if study == "paper" and "reading" in (columns := table.collect_schema()):
        matched = Reading()
        name_today = pl.when(matched.holds(columns)).then(pl.lit(matched.name))
        return table.with_columns(reading=name_today.otherwise("reading"))
    # A comparison has no parses to score again, so its `las` is unknown.
    if study == "compare" and name == "scores":
        las = pl.col("^las_.*$")
        return table.with_columns(las.name.replace("las", FULL_LABELS), las * None)
    if study == "compare" and name == "means":
        return table.with_columns(pl.col("measure").replace("las", FULL_LABELS))
    return table


def _marked(table: pl.LazyFrame, split: str, stored: Stored) -> pl.LazyFrame:
    marks = (
        stored("arcs")
        .group_by("treebank", pl.col("split").alias(split))
        .agg(delexicalised=is_delexicalised(pl.col("form")))
    )
    return table.join(marks, ["treebank", split], "left", maintain_order="left")


def _with_both_las(scores: pl.LazyFrame, stored: Stored) -> pl.LazyFrame:
    word = ["treebank", "split", "sentence", "id"]
    gold = stored("arcs").filter(split="test").select(*word, "head", "deprel", "sentence_length")
    words = stored("predictions").join(gold, word)
    keys = ["treebank", "algorithm"]
    if "bin" in scores.collect_schema():
        words, keys = binned(words, "sentence_length"), [*keys, "bin"]
    again = attachment_scores(words, keys).select(*keys, "las")
    return (
        scores.rename({"las": FULL_LABELS})
        .join(again, keys, "left", maintain_order="left")
        .select(*scores.collect_schema(), FULL_LABELS)
    )
