"""From the parts that the workers have made, the tables of the run."""

import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import file_digest, scan_file, write_parquet
from arcbias.corpora.joining import SIZES
from arcbias.corpora.reading import Fault, Kind
from arcbias.engine.corpus_tables import BROKEN, SPLITS, skipped_table
from arcbias.engine.stored_run import FAILED
from arcbias.runtime.folder import store_tables
from arcbias.runtime.manifest import table_file
from arcbias.tools.annotate.job import NAME, bad_records
from arcbias.tools.annotate.parts import Part
from arcbias.tools.annotate.plan import Plan
from arcbias.tools.annotate.store import INDEX, Store, index_of
from arcbias.treebank.arcs import DOCUMENT
from arcbias.treebank.families import lineage_of, treebanks_table
from arcbias.treebank.layout import UNSPLIT


def staged(
    parts: Sequence[Part],
    plan: Plan,
    store: Store,
    treebank: str,
    staging: Path,
    provenance: Mapping[str, Any],
) -> tuple[dict[str, str], dict[str, Any]]:
    """Put all files in `staging`. Gives their SHA-256, and what the manifest says of them."""
    if not parts:
        raise _emptiness(plan, store)
    passages = scan_file([each.passages for each in parts])
    for fault in _faults(passages):
        plan.note(fault)
    if not (with_words := {each: each.digest for each in parts if each.digest}):
        raise _emptiness(plan, store)

    files = {table_file("arcs", treebank, at): each for at, each in enumerate(with_words.values())}
    for name, digest in files.items():
        _link(store.path(digest), staging / name)
    indexes = (index_of(scan_file(part.passages), digest) for part, digest in with_words.items())
    write_parquet(pl.concat(indexes), staging / INDEX)
    files[INDEX] = file_digest(staging / INDEX)
    files |= store_tables(_tables(passages, plan, treebank), staging, provenance)

    keys, new = (
        {part.key: digest for part, digest in with_words.items()},
        sum(each.is_new for each in parts),
    )
    return files, {
        "tasks": {"computed": new, "cached": len(keys) - new, "failed": 0},
        "inputs": {treebank: {"passages": hashlib.sha256("".join(keys).encode()).hexdigest()}},
        "left_out": [],
        "cut_sentences": passages.select(pl.sum("cuts")).collect().item(),
        "parts": keys,
    }


def _emptiness(plan: Plan, store: Store) -> ArcbiasError:
    store.clear()
    cause = plan.faults[0].error if plan.faults else "the texts are empty"
    return ArcbiasError(f"there is nothing to annotate: {cause}")


def _faults(passages: pl.LazyFrame) -> list[Fault]:
    """Those that only the workers could see."""
    rows = passages.drop_nulls("faults").explode("faults").select("file", "kind", "line", "faults")
    return [
        Fault(file, first if kind == Kind.RECORD else first + fault["line"] - 1, fault["cause"])
        for file, kind, first, fault in rows.collect().rows()
    ]


def _tables(
    passages: pl.LazyFrame, plan: Plan, name: str
) -> dict[str, pl.DataFrame | pl.LazyFrame]:
    sums, faults = pl.col(SIZES).cast(pl.Int64).sum(), plan.faults
    sizes = passages.group_by(DOCUMENT).agg(sums)
    split = None, name, UNSPLIT, *passages.select(sums).collect().row(0), len(faults), False
    reason = f"{bad_records(len(faults))} left out; see the table broken"
    return {
        "documents": plan.documents.join(sizes, DOCUMENT, "left", maintain_order="left"),
        "treebanks": treebanks_table([(None, name, lineage_of(name), None)]),
        "splits": pl.DataFrame([split], SPLITS, orient="row"),
        "broken": pl.DataFrame([(name, UNSPLIT, *each) for each in faults], BROKEN, orient="row"),
        "skipped": skipped_table([(name, NAME, FAILED, reason)] * bool(faults)),
    }


def _link(part: Path, file: Path) -> None:
    """The part stays where it is too, in case this run is stopped. Some disks have no links."""
    file.parent.mkdir(parents=True)
    try:
        os.link(part, file)
    except OSError:
        shutil.copyfile(part, file)
