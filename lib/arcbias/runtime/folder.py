"""Write a run folder. A file is arcbias's own if the manifest has the hash that it still has."""

import shutil
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

import polars as pl
from filelock import Timeout

from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import check_replaceable
from arcbias._core.storage import file_digest, locked, restrict, scan_file, write_parquet
from arcbias.runtime.manifest import (
    MANIFEST,
    Listed,
    files_by_table,
    is_of_report,
    is_unchanged,
    own_manifest,
    read_manifest,
    table_file,
    table_metadata,
    tables_digest,
    write_manifest,
)

Content = bytes | Path | Callable[[], bytes]
"""What a file is to hold, a file to copy, or a function that gives the content."""

_REMEDY = "move it, or choose another --out"


def store_table(table: pl.LazyFrame, file: Path, metadata: dict[str, str]) -> str:
    """Write a table, and give the file's SHA-256."""
    file.parent.mkdir(parents=True, exist_ok=True)
    write_parquet(table, file, metadata)
    return file_digest(file)


def store_tables(
    tables: Mapping[str, pl.DataFrame | pl.LazyFrame], folder: Path, provenance: Mapping[str, Any]
) -> dict[str, str]:
    """Write each table to a file of its own, and give the files' SHA-256."""
    metadata = table_metadata(provenance)
    return {
        table_file(name): store_table(table.lazy(), folder / table_file(name), metadata)
        for name, table in tables.items()
    }


