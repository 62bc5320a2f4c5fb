"""Write treebanks' arc tables to one Parquet file."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias._core.outputs import Destination
from arcbias._core.storage import (
    PROVENANCE_KEY,
    file_digest,
    parquet_metadata,
    write_parquet_pieces,
)
from arcbias.treebank.layout import TreebankFiles
from arcbias.treebank.reader import treebank_pieces

_COMMAND = "arcs"


class Exported(NamedTuple):
    sentences: int
    words: int
    skipped_sentences: int


def export_arcs(
    treebanks: Sequence[TreebankFiles], out: Destination, encoding: str, skip_broken: bool
) -> Exported:
    """Write a piece at a time, so that nothing need fit in memory. A fault leaves no file."""
    counts = Counter[str]()

    def tables() -> Iterator[pl.DataFrame]:
        for arcs, broken in treebank_pieces(treebanks, encoding, skip_broken):
            sentences = arcs["sentence"].n_unique()
            counts.update(sentences=sentences, words=len(arcs), skipped_sentences=len(broken))
            yield arcs

    def metadata() -> dict[str, str]:
        inputs: dict[str, dict[str, str]] = {}
        for treebank in treebanks:
            digests = {file.name: file_digest(file) for file in treebank.files if file.is_file()}
            name = "/".join(filter(None, (treebank.release, treebank.name)))
            inputs.setdefault(name, {}).update(digests)
        own = {"encoding": encoding, "skipped_sentences": counts["skipped_sentences"]}
        return parquet_metadata({"command": _COMMAND, **own, "inputs": inputs})

    with out.writing(has_mark=is_export) as draft:
        write_parquet_pieces(tables(), draft, metadata)
    return Exported(**counts)


def is_export(file: Path) -> bool:
    import pyarrow.parquet as pq

    try:
        return bool(
            json.loads(pq.read_metadata(file).metadata[PROVENANCE_KEY.encode()])["command"]
            == _COMMAND
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False
