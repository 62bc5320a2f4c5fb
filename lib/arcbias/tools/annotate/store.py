"""The passages that have been parsed: by the last run, or by one that was stopped since.

A passage is known by a *key*, which follows from its text and from how it is parsed, and not from
its name or its place. So a document that has merely moved is not parsed again.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.storage import file_digest, scan_file, write_parquet
from arcbias.runtime.manifest import is_unchanged, own_manifest

INDEX = "passages.index"
"""In a run, the file that says which rows of `arcs` each passage has."""
COUNTS: dict[str, Any] = {
    **dict.fromkeys(("words", "sentences", "cuts"), pl.Int32),
    "faults": pl.List(pl.Struct({"line": pl.Int64, "cause": pl.String})),
}
_WHERE: dict[str, Any] = {"source": pl.Categorical(), "row": pl.Int32, "shift": pl.Int64}
SCHEMA = pl.Schema({"key": pl.UInt128, **_WHERE, **COUNTS})
"""`source` is a part's SHA-256, `row` the first there, and `shift` is added to its lines."""
_PARSED = ".arcbias-parsed"


class Index:
    def __init__(self, tables: Iterable[pl.LazyFrame]) -> None:
        self._rows = pl.concat([pl.LazyFrame(schema=SCHEMA), *tables]).collect().rechunk()
        self._order = self._rows.select(pl.arg_sort_by("key", maintain_order=True)).to_series()
        self._keys = self._rows["key"][self._order]
        files = self._rows["source"].rle().struct.unnest()
        ends = zip(files["value"], files["len"], files["len"].cum_sum(), strict=True)
        self._spans = {name: (end - size, size) for name, size, end in ends}

    def rows_of(self, keys: pl.Series) -> pl.DataFrame:
        """Null for those that it lacks. A repeated text comes from a part that is read anyway."""
        first, end = (self._keys.search_sorted(keys, side) for side in ("left", "right"))
        found, copies = self._rows[self._order[first.filter(end > first)]], end - first
        needed = found.filter(copies.filter(end > first) == 1)["source"].unique(maintain_order=True)
        near = pl.concat([*(self._rows.slice(*self._spans[each]) for each in needed), found])
        return keys.to_frame("key").join(
            near.unique("key", keep="first"), "key", "left", maintain_order="left"
        )


class Store:
    def __init__(self, out: Path) -> None:
        manifest, self.folder = own_manifest(out), out / _PARSED
        own = [each for each in manifest.get("files", []) if is_unchanged(out, each)]
        self._files = {each["sha256"]: out / each["path"] for each in own}
        self._begun = sorted(self.folder.glob("*.index"))
        earlier = manifest.get("parts", {}).items()
        self.parts: dict[str, str] = {
            **{key: digest for key, digest in earlier if digest in self._files},
            **dict(file.stem.split("-") for file in self._begun),
        }
        """Each part's SHA-256, by a hash of all that it is made from."""
        self.folder.mkdir(0o700, exist_ok=True)

    def of_the_last_run(self) -> Index:
        is_sound = pl.col("source").cast(pl.String).is_in(list(self._files))
        files = (each for each in self._files.values() if each.name == INDEX)
        return Index(scan_file(each).filter(is_sound) for each in files)

    def of_stopped_runs(self) -> Index:
        return Index([scan_file(self._begun)] if self._begun else [])

    def path(self, digest: str) -> Path:
        return self._files.get(digest) or self.folder / digest

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def index_of(passages: pl.LazyFrame, digest: str) -> pl.LazyFrame:
    """From a part's passages, with their counts and their lines."""
    row, shift = pl.col("words").cum_sum() - pl.col("words"), pl.col("line") - 1
    return (
        passages.with_columns(source=pl.lit(digest), row=row, shift=shift)
        .select(*SCHEMA)
        .cast(SCHEMA)
    )


def keep(folder: Path, key: str, draft: Path, passages: pl.DataFrame) -> str:
    """Take in a part, and give its SHA-256. It counts once its index is there too."""
    draft.replace(folder / (digest := file_digest(draft)))
    write_parquet(index_of(passages.lazy(), digest), draft)
    draft.replace(folder / f"{key}-{digest}.index")
    return digest
