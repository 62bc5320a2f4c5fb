"""Which treebanks were added, removed, renamed and changed."""

from collections.abc import Iterable, Iterator

import polars as pl

from arcbias.runtime.inputs import column_digest
from arcbias.studies.run import Run
from arcbias.treebank.layout import SPLITS, UNSPLIT
from arcbias.treebank.lines import FIELDS

STATUSES = ("added", "removed", "renamed", "changed", "unchanged", "failed")
_SHARE_KEPT_BY_A_RENAME = 0.5
_SCHEMA = {
    **dict.fromkeys(("treebank", "status", "earlier_name", "changes"), pl.String),
    **dict.fromkeys(("words_first", "words_second"), pl.Int64),
}


def compare_treebanks(first: Run, second: Run) -> pl.DataFrame:
    """A row for each, under its name in the second run if it is there."""
    before, after = (set(run.manifest["inputs"]) for run in (first, second))
    earlier = {name: name for name in before & after}
    earlier |= _renames(first, before - after, second, after - before)
    words = [dict(_sizes(run)) for run in (first, second)]
    rows: list[tuple[object, ...]] = [
        (name, "removed", None, None, words[0].get(name), None)
        for name in before - set(earlier.values())
    ]
    rows += [(name, "added", None, None, None, words[1].get(name)) for name in after - set(earlier)]
    for name, old in earlier.items():
        changes = "; ".join(_changes(first, old, second, name)) or None
        status = "renamed" if old != name else "changed" if changes else "unchanged"
        sizes = words[0].get(old), words[1].get(name)
        rows.append((name, status, old if old != name else None, changes, *sizes))
    table = pl.DataFrame(rows, _SCHEMA, orient="row").sort("treebank")
    return _with_failures(_with_failures(table, first, "first"), second, "second")


def _with_failures(table: pl.DataFrame, run: Run, side: str) -> pl.DataFrame:
    """A treebank that failed has no figures to compare, whatever else became of it."""
    failed = run.table("skipped").filter(status="failed").unique("treebank", keep="first")
    name = pl.coalesce("earlier_name", "treebank") if side == "first" else pl.col("treebank")
    cause = name.replace_strict(failed["treebank"], failed["reason"], default=None)
    failure = pl.format(f"in the {side} run: {{}}", cause)
    return table.with_columns(
        status=pl.when(failure.is_null()).then("status").otherwise(pl.lit("failed")),
        changes=pl.coalesce(failure, "changes"),
    )


def _sizes(run: Run) -> list[tuple[str, int]]:
    return run.table("splits").group_by("treebank").agg(pl.col("words").sum()).rows()


def _changes(first: Run, old: str, second: Run, new: str) -> Iterator[str]:
    """What differs in each split. Comments and the names of files do not count."""
    if _as_read(first, old) == _as_read(second, new):
        return
    sides = (first, old), (second, new)
    for split in (*SPLITS, UNSPLIT):
        before, after = (
            run.table("splits").filter(treebank=name, split=split)["words"].sum()
            for run, name in sides
        )
        if before != after:
            yield f"{split}: {before:,} to {after:,} words"
        elif before:
            words = [run.scan("arcs").filter(treebank=name, split=split) for run, name in sides]
            if columns := [name for name in FIELDS if len({_digest(w, name) for w in words}) > 1]:
                yield f"{split}: {', '.join(columns)}"


def _as_read(run: Run, treebank: str) -> object:
    sizes = run.table("splits").filter(treebank=treebank).select("split", "words").rows()
    return list(run.manifest["inputs"][treebank].values()), run.job["encoding"], sizes


def _digest(words: pl.LazyFrame, column: str) -> str:
    return column_digest(words.select(column).collect().to_series())


def _renames(first: Run, gone: Iterable[str], second: Run, new: Iterable[str]) -> dict[str, str]:
    """The earlier name of each new treebank that has most of the sentences of one that is gone."""
    if not gone or not new:
        return {}
    before = _sentences(first, gone).with_columns(size=pl.len().over("treebank"))
    overlaps = (
        _sentences(second, new)
        .join(before, "text", suffix="_first")
        .group_by("treebank", "treebank_first")
        .agg(share=pl.len() / pl.col("size").first())
        .filter(pl.col("share") > _SHARE_KEPT_BY_A_RENAME)
        .sort(-pl.col("share"), "treebank", "treebank_first")
    )
    earlier: dict[str, str] = {}
    for name, old, _ in overlaps.iter_rows():
        if name not in earlier and old not in earlier.values():
            earlier[name] = old
    return earlier


def _sentences(run: Run, treebanks: Iterable[str]) -> pl.DataFrame:
    """A hash of each different sentence. Where a licence withholds a form, its tag stands in."""
    word = pl.when(pl.col("form") == "_").then("upos").otherwise("form")
    return pl.concat(
        run.scan("arcs")
        .filter(treebank=name)
        .group_by("treebank", "split", "sentence")
        .agg(text=word.str.join(" "))
        .select("treebank", pl.col("text").hash())
        .unique()
        .collect()
        for name in treebanks
    )
