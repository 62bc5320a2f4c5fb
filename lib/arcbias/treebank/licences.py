"""The licence that a treebank's folder states."""

import re
from pathlib import Path

_STATED = re.compile(r"^License:[ \t]*(\S.{0,80}?)\s*$", re.MULTILINE)
"""The line that UD asks of every treebank's README."""
_CREATIVE_COMMONS = re.compile(r"creativecommons\.org/licenses/(by[a-z-]*)/(\d\.\d)")


def licence_in(folder: Path) -> str | None:
    """What its README says. Failing that, the one licence that its LICENSE links to."""
    for readme in _files(folder, "README*"):
        if stated := _STATED.findall(readme.read_text("utf-8", "replace")):
            return str(stated[-1])
    for file in _files(folder, "LICEN[CS]E*"):
        text = file.read_text("utf-8", "replace")
        linked = {f"CC {kind.upper()} {number}" for kind, number in _CREATIVE_COMMONS.findall(text)}
        named = set(re.findall(r"CC BY[A-Z-]* \d\.\d", text))
        return linked.pop() if len(linked) == 1 and named <= linked else f"see its {file.name}"
    return None


def _files(folder: Path, pattern: str) -> list[Path]:
    return sorted(file for file in folder.glob(pattern) if file.is_file())
