"""The layout of a run folder: Parquet tables, and a manifest that lists them with their hashes."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import FIGURES, REPORT
from arcbias._core.storage import file_digest, parquet_metadata, public_name, replacing

FORMAT_VERSION = 3
"""Since 3, a treebank's piece of a table may come in several parts."""
MANIFEST = "manifest.json"
PAGE = "page.json"
"""The report's blocks and chart specifications, so that it can be made again without its study."""
_PIECE = "name"
"""The key in a piece's path. Were it `treebank`, Arrow would refuse the column of that name."""
_FORMAT = "arcbias run"
_MANIFEST_ALONE = ("inputs", "archives", "trained_on", "parses", "models")
"""They grow with the number of treebanks, and so does the number of files."""

Manifest = dict[str, Any]
Listed = dict[str, str]
"""A file's `path` and `sha256`. One of a report on a chosen bin or treebank also has a `view`."""


def table_file(table: str, treebank: str | None = None, part: int | None = None) -> str:
    """Where a table lies in a run folder, or one treebank's piece of it, or a part of that."""
    if treebank is None:
        return f"{table}.parquet"
    inner = "" if part is None else f"{part:06}/"
    return f"{table}/{_PIECE}={escaped(treebank)}/{inner}{table}.parquet"


def escaped(treebank: str) -> str:
    """A name that is one part of a path, and no pattern."""
    return re.sub(r"[%=/\\*?\[\]]", lambda match: f"%{ord(match[0]):02X}", treebank)


def table_metadata(provenance: Mapping[str, Any]) -> dict[str, str]:
    kept = {key: value for key, value in provenance.items() if key not in _MANIFEST_ALONE}
    return parquet_metadata({"format_version": FORMAT_VERSION, **kept})


def place_digest(treebanks: str | None) -> str:
    """Tells one source of treebanks from another, and does not say where either lies."""
    path = Path(treebanks or "").expanduser()
    place = path.resolve() if treebanks and path.exists() else treebanks
    return hashlib.sha256(ascii(str(place)).encode()).hexdigest()[:16]


def is_run(path: Path) -> bool:
    return path.is_dir() and bool(own_manifest(path) or (path / table_file("splits")).exists())


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a finished run."""
    manifest = own_manifest(folder)
    if not manifest:
        raise ArcbiasError(
            f"{folder} is not a run folder: its {MANIFEST} is missing, damaged or not from arcbias"
        )
    if not manifest["complete"]:
        raise ArcbiasError(f"the run in {folder} was stopped as it was stored; run it again")
    return manifest


def own_manifest(folder: Path) -> Manifest:
    """Empty if the folder holds no run, finished or not."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        return {}
    if manifest["format_version"] > FORMAT_VERSION:
        raise ArcbiasError(
            f"{folder} has format {manifest['format_version']}, and this arcbias reads up to"
            f" {FORMAT_VERSION}; upgrade arcbias"
        )
    return _without_paths(manifest) if manifest["format_version"] == 1 else manifest


def write_manifest(folder: Path, content: Mapping[str, Any]) -> None:
    manifest = {"format": _FORMAT, "format_version": FORMAT_VERSION, **content}
    with replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n")


def has_report(folder: Path) -> bool:
    """Whether a run went on to its very end."""
    manifest = own_manifest(folder)
    is_listed = any(entry["path"] == REPORT for entry in manifest.get("files", []))
    return is_listed and manifest["complete"] and (folder / REPORT).exists()


def is_unchanged(folder: Path, entry: Listed) -> bool:
    name = PurePosixPath(entry["path"])
    inside = not name.is_absolute() and ".." not in name.parts
    return inside and (folder / name).is_file() and file_digest(folder / name) == entry["sha256"]


def is_of_report(entry: Listed) -> bool:
    return "view" in entry or entry["path"].split("/")[0] in (REPORT, FIGURES, PAGE)


def files_by_table(entries: Iterable[Listed]) -> dict[str, list[Listed]]:
    tables: dict[str, list[Listed]] = {}
    for entry in entries:
        if entry["path"].endswith(".parquet"):
            tables.setdefault(PurePosixPath(entry["path"]).stem, []).append(entry)
    return tables


def tables_digest(manifest: Mapping[str, Any]) -> str:
    """It changes when any table does."""
    tables = json.dumps(files_by_table(manifest["files"]), sort_keys=True)
    return hashlib.sha256(tables.encode()).hexdigest()


def _without_paths(manifest: Manifest) -> Manifest:
    """Format 1 stored paths whole."""
    job = manifest["job"]
    manifest.setdefault("place", place_digest(job.get("treebanks")))
    job |= {key: public_name(job[key]) for key in ("treebanks", "test") if key in job}
    for run in manifest.get("runs", []):
        run["folder"] = public_name(run["folder"])
    return manifest
