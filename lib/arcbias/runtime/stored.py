"""Read a run folder's tables. No file is read before its hash has been checked."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import polars as pl
from polars.io.plugins import register_io_source

from arcbias._core.errors import ArcbiasError
from arcbias.runtime.inputs import scan_file
from arcbias.runtime.manifest import Listed, Manifest, files_by_table, is_unchanged, table_file


def verified(folder: Path, entry: Listed) -> Path:
    file = folder / entry["path"]
    if not file.is_file():
        raise ArcbiasError(f"{file} is missing; run the job again to restore it")
    if not is_unchanged(folder, entry):
        raise ArcbiasError(
            f"{file} has been damaged or edited since the run wrote it; move it away, and run the"
            " job again to restore it"
        )
    return file


def stored_table(folder: Path, manifest: Manifest, table: str) -> pl.LazyFrame:
    """Where each treebank has a file, a query checks and opens only those that it needs."""
    entries = files_by_table(manifest["files"])[table]
    if entries[0]["path"] == table_file(table):
        return scan_file(verified(folder, entries[0]))
    pieces = {
        unquote(PurePosixPath(entry["path"]).parent.name.partition("=")[2]): entry
        for entry in entries
    }
    schema = {name: getattr(pl, dtype) for name, dtype in manifest["tables"][table].items()}
    return _in_pieces(folder.absolute(), pieces, pl.Schema(schema))


def _in_pieces(folder: Path, pieces: Mapping[str, Listed], schema: pl.Schema) -> pl.LazyFrame:
    def batches(
        columns: list[str] | None, wanted: pl.Expr | None, rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        """Polars means the first `rows` rows, and then those of them that are `wanted`."""
        narrowing = _on_treebank(wanted) if rows is None else ()
        for name in pl.DataFrame({"treebank": list(pieces)}).filter(True, *narrowing).to_series():
            piece = scan_file(verified(folder, pieces[name]))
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
