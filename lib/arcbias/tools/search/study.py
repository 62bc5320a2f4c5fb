"""The job `search`, which `arcbias search` runs when it is given a folder to write."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import polars as pl
from pydantic import BeforeValidator, Field, model_validator

from arcbias._core.costs import Cost
from arcbias.engine.job import Job
from arcbias.engine.rounds import Rounds, Tables
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.matching.given import request_of, text_of
from arcbias.matching.hints import SEEN, hints, note_on_graphs
from arcbias.matching.search import Search, with_shares
from arcbias.tools.search.page import page
from arcbias.treebank.arcs import ARC_SCHEMA, DOCUMENT
from arcbias.treebank.pieces import whole_sentences

_WORDS_PER_SECOND, _BYTES_PER_WORD = 3_000_000, 300


class SearchJob(Job):
    request: Annotated[str, BeforeValidator(lambda given: text_of(given).content)]
    """The request, in Grew's language."""
    by: Annotated[
        list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
    ] = Field(default_factory=list)
    """The keys that the matches are counted by."""

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        request_of(self.request, self.by)
        return self


def find(
    words: pl.DataFrame, request: str, by: list[str], names: Mapping[str, str]
) -> dict[str, pl.DataFrame]:
    """`names` are those of the split, which a request may read."""
    asked = Search(request_of(request, by))
    named = words.with_columns(pl.lit(value).alias(name) for name, value in names.items())
    matches = pl.concat([each.matches for each in asked.hits(whole_sentences([named]))])
    seen = pl.DataFrame(sorted(asked.seen), SEEN, orient="row")
    return {"matches": matches.drop("treebank", "release", DOCUMENT, strict=False), "seen": seen}


def per_treebank(treebank: Treebank, job: SearchJob) -> Rounds[dict[str, Any]]:
    treebank.note(role="searched")
    columns = Search(request_of(job.request, job.by)).listing_columns
    known = [name for name in columns if name in ARC_SCHEMA]
    tasks = {
        name: treebank.task(
            find,
            label=f"search {treebank.name} {name}",
            cost=Cost(0.05 + split.words / _WORDS_PER_SECOND, split.words * _BYTES_PER_WORD),
            words=split if "comments" in columns else split.select(*known),
            request=job.request,
            by=job.by,
            names={"treebank": treebank.name, "language": treebank.language, "split": name},
        )
        for name, split in treebank.splits.items()
    }
    yield tasks.values()
    matches = pl.concat(task.scan("matches") for task in tasks.values())
    key = pl.col("key") if job.by else pl.lit(None, pl.String).alias("key")
    counts = matches.group_by(key).agg(count=pl.len().cast(pl.Int64)).collect()
    counts = counts if len(counts) else counts.clear(1).fill_null(0)
    words = sum(split.words for split in treebank.splits.values())
    return {
        "matches": matches,
        "counts": counts.sort(-pl.col("count"), "key").with_columns(words=pl.lit(words, pl.Int64)),
        "_seen": pl.concat(task.table("seen") for task in tasks.values()),
    }


def across_treebanks(tables: Tables, job: SearchJob) -> Tables:
    treebanks = tables["treebanks"]
    counts = tables["counts"].join(
        treebanks["treebank", "release"], "treebank", maintain_order="left"
    )
    seen = {*tables["_seen"][SEEN.names()].rows()}
    said = [*hints(request_of(job.request, job.by), seen), *note_on_graphs(seen)]
    return {
        "counts": with_shares(counts, treebanks),
        "hints": pl.DataFrame({"hint": said}, {"hint": pl.String}),
    }


STUDY = Study(
    SearchJob, per_treebank, across_treebanks, page, large_tables=["matches"], has_one_round=True
)
