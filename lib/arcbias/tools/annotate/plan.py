"""Read a corpus once, and cut it into shards. Nothing here depends on the workers.

A shard has a row for each of its passages: where that belongs, and either its text or, if it has
been parsed before, where its words are.
"""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from arcbias._core.errors import counted
from arcbias._core.progress import show_progress
from arcbias._core.storage import write_parquet
from arcbias.corpora.documents import DocumentTable
from arcbias.corpora.reading import Document, Entry, Fault, Kind
from arcbias.tools.annotate.job import Work
from arcbias.tools.annotate.store import Index, Store
from arcbias.treebank.arcs import DOCUMENT
from arcbias.treebank.documents import in_batches
from arcbias.treebank.spelling import new_document

SHARD = 1_000_000
"""In characters of plain text."""
_SHARDS_WITH_AN_ENCODER = 10
"""It takes fifty times as long, so its shards are smaller."""
_CONLLU_PER_CHARACTER, _LEAST_SIZE, _MOST_LOGGED = 10, 20, 20
_COST_OF_STORING = 0.07
"""As a share of parsing."""
PLACE: dict[str, Any] = {
    "key": pl.UInt128,
    **dict.fromkeys((DOCUMENT, "file", "newdoc"), pl.String),
    "line": pl.Int64,
}
CONTENT: dict[str, Any] = {
    **dict.fromkeys(("kind", "declaration"), pl.String),
    "start": pl.Int64,
    **dict.fromkeys(("starts_paragraph", "is_last"), pl.Boolean),
    "text": pl.String,
}

log = logging.getLogger(__name__)


class Shard(NamedTuple):
    file: Path
    sources: dict[str, Path]
    """The parts that have its parsed passages, by their SHA-256."""
    cost: float
    """In full shards to be parsed."""


@dataclass
class Plan:
    documents: pl.LazyFrame = field(default_factory=pl.LazyFrame)
    shards: list[Shard] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def note(self, fault: Fault) -> None:
        self.faults.append(fault)
        if len(self.faults) <= _MOST_LOGGED:
            log.error("%s", fault.error)


def shard_file(folder: Path, number: int) -> Path:
    """Each shard has a folder to itself, since every safe write lists the folder that it is in."""
    return folder / f"shard-{number}" / "shard"


def planned(entries: Iterable[Entry | Fault], work: Work, store: Store, folder: Path) -> Plan:
    plan, cells, last, documents = Plan(), DocumentTable(folder), None, 0
    finished, begun, fingerprint = (
        store.of_the_last_run(),
        store.of_stopped_runs(),
        work.fingerprint,
    )
    size = SHARD // (_SHARDS_WITH_AN_ENCODER if work.parser.frozen_encoder else 1)
    sized = ((each, _size_of(each)) for each in _sound(entries, plan, work))
    with show_progress("Reading") as show:
        for batch in in_batches(sized, size):
            before = [last, *(each.document for each in batch)]
            is_new = [
                each.document is not other for each, other in zip(batch, before, strict=False)
            ]
            cells.add([each.document for each, new in zip(batch, is_new, strict=True) if new])
            table = _with_parses(_passages(batch, is_new, fingerprint), finished, begun)
            (file := shard_file(folder, len(plan.shards))).parent.mkdir()
            write_parquet(table, file)
            sources = {each: store.path(each) for each in table["source"].drop_nulls().unique()}
            due = zip(batch, table["source"].is_null(), strict=True)
            cost = sum(_size_of(each) * (1 if is_due else _COST_OF_STORING) for each, is_due in due)
            plan.shards.append(Shard(file, sources, cost / size))
            last, documents = before[-1], documents + sum(is_new)
            show(None, counted(documents, "document"))
    if plan.shards:
        plan.documents = cells.whole()
    return plan


def _sound(entries: Iterable[Entry | Fault], plan: Plan, work: Work) -> Iterator[Entry]:
    kinds = set()
    for each in entries:
        if isinstance(each, Fault):
            plan.note(each)
            continue
        if (kind := each.document.kind) not in kinds:
            kinds.add(kind)
            _announce(kind, work)
        yield each


def _announce(kind: Kind, work: Work) -> None:
    if kind != Kind.CONLLU:
        work.options.splitting(work.model()).checked_tokeniser()
    elif work.options.treatment == "default":
        log.info("Any annotation that the CoNLL-U has is replaced; --keep keeps it")


def _passages(entries: Sequence[Entry], is_new: Sequence[bool], fingerprint: bytes) -> pl.DataFrame:
    rows = []
    for entry, starts_document in zip(entries, is_new, strict=True):
        *facts, text = _content(entry)
        key = hashlib.sha256(fingerprint + f"{facts}{text}".encode()).digest()[:16]
        own: Document = entry.document
        newdoc = new_document(own.name) if starts_document and not own.is_marked else None
        rows.append(
            (int.from_bytes(key), own.name, own.file, newdoc, entry.passage.line, *facts, text)
        )
    return pl.DataFrame(rows, PLACE | CONTENT, orient="row")


def _with_parses(passages: pl.DataFrame, finished: Index, begun: Index) -> pl.DataFrame:
    """A stopped run's count for whole shards only: a network's last digits vary with its batch."""
    if (found := begun.rows_of(passages["key"]))["source"].has_nulls():
        found = finished.rows_of(passages["key"])
    text = pl.when(pl.col("source").is_null()).then("text")
    return passages.hstack(found.drop("key")).with_columns(text)


def _size_of(entry: Entry) -> int:
    divisor = _CONLLU_PER_CHARACTER if entry.document.kind == Kind.CONLLU else 1
    return max(len(entry.passage.text) // divisor, _LEAST_SIZE)


def _content(entry: Entry) -> tuple[str, str, int, bool, bool, str]:
    text, _, start, _, starts_paragraph, is_last = entry.passage
    if entry.document.kind == Kind.CONLLU:
        return Kind.CONLLU.value, entry.declaration, 0, False, False, text
    return entry.document.kind.value, "", start, starts_paragraph, is_last, text
