"""Hashes of arcbias's own files, taken as it is imported, since a notebook outlives an edit."""

import hashlib
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = (".py", ".tsv", ".toml", ".html", ".css", ".js")
_ONLY_DRAW_OR_PRINT = ("cli", "report")


class Digests(NamedTuple):
    whole: str
    """It tells two checkouts of one version apart."""
    computing: str
    """Of all packages but those that only draw or print. A task's key has it."""


def digests_on_disk() -> Digests:
    root = Path(__file__).parent
    whole, computing = hashlib.sha256(), hashlib.sha256()
    for file in sorted(file for file in root.rglob("[!.]*") if file.suffix in _SUFFIXES):
        name = file.relative_to(root)
        content = f"{name.as_posix()}\0".encode() + file.read_bytes()
        whole.update(content)
        if name.parts[0] not in _ONLY_DRAW_OR_PRINT:
            computing.update(content)
    return Digests(whole.hexdigest()[:12], computing.hexdigest()[:12])


IMPORTED = digests_on_disk()
