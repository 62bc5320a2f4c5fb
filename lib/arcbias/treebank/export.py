"""Write treebanks' arc tables to one Parquet file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow.parquet as pq

from arcbias._core.outputs import Destination
from arcbias._core.storage import PROVENANCE_KEY, file_digest, parquet_metadata
from arcbias.treebank.layout import TreebankFiles
from arcbias.treebank.reader import NAMED_ARC_SCHEMA, read_treebanks

_COMMAND = "arcs"


class Exported(NamedTuple):
    sentences: int
    words: int
    skipped_sentences: int


def export_arcs(
    treebanks: Sequence[TreebankFiles], out: Destination, encoding: str, skip_broken: bool
) -> Exported:
    """Write a split at a time, so that a release need not fit in memory. A fault leaves no file."""
    schema = pl.DataFrame(schema=NAMED_ARC_SCHEMA).to_arrow().schema
    sentences = words = skipped = 0
    with (
        out.writing(has_mark=is_export) as draft,
        pq.ParquetWriter(draft, schema, compression="zstd", store_schema=False) as writer,
    ):
        for arcs, broken in read_treebanks(treebanks, encoding, skip_broken):
            writer.write_table(arcs.to_arrow())
            sentences += arcs["sentence"].n_unique()
            words += len(arcs)
            skipped += len(broken)
        inputs: dict[str, dict[str, str]] = {}
        for treebank in treebanks:
            digests = {file.name: file_digest(file) for file in treebank.files if file.is_file()}
            name = "/".join(filter(None, (treebank.release, treebank.name)))
            inputs.setdefault(name, {}).update(digests)
        provenance = {
            "command": _COMMAND,
            "encoding": encoding,
            "skipped_sentences": skipped,
            "inputs": inputs,
        }
        writer.add_key_value_metadata(parquet_metadata(provenance))
    return Exported(sentences, words, skipped)


def is_export(file: Path) -> bool:
    try:
        return bool(
            json.loads(pq.read_metadata(file).metadata[PROVENANCE_KEY.encode()])["command"]
            == _COMMAND
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False