class RunFolder:
    """Where one run writes. Files gather in `staging`, and `commit` puts them in place."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.staging = self.path / ".arcbias-staging" / uuid4().hex
        """It has a name of its own, as a killed run's workers may go on writing for a while."""

    def check_use(self, study: str, inputs: Sequence[Path] = ()) -> None:
        """Refuse if it holds another study's results, or some that this run is to read."""
        manifest = own_manifest(self.path)
        if (earlier := manifest.get("job", {}).get("study", study)) != study:
            raise ArcbiasError(
                f"{self.path} holds the results of {earlier}, which those of {study} would replace;"
                " choose another --out"
            )
        for entry in manifest.get("files", []):
            if (file := self.path / entry["path"]).exists():
                check_replaceable(file, True, _REMEDY, inputs)

    def check(self, names: Iterable[str], ignoring: Container[Listed] = ()) -> list[Listed]:
        """Refuse if writing these files would destroy another's. Gives the earlier run's files."""
        manifest = own_manifest(self.path)
        listed = (entry for entry in manifest.get("files", []) if entry not in ignoring)
        own = [entry for entry in listed if is_unchanged(self.path, entry)]
        replaceable = {entry["path"] for entry in own} | ({MANIFEST} if manifest else set())
        for name in (MANIFEST, *names):
            target = self.path / name
            for folder in filter(Path.is_file, target.parents):
                check_replaceable(folder, False, _REMEDY)
            if target.exists() or target.is_symlink():
                check_replaceable(target, name in replaceable, _REMEDY)
        return own

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other runs out, and provide an empty `staging`."""
        self.path.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self.path / ".arcbias-lock", wait=False))
            except Timeout:
                raise ArcbiasError(f"another run is writing to {self.path}") from None
            shutil.rmtree(self.staging.parent, ignore_errors=True)
            stack.callback(shutil.rmtree, self.staging.parent, ignore_errors=True)
            self.staging.mkdir(0o700, parents=True)
            yield

    def holds(self, plan: str) -> bool:
        """Whether it has the tables of the plan with this digest, all as they were left."""
        manifest = own_manifest(self.path)
        return manifest.get("plan") == plan and all(
            is_unchanged(self.path, entry) for entry in manifest["files"]
        )

    def is_edited(self, name: str) -> bool:
        entries = own_manifest(self.path).get("files", [])
        versions = [entry for entry in entries if entry["path"] == name]
        is_there = bool(versions) and (self.path / name).is_file()
        return is_there and not any(is_unchanged(self.path, entry) for entry in versions)

    def adopt(self, name: str, details: Mapping[str, Any]) -> None:
        """Let a later run replace an edited file, since `details` now keeps what it says."""
        manifest = own_manifest(self.path)
        files = [entry for entry in manifest["files"] if entry["path"] != name]
        files.append({"path": name, "sha256": file_digest(self.path / name)})
        write_manifest(self.path, {**manifest, **details, "plan": None, "files": files})

    def amend(self, details: Mapping[str, Any]) -> None:
        """Record another run that came to the same tables."""
        write_manifest(self.path, {**read_manifest(self.path), **details})

    def move_aside(self) -> Path:
        """Move the run's own files to a new folder beside this one, and give its name."""
        here = self.path.resolve()
        names = (here.with_name(f"{here.name}.{number}") for number in count(1))
        aside = next(name for name in names if not name.exists() and not name.is_symlink())
        aside.mkdir()
        shutil.copymode(here, aside)
        shutil.copy2(here / MANIFEST, aside)
        for entry in self.check(()):
            (aside / entry["path"]).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(here / entry["path"], aside / entry["path"])
            self._remove(entry)
        (here / MANIFEST).unlink()
        return aside

    def restrict(self, sources: Sequence[Path], ignoring: Path | None = None) -> None:
        """Make the staged files no more open than those that they were made from."""
        if files := [file for file in self.staging.rglob("*") if file.is_file()]:
            restrict(files[0], sources, ignoring)
        for file in files[1:]:
            restrict(file, files[:1])

    def commit(self, digests: Mapping[str, str], details: Mapping[str, Any]) -> None:
        """Swap the earlier run's files for the staged ones. Meanwhile the folder does not open."""
        old = self.check(digests)
        new = [{"path": name, "sha256": digest} for name, digest in digests.items()]
        schemas = {
            table: scan_file(self.staging / entries[0]["path"]).collect_schema()
            for table, entries in files_by_table(new).items()
        }
        tables = {
            table: {name: str(dtype) for name, dtype in schema.items()}
            for table, schema in schemas.items()
        }
        origin = {key: details[key] for key in ("job", "place") if key in details}
        write_manifest(self.path, {"complete": False, **origin, "files": old + new})
        self._swap(old, new)
        write_manifest(self.path, {"complete": True, **details, "tables": tables, "files": new})

    def attach(
        self, contents: Mapping[str, bytes], made_from: Mapping[str, Any], view: str | None = None
    ) -> None:
        """Put a report's files in a finished run, in place of earlier ones of the same view."""
        manifest = read_manifest(self.path)
        if tables_digest(manifest) != tables_digest(made_from):
            raise ArcbiasError(f"another run replaced the tables in {self.path}; try again")
        kept = [
            each for each in manifest["files"] if not is_of_report(each) or each.get("view") != view
        ]
        old = self.check(contents, ignoring=kept)
        new = []
        for name, content in contents.items():
            (self.staging / name).parent.mkdir(exist_ok=True)
            (self.staging / name).write_bytes(content)
            entry = {"path": name, "sha256": file_digest(self.staging / name)}
            new.append(entry | ({"view": view} if view else {}))
        self.restrict([self.path / entry["path"] for entry in kept if not is_of_report(entry)])
        write_manifest(self.path, {**manifest, "plan": None, "files": kept + old + new})
        self._swap(old, new)
        write_manifest(self.path, {**manifest, "files": kept + new})

    def _swap(self, old: Iterable[Listed], new: Sequence[Listed]) -> None:
        for entry in new:
            restrict(self.staging / entry["path"], [self.path / entry["path"]])
        for entry in old:
            self._remove(entry)
        for entry in new:
            (self.path / entry["path"]).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.staging / entry["path"], self.path / entry["path"])

    def _remove(self, entry: Listed) -> None:
        (self.path / entry["path"]).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in PurePosixPath(entry["path"]).parents[:-1]:
                (self.path / folder).rmdir()
