"""Hashes of arcbias's own files, taken as it is imported, since a notebook outlives an edit."""

import hashlib
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = (".py", ".pyi", ".tsv", ".toml", ".html", ".css", ".js")
_ONLY_DRAW_OR_PRINT = {"cli", "drawing", "page", "page.py"}


class Digests(NamedTuple):
    whole: str
    """It tells two checkouts of one version apart."""
    computing: str
    """Of all files but the pages and those that only draw or print. A task's key has it."""


def digests_on_disk() -> Digests:
    root = Path(__file__).parents[1]
    whole, computing = hashlib.sha256(), hashlib.sha256()
    for file in sorted(file for file in root.rglob("[!.]*") if file.suffix in _SUFFIXES):
        name = file.relative_to(root)
        content = f"{name.as_posix()}\0".encode() + file.read_bytes()
        whole.update(content)
        if _ONLY_DRAW_OR_PRINT.isdisjoint(name.parts):
            computing.update(content)
    return Digests(whole.hexdigest()[:12], computing.hexdigest()[:12])


IMPORTED = digests_on_disk()


def jobs_folder() -> Path:
    """The jobs that come with arcbias: in the package once installed, and beside `lib` before."""
    package = Path(__file__).parents[1]
    return package / "jobs" if (package / "jobs").is_dir() else package.parents[1] / "jobs"
