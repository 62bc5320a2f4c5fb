"""The names of treebanks and releases."""

import csv
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

from arcbias._core.errors import ArcbiasError, unknown

_RELEASE = re.compile(r"(?:ud-treebanks-v|[rv])?(\d+\.\d+)")
_GIT_REFERENCE = re.compile(r"^(UD_.+)-(?:r\d+\.\d+|master|main|dev)$")
"""What GitHub adds to the name of the folder in an archive."""


def treebank_name(folder_name: str) -> str:
    """A folder's name without `UD_`. An old UD name becomes today's."""
    folder_name = _GIT_REFERENCE.sub(r"\1", folder_name)
    while folder_name in _renamed():
        folder_name = _renamed()[folder_name]
    return folder_name.removeprefix("UD_")


def release_version(folder: Path) -> str | None:
    """The version in the name of a folder such as `ud-treebanks-v2.1`."""
    match = _RELEASE.fullmatch(folder.name)
    return match[1] if match else None


def select_names(known: Sequence[str], names: Iterable[str]) -> list[str]:
    """Those meant by `names`, which may be old ones, start with `UD_`, or differ in case."""
    chosen = set()
    for name in names:
        spellings = [name, treebank_name(f"UD_{name.removeprefix('UD_')}")]
        matches = [each for each in known if each in spellings] or [
            each for each in known if each.lower() == spellings[1].lower()
        ]
        if not matches:
            raise unknown("treebank", name, known)
        chosen.update(matches)
    return [each for each in known if each in chosen]


def one_name(known: Sequence[str], name: str) -> str:
    """The one treebank that `name` means. A language will do if it has only one."""
    same = [each for each in known if each.lower() == name.lower()]
    of_language = [each for each in known if each.partition("-")[0].lower() == name.lower()]
    matches = [name] if name in known else same or of_language or select_names(known, [name])
    if len(matches) > 1:
        raise ArcbiasError(f"{name!r} could be any of {', '.join(matches)}; name one")
    return matches[0]


@cache
def _renamed() -> dict[str, str]:
    table = files(__package__).joinpath("renamed.tsv").read_text("utf-8").splitlines()
    return {row["old"]: row["new"] for row in csv.DictReader(table, delimiter="\t")}
