"""What has become of each treebank from one run to the other, by the tables of `arcbias diff`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import polars as pl

from arcbias.engine.editions import earlier_names
from arcbias.engine.stored_run import FAILED, StoredRun
from arcbias.tools.diff.pairing import COMPARED
from arcbias.tools.diff.tables import (
    FIELD_NAMES,
    RENAMED,
    SCHEMAS,
    UNCHANGED,
    differences,
    totals,
    unchanged,
)
from arcbias.tools.diff.words import ADDED, CHANGED, MOVED, REMOVED
from arcbias.treebank.extras import EXTRAS

STATUSES = (ADDED, REMOVED, RENAMED, CHANGED, UNCHANGED, FAILED)
_SCHEMA = {
    **dict.fromkeys(("treebank", "status", "earlier_name", "changes"), pl.String),
    **dict.fromkeys(("words_first", "words_second"), pl.Int64),
}


class _Side(NamedTuple):
    """A treebank as one of the runs has it."""

    run: StoredRun
    name: str
    words: pl.LazyFrame | None
    """None if it could not be read."""

    @property
    def sizes(self) -> pl.DataFrame:
        return self.run.table("splits").filter(treebank=self.name)["split", "sentences", "words"]

    @property
    def as_read(self) -> object:
        files = list(self.run.manifest["inputs"][self.name].values())
        return files, self.run.job["encoding"], self.sizes.rows()


def compare_treebanks(
    first: StoredRun, second: StoredRun, store_words: Callable[[str, pl.DataFrame], None]
) -> dict[str, pl.DataFrame]:
    """The table `treebanks`, and those of the diff. Each treebank's `words` go to the store."""
    parts = {
        name: [pl.DataFrame(schema={"treebank": str, **schema})] for name, schema in SCHEMAS.items()
    }
    rows = []
    for name, (old, new) in sorted(_pairs(first, second).items()):
        status, what = FAILED, None
        if all(side.words is not None for side in (old, new) if side):
            tables = _differences(name, old, new)
            if len(words := tables.pop("words")):
                store_words(name, words)
            for key, table in tables.items():
                parts[key].append(table)
            status = tables["totals"]["status"].item()
            what = old and new and "; ".join(_in_words(tables))
        sizes = ((side and side.sizes["words"].sum()) or None for side in (old, new))
        rows.append(
            (name, status, old.name if old and old.name != name else None, what or None, *sizes)
        )
    table = pl.DataFrame(rows, _SCHEMA, orient="row")
    table = _with_failures(_with_failures(table, first, "first"), second, "second")
    return {"treebanks": table} | {name: pl.concat(each) for name, each in parts.items()}


def _pairs(first: StoredRun, second: StoredRun) -> dict[str, tuple[_Side | None, _Side | None]]:
    """Each treebank under its name in the second run, if it is there."""
    before, after = _words(first, second), _words(second, first)
    old = {name: _Side(first, name, words) for name, words in before.items()}
    earlier = {name: old.pop(each) for name, each in earlier_names(before, after).items()}
    return {
        **{name: (side, None) for name, side in old.items()},
        **{name: (earlier.get(name), _Side(second, name, words)) for name, words in after.items()},
    }


def _differences(name: str, old: _Side | None, new: _Side | None) -> dict[str, pl.DataFrame]:
    if old and new and old.as_read == new.as_read:
        tables = unchanged(*old.sizes.select("sentences", "words").sum().row(0))
    else:
        tables = differences(_splits(old), _splits(new))
    tables["totals"] = totals(tables.pop("counts"), name, old.name if old else None)
    return {
        key: each.select(pl.lit(name).alias("treebank"), pl.all()) for key, each in tables.items()
    }


def _words(run: StoredRun, other: StoredRun) -> dict[str, pl.LazyFrame | None]:
    """Of each treebank, or None if it could not be read. Format 1 kept nothing but the words."""
    arcs, read = run.scan("arcs"), {*run.table("splits")["treebank"]}
    if other.manifest["format_version"] == 1:
        arcs = arcs.with_columns(
            pl.lit(None, pl.String).alias(name) for name in COMPARED if name in EXTRAS
        )
    return {
        name: arcs.filter(treebank=name) if name in read else None
        for name in run.manifest["inputs"]
    }


def _splits(side: _Side | None) -> dict[str, pl.DataFrame]:
    if side:
        side.run.check_fits_in_memory(side.name)
    parts = side.words.collect().partition_by("split") if side and side.words is not None else []
    return {part["split"][0]: part for part in parts}


def _in_words(tables: dict[str, pl.DataFrame]) -> Iterator[str]:
    """What differs in each split, as in `test: 2 added, head, deprel`."""
    for (split,), own in tables["changes"].group_by("split", maintain_order=True):
        counts = ((status, (own["status"] == status).sum()) for status in (ADDED, REMOVED, MOVED))
        fields = {*own["fields"].str.split(", ").explode()}
        parts = [f"{count:,} {status}" for status, count in counts if count]
        yield f"{split}: {', '.join([*parts, *(name for name in FIELD_NAMES if name in fields)])}"
    if tables["totals"]["reordered"].item():
        yield "the order of the sentences"


def _with_failures(table: pl.DataFrame, run: StoredRun, side: str) -> pl.DataFrame:
    """A treebank that failed has no figures to compare, whatever else became of it."""
    failed = run.table("skipped").filter(status=FAILED).unique("treebank", keep="first")
    name = pl.coalesce("earlier_name", "treebank") if side == "first" else pl.col("treebank")
    cause = name.replace_strict(failed["treebank"], failed["reason"], default=None)
    failure = pl.format(f"in the {side} run: {{}}", cause)
    return table.with_columns(
        status=pl.when(failure.is_null()).then("status").otherwise(pl.lit(FAILED)),
        changes=pl.coalesce(failure, "changes"),
    )
