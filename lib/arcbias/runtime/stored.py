"""Read a run folder's tables. No file is read before its hash has been checked."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from glob import escape
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import polars as pl
from polars.io.plugins import register_io_source

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import scan_file
from arcbias.runtime.manifest import (
    Listed,
    Manifest,
    files_by_table,
    is_unchanged,
    own_manifest,
    table_file,
    tables_digest,
)


def check_not_replaced(folder: Path, manifest: Manifest) -> None:
    """Refuse if the folder no longer holds the run that was opened."""
    wanted = tables_digest(manifest)

    def holds(place: Path) -> bool:
        return tables_digest({"files": [], **own_manifest(place)}) == wanted

    if own_manifest(folder) and not holds(folder):
        here = folder.resolve()
        moved = next(filter(holds, sorted(here.parent.glob(f"{escape(here.name)}.[0-9]*"))), None)
        fate = f"These were moved to {moved}: open that" if moved else "Open the new ones"
        raise ArcbiasError(
            f"a later run has replaced the results in {folder}. {fate} with arcbias.open_run"
        )


def verified(folder: Path, manifest: Manifest, entry: Listed) -> Path:
    file = folder / entry["path"]
    if is_unchanged(folder, entry):
        return file
    check_not_replaced(folder, manifest)
    if not file.is_file():
        raise ArcbiasError(f"{file} is missing; run the job again to restore it")
    raise ArcbiasError(
        f"{file} has been damaged or edited since the run wrote it; move it away, and run the job"
        " again to restore it"
    )


def stored_table(folder: Path, manifest: Manifest, table: str) -> pl.LazyFrame:
    """Where each treebank has a file, a query checks and opens only those that it needs."""
    entries = files_by_table(manifest["files"])[table]
    if entries[0]["path"] == table_file(table):
        # A query may be run after another run has put its own file in this one's place.
        return pl.scan_parquet(verified(folder, manifest, entries[0]).read_bytes())
    pieces: dict[str, list[Listed]] = {}
    for entry in entries:
        name = unquote(PurePosixPath(entry["path"]).parts[1].partition("=")[2])
        pieces.setdefault(name, []).append(entry)
    opened = partial(verified, folder.absolute(), manifest)
    types = manifest["tables"][table]
    if all(map(str.isidentifier, types.values())):
        schema = pl.Schema({name: getattr(pl, dtype) for name, dtype in types.items()})
    else:
        # A user's own column may be of a type that has parameters, such as a list.
        schema = scan_file(opened(entries[0])).collect_schema()
    return _in_pieces(opened, pieces, schema)


def _in_pieces(
    opened: Callable[[Listed], Path], pieces: Mapping[str, list[Listed]], schema: pl.Schema
) -> pl.LazyFrame:
    def batches(
        columns: list[str] | None, wanted: pl.Expr | None, rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        """Polars means the first `rows` rows, and then those of them that are `wanted`."""
        narrowing = _on_treebank(wanted) if rows is None else ()
        names = pl.DataFrame({"treebank": list(pieces)}).filter(True, *narrowing).to_series()
        for entry in (each for name in names for each in pieces[name]):
            piece = scan_file(opened(entry))
            if rows is not None:
                piece = piece.head(rows)
                rows -= piece.select(pl.len()).collect().item()
            piece = piece if wanted is None else piece.filter(wanted)
            yield piece.select(schema.names() if columns is None else columns).collect()
            if rows == 0:
                return

    return register_io_source(batches, schema=schema)


def _on_treebank(condition: pl.Expr | None) -> Iterator[pl.Expr]:
    """The parts of a conjunction that ask about nothing but the treebank."""
    if condition is None:
        return
    parts = condition.meta.pop()
    if set(condition.meta.root_names()) == {"treebank"}:
        yield condition
    elif len(parts) == 2 and any(condition.meta.eq(a & b) for a, b in (parts, parts[::-1])):
        for part in parts:
            yield from _on_treebank(part)
