"""A worker's task: make one part of `arcs` from one shard.

Its sentences are numbered on from those of all earlier shards. So each task says how many it has
as soon as its text is split, and by the end of its parse the tasks before it have said so too.
"""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import replacing, scan_file, scratch_in, write_parquet
from arcbias.runtime.inputs import column_digest
from arcbias.tools.annotate.job import Work
from arcbias.tools.annotate.placing import placed
from arcbias.tools.annotate.plan import CONTENT, PLACE, Shard, shard_file
from arcbias.tools.annotate.shards import Batch, batches_of
from arcbias.tools.annotate.store import COUNTS, keep

_MOST_SENTENCES = (1 << 31) - 1


class Output(NamedTuple):
    treebank: str
    store: Path
    earlier: Path
    """A table of the `key` and the `digest` of each part that there is already."""
    metadata: Mapping[str, str]


class Part(NamedTuple):
    passages: Path
    """A table of their PLACE, `kind` and COUNTS."""
    key: str
    digest: str | None
    """The SHA-256 of its file. None if it has no words."""
    parsed_words: int
    is_new: bool


def make_part(work: Work, output: Output, number: int, shard: Shard) -> Part:
    passages, batches = _counted(shard.file, work)
    parses = [each.parse() for each in batches if each.parse]
    first = _sentences_before(number, shard.file.parents[1], work)
    if first + passages["sentences"].sum() > _MOST_SENTENCES:
        raise ArcbiasError(f"a run holds at most {_MOST_SENTENCES:,} sentences; make several")
    facts = [output.treebank, first, *map(column_digest, passages.select(*PLACE, "words"))]
    key = hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
    digest = next(iter(scan_file(output.earlier).filter(key=key).collect()["digest"]), None)
    if is_new := digest is None and passages["words"].sum() > 0:
        words = placed(
            passages.filter(pl.col("words") > 0), parses, shard.sources, first, output.treebank
        )
        with scratch_in(shard.file.parent) as scratch:
            write_parquet(words, scratch / key, dict(output.metadata))
            digest = keep(output.store, key, scratch / key, passages)
    with replacing(file := shard.file.with_suffix(".passages")) as draft:
        write_parquet(passages.select(*PLACE, "kind", *COUNTS), draft)
    return Part(file, key, digest, sum(map(len, parses)), bool(is_new))


def _counted(shard: Path, work: Work) -> tuple[pl.DataFrame, list[Batch]]:
    """Its passages, all with their COUNTS, and the batches of those that are to be parsed."""
    passages = scan_file(shard).with_row_index().collect()
    due = passages.filter(pl.col("source").is_null())
    if batches := batches_of(due, work):
        due = due.with_columns(pl.concat(each.counts for each in batches).get_columns())
        passages = pl.concat([passages.drop_nulls("source"), due]).sort("index")
    with replacing(shard.with_suffix(".count")) as draft:
        draft.write_text(str(passages["sentences"].sum()))
    return passages.drop(CONTENT.keys() - {"kind"}), batches


def _sentences_before(number: int, folder: Path, work: Work) -> int:
    totals = _known_totals(folder)
    for each in range(len(totals) - 1, number):
        totals[each + 1] = totals[each] + _sentences_in(shard_file(folder, each), work)
    return totals[number]


@lru_cache(1)
def _known_totals(folder: Path) -> dict[int, int]:
    """The sentences before each of a run's first shards, as far as this process has added them."""
    return {0: 0}


def _sentences_in(shard: Path, work: Work) -> int:
    """No task waits for another. If that one has not said, as when it was killed, this counts."""
    try:
        return int(shard.with_suffix(".count").read_text())
    except FileNotFoundError:
        return int(_counted(shard, work)[0]["sentences"].sum())
