"""A job names its inputs by paths, so a table or a pipe among its keys is stored first."""

import re
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.text import is_stream
from arcbias.releases.given import stored_split, stored_stream, stored_treebanks
from arcbias.tools.evaluate.job import EVALUATE
from arcbias.tools.evaluate.pairing import system_names
from arcbias.treebank.checked import arc_table_of


def with_paths(values: Mapping[str, Any], cache: Path) -> dict[str, Any]:
    """A job's keys, with every input where workers can read it."""
    streams: set[Path] = set()

    def path_of(given: Any, split: str | None = None) -> Any:
        """A table with the name of a `split` is taken whole."""
        if _is_table(given):
            words = arc_table_of(given)
            if not split:
                return str(stored_treebanks(words, cache))
            return str(stored_split(words, _one_treebank(words) or split, cache))
        if not _is_stream(given):
            return fspath(given) if isinstance(given, PathLike) else given
        if (path := _path(given)) in streams:
            raise ArcbiasError(f"{path} is given twice, and a pipe can be read only once")
        streams.add(path)
        return str(stored_stream(path, cache))

    is_scored = values.get("study") == EVALUATE
    own = {
        key: path_of(values[key], "gold" if is_scored else None)
        for key in ("treebanks", "old")
        if key in values
    }
    if _is_stream(values.get("test")):
        own["test"] = path_of(values["test"])
    if is_scored and isinstance(systems := _named(values.get("systems")), Mapping):
        own["systems"] = {name: path_of(each, "parse") for name, each in systems.items()}
    return {**values, **own}


def _one_treebank(words: pl.DataFrame) -> str | None:
    """Its name, if the table has one that a file can have."""
    names = words["treebank"].cast(pl.String).unique() if "treebank" in words else [None]
    if len(names) > 1:
        raise ArcbiasError(
            f"evaluate takes the table of one treebank, and this has {len(names)}. To weigh them"
            " alike, write each to a file with arcbias.write, and give the folders"
        )
    return names[0] if re.fullmatch(r"\w[\w -]*", names[0] or "") else None


def _named(systems: Any) -> Any:
    """What is stored loses its name, so a list that has such a parse is given names beforehand."""
    if not isinstance(systems, list | tuple):
        return systems
    if any(map(_is_table, systems)):
        raise ArcbiasError('an arc table has no name, so give one: evaluate(gold, {"mine": table})')
    if not any(map(_is_stream, systems)):
        return systems
    return dict(zip(system_names(list(map(_path, systems)), None), systems, strict=True))


def _is_table(given: Any) -> bool:
    return hasattr(type(given), "collect_schema") or hasattr(type(given), "__arrow_c_stream__")


def _is_stream(given: Any) -> bool:
    return isinstance(given, str | PathLike) and is_stream(_path(given))


def _path(given: str | PathLike[str]) -> Path:
    return Path("/dev/stdin" if fspath(given) == "-" else given)
