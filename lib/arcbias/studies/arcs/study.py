"""The job that builds the arc tables of a release, and measures its sentences."""

from typing import Any

import polars as pl

from arcbias.studies import Cost, Job, Rounds, Study, Treebank
from arcbias.studies.arcs.page.sections import page
from arcbias.treebank.checked import arc_table_of
from arcbias.treebank.measures import SENTENCE_SCHEMA, with_measures

_WORDS_PER_SECOND, _BYTES_PER_WORD = 1_000_000, 600


def sentences(words: pl.DataFrame) -> pl.DataFrame:
    return with_measures(arc_table_of(words))


def per_treebank(treebank: Treebank, job: Job) -> Rounds[dict[str, Any]]:
    treebank.note(role="read")
    tasks = {
        name: treebank.task(
            sentences,
            label=f"measure {treebank.name} {name}",
            cost=Cost(0.05 + split.words / _WORDS_PER_SECOND, split.words * _BYTES_PER_WORD),
            words=split.select("sent_id", "file", "line", "id", "head"),
        )
        for name, split in treebank.splits.items()
    }
    yield tasks.values()
    parts = (task.scan().with_columns(split=pl.lit(name)) for name, task in tasks.items())
    return {"sentences": pl.concat(parts)}


STUDY = Study(
    Job,
    per_treebank,
    page=page,
    tables={"sentences": {"split": str, **SENTENCE_SCHEMA}},
    large_tables=["sentences"],
    needs_a_treebank=False,
    has_one_round=True,
)
