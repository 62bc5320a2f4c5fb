"""Read a corpus once. Note where each passage belongs, and put those still to be parsed in shards.

Nothing here depends on the workers, so neither do the results.
"""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias._core.errors import counted
from arcbias._core.progress import show_progress
from arcbias._core.storage import write_parquet
from arcbias.corpora.documents import DocumentTable
from arcbias.corpora.reading import Document, Entry, Fault, Kind
from arcbias.tools.annotate.job import Work
from arcbias.tools.annotate.store import Store
from arcbias.treebank.arcs import DOCUMENT
from arcbias.treebank.documents import in_batches
from arcbias.treebank.spelling import new_document

SHARD = 1_000_000
"""In characters of plain text."""
_SHARDS_WITH_AN_ENCODER = 20
"""It takes a hundred times as long, so its shards are smaller."""
_CONLLU_PER_CHARACTER, _LEAST_SIZE, _MOST_LOGGED = 10, 20, 20
_PLACES = {
    "key": pl.UInt128,
    **dict.fromkeys((DOCUMENT, "file", "kind", "newdoc"), pl.String),
    "line": pl.Int64,
}
CONTENT = {
    "key": pl.UInt128,
    **dict.fromkeys(("kind", "declaration"), pl.String),
    "start": pl.Int64,
    **dict.fromkeys(("starts_paragraph", "is_last"), pl.Boolean),
    "text": pl.String,
}

log = logging.getLogger(__name__)


class Shard(NamedTuple):
    file: Path
    """It has the CONTENT of its passages, and is named after their keys."""
    size: int


@dataclass
class Plan:
    folder: Path
    documents: DocumentTable
    parts: list[Path] = field(default_factory=list)
    """For each part of `arcs`, the file that has the places of its passages."""
    shards: dict[str, Shard] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)

    def note(self, fault: Fault) -> None:
        self.faults.append(fault)
        if len(self.faults) <= _MOST_LOGGED:
            log.error("%s", fault.error)


def planned(entries: Iterable[Entry | Fault], work: Work, store: Store, folder: Path) -> Plan:
    plan = Plan(folder, DocumentTable(folder))
    begun, size = store.of_shards(), SHARD
    size //= _SHARDS_WITH_AN_ENCODER if work.parser.frozen_encoder else 1
    with show_progress("Reading") as show:
        due = _due(_sound(entries, plan, work), plan, work, store)
        for batch in in_batches(((each, _size_of(each[1])) for each in due), size):
            show(None, f"{counted(len(plan.shards), 'shard')} so far")
            keys = [key for key, _ in batch]
            if not begun.has(pl.Series(keys, dtype=pl.UInt128)).all():
                name = hashlib.sha256(ascii(keys).encode()).hexdigest()[:32]
                rows = [(key, *_content(each)) for key, each in batch]
                write_parquet(pl.DataFrame(rows, CONTENT, orient="row"), folder / name)
                plan.shards[name] = Shard(folder / name, sum(_size_of(each) for _, each in batch))
    if plan.parts:
        # Columns that do not fit together are refused before the work.
        plan.documents.whole()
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


def _due(
    entries: Iterable[Entry], plan: Plan, work: Work, store: Store
) -> Iterator[tuple[int, Entry]]:
    """Those that the last run has not parsed, with their keys. The plan notes all entries."""
    finished, fingerprint, last = store.of_the_last_run(), work.fingerprint, None
    for batch in in_batches(((each, _size_of(each)) for each in entries), SHARD):
        keys, documents, places = [_key_of(each, fingerprint) for each in batch], [], []
        for key, (own, passage, _) in zip(keys, batch, strict=True):
            documents += [own] * (own is not last)
            newdoc = new_document(own.name) if own is not last and not own.is_marked else None
            places.append((key, own.name, own.file, own.kind.value, newdoc, passage.line))
            last = own
        table = _noted(plan, documents, places)
        found = zip(keys, batch, finished.has(table["key"]), strict=True)
        yield from ((key, each) for key, each, is_done in found if not is_done)


def _noted(plan: Plan, documents: Sequence[Document], places: Sequence[object]) -> pl.DataFrame:
    plan.documents.add(documents)
    plan.parts.append(plan.folder / f"places-{len(plan.parts)}")
    write_parquet(table := pl.DataFrame(places, _PLACES, orient="row"), plan.parts[-1])
    return table


def _size_of(entry: Entry) -> int:
    divisor = _CONLLU_PER_CHARACTER if entry.document.kind == Kind.CONLLU else 1
    return max(len(entry.passage.text) // divisor, _LEAST_SIZE)


def _content(entry: Entry) -> tuple[str, str, int, bool, bool, str]:
    text, _, start, _, starts_paragraph, is_last = entry.passage
    if entry.document.kind == Kind.CONLLU:
        return Kind.CONLLU.value, entry.declaration, 0, False, False, text
    return entry.document.kind.value, "", start, starts_paragraph, is_last, text


def _key_of(entry: Entry, fingerprint: bytes) -> int:
    *facts, text = _content(entry)
    return int.from_bytes(hashlib.sha256(fingerprint + f"{facts}{text}".encode()).digest()[:16])
