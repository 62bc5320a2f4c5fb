"""What every run stores of its treebanks, whatever the study."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from arcbias.engine.artificial import ARTIFICIAL
from arcbias.engine.corpus import Corpus
from arcbias.engine.job import Job
from arcbias.releases.store import TreebankSet
from arcbias.runtime.inputs import without_paths
from arcbias.runtime.manifest import table_file
from arcbias.treebank.families import treebanks_table
from arcbias.treebank.licences import licence_in

SHARED_TABLES = ("arcs", "treebanks", "splits", "broken", "skipped")
SPLITS = pl.Schema(
    {
        **dict.fromkeys(("release", "treebank", "split"), pl.String),
        **dict.fromkeys(("sentences", "words", "skipped_sentences"), pl.Int64),
        "delexicalised": pl.Boolean,
    }
)
BROKEN = pl.Schema(
    {
        **dict.fromkeys(("treebank", "split", "file"), pl.String),
        "line": pl.Int32,
        "cause": pl.String,
    }
)


def corpus_files(treebanks: Sequence[str]) -> list[str]:
    pieces = [table_file("arcs", treebank) for treebank in treebanks]
    return [*map(table_file, SHARED_TABLES), *pieces]


def corpus_provenance(corpora: Sequence[Corpus], job: Job, source: TreebankSet) -> dict[str, Any]:
    splits = (split for corpus in corpora for split in corpus.splits.values())
    return {
        "data": ARTIFICIAL if job.artificial else "real",
        "skipped_sentences": sum(split.file.skipped_sentences for split in splits),
        "archives": source.archives,
        "inputs": {
            corpus.name: {file.path.name: file.sha256 for file in corpus.files}
            for corpus in corpora
        },
        "releases": sorted({corpus.treebank.release or "" for corpus in corpora} - {""}),
    }


def corpus_tables(corpora: Sequence[Corpus]) -> dict[str, pl.DataFrame]:
    rows = (
        (each.treebank.release, each.name, each.lineage, licence_in(each.treebank.folder))
        for each in corpora
    )
    return {
        "treebanks": treebanks_table(rows),
        "splits": _splits_table(corpora),
        "broken": _broken_table(corpora),
    }


def skipped_table(rows: Sequence[tuple[str, str, str, str]]) -> pl.DataFrame:
    columns = dict.fromkeys(("treebank", "analysis", "status", "reason"), pl.String)
    return pl.DataFrame(rows, columns, orient="row").with_columns(without_paths(pl.col("reason")))


def _splits_table(corpora: Sequence[Corpus]) -> pl.DataFrame:
    """The size of each split, and how many of its sentences were skipped as broken."""
    rows = [
        (
            corpus.treebank.release,
            corpus.name,
            name,
            split.count,
            split.words,
            split.file.skipped_sentences,
            split.file.delexicalised,
        )
        for corpus in corpora
        for name, split in corpus.splits.items()
    ]
    return pl.DataFrame(rows, SPLITS, orient="row")


def _broken_table(corpora: Sequence[Corpus]) -> pl.DataFrame:
    """Where each sentence that was skipped as broken is, and its first fault."""
    rows = [
        (corpus.name, name, *row)
        for corpus in corpora
        for name, split in corpus.splits.items()
        if split.file.skipped_sentences
        for row in split.file.task.scan("broken").collect().iter_rows()
    ]
    return pl.DataFrame(rows, BROKEN, orient="row")
