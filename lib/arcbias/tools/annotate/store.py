"""The passages that have been parsed, by this run, by one that was stopped, or by the last.

A passage is known by a *key*, which follows from its text and from how it is parsed, and not from
its name or its place. So a document that has merely moved is not parsed again.
"""

import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.storage import replacing, write_parquet
from arcbias.parsers.margins import CONFIDENCE
from arcbias.runtime.inputs import scan_file
from arcbias.runtime.manifest import is_unchanged, own_manifest
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.extras import EXTRAS
from arcbias.treebank.lines import FIELDS

INDEX = "passages.index"
"""In a run, the file that says which rows of `arcs` each passage has."""
FAULTS = pl.List(pl.Struct({"line": pl.Int64, "cause": pl.String}))
SCHEMA: dict[str, Any] = {
    "key": pl.UInt128,
    "source": pl.Categorical(),
    **dict.fromkeys(("row", "words", "sentences", "cuts"), pl.Int32),
    "shift": pl.Int64,
    "faults": FAULTS,
}
"""`source` names a file, `row` is the first there, and its lines are `shift` more than its own."""
_PARSED = ".arcbias-parsed"
_PLACES = {"start": pl.Int64(), "end": pl.Int64()}


def kept_columns(has_confidence: bool) -> pl.Schema:
    """Those of a passage's words. The others follow from these, or from the passage's place."""
    own = {name: ARC_SCHEMA[name] for name in ("sent_id", "line", *FIELDS, *EXTRAS)}
    return pl.Schema(own | _PLACES | ({CONFIDENCE: pl.Float64()} if has_confidence else {}))


class Index:
    def __init__(self, tables: Iterable[pl.LazyFrame]) -> None:
        rows = pl.concat([pl.LazyFrame(schema=SCHEMA), *tables])
        self._rows = rows.collect().rechunk()
        self._order = self._rows.select(pl.arg_sort_by("key", maintain_order=True)).to_series()
        self._keys = self._rows["key"][self._order]
        files = self._rows["source"].rle().struct.unnest()
        ends = zip(files["value"], files["len"], files["len"].cum_sum(), strict=True)
        self._spans = {name: (end - size, size) for name, size, end in ends}

    def has(self, keys: pl.Series) -> pl.Series:
        return self._keys.search_sorted(keys, "right") > self._keys.search_sorted(keys, "left")

    def rows_of(self, keys: pl.Series) -> pl.DataFrame:
        """For keys that it has. A text in several files comes from one that is read anyway."""
        first, end = (self._keys.search_sorted(keys, side) for side in ("left", "right"))
        found = self._rows[self._order[first]]
        needed = found.filter(end - first == 1)["source"].unique(maintain_order=True)
        near = pl.concat([*(self._rows.slice(*self._spans[each]) for each in needed), found])
        return keys.to_frame("key").join(
            near.unique("key", keep="first"), "key", maintain_order="left"
        )


class Store:
    def __init__(self, out: Path) -> None:
        manifest, self.folder = own_manifest(out), out / _PARSED
        own = [each for each in manifest.get("files", []) if is_unchanged(out, each)]
        self.parts: Mapping[str, Path] = {each["sha256"]: out / each["path"] for each in own}
        """The last run's files, by their SHA-256."""
        is_sound = pl.col("source").cast(pl.String).is_in(list(self.parts))
        # What went wrong then may have been the machine's fault, and is tried again.
        self._finished = [
            scan_file(file).filter(is_sound, pl.col("faults").is_null())
            for file in self.parts.values()
            if file.name == INDEX
        ]
        self.folder.mkdir(0o700, exist_ok=True)

    def of_the_last_run(self) -> Index:
        return Index(self._finished)

    def of_shards(self) -> Index:
        return Index(self._of_shards())

    def whole(self) -> Index:
        return Index([*self._finished, *self._of_shards()])

    def path(self, source: str) -> Path:
        return self.parts.get(source) or self.folder / source

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _of_shards(self) -> list[pl.LazyFrame]:
        files = sorted(self.folder.glob("*.index"))
        return [scan_file(files)] if files else []


def keep(folder: Path, name: str, words: pl.DataFrame, index: pl.DataFrame) -> None:
    """A shard's parse counts once its index is there, so a killed worker leaves nothing partial."""
    with replacing(folder / name) as draft:
        write_parquet(words.rechunk(), draft)
    with replacing(folder / f"{name}.index") as draft:
        write_parquet(
            index.with_columns(source=pl.lit(name)).select(*SCHEMA).cast(pl.Schema(SCHEMA)), draft
        )
