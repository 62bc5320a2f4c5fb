"""Find a corpus's files, and name each without saying where on the machine it lies."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import is_stream
from arcbias.treebank.layout import NO_SPLITS

_ABOUT_THE_FOLDER = re.compile(
    rf"(?i)(?:readme|licen[cs]e|copying)(?:\.(?:txt|md|rst))?|{NO_SPLITS}|thumbs\.db|desktop\.ini"
)
_ENDINGS = re.compile(r"(?<=.)(?:\.[A-Za-z]\w{0,7}){1,2}$")

log = logging.getLogger(__name__)


class CorpusFile(NamedTuple):
    path: Path
    name: str
    """Its path from the folder that the user has named."""


def corpus_files(
    inputs: Sequence[Path], but: Sequence[Path], is_result: Callable[[Path], bool]
) -> list[CorpusFile]:
    """Each once, a folder's in the order of their names.

    Within a folder, `but` are passed over, and so is any folder that `is_result`.
    """
    if not inputs:
        raise ArcbiasError("name at least one file or folder of documents")
    unwanted, seen, files = {each.resolve() for each in but}, set(), []
    for given, start in zip(inputs, _told_apart(inputs), strict=True):
        if not given.exists():
            raise TreebankError(given, None, "no such file or folder")
        inside = _files_in(given, given.resolve(), unwanted, is_result)
        found = inside if given.is_dir() else [(given, ())]
        for path, parts in found:
            # Two links to one file, or a file and its folder, would count it twice.
            status = path.stat() if path.exists() else path.lstat()
            if (identity := (status.st_dev, status.st_ino or path)) not in seen:
                seen.add(identity)
                name = "/".join((*start, *parts))
                files.append(CorpusFile(path, name.encode(errors="backslashreplace").decode()))
    if not files:
        raise TreebankError(inputs[0], None, "has no files")
    return files


def corpus_name(inputs: Sequence[Path]) -> str:
    """What stands in the column `treebank`."""
    first, *others = inputs
    name = "" if others or is_stream(first) else _absolute(first).name
    name = name if first.is_dir() else _ENDINGS.sub("", name)
    return name if name and name.isprintable() else "corpus"


def _told_apart(inputs: Sequence[Path]) -> list[tuple[str, ...]]:
    """As few of the last parts of each path as will do. A lone folder needs none."""
    paths = [_absolute(each).parts[1:] for each in inputs]
    if len(inputs) == 1 and inputs[0].is_dir():
        return [()]
    size = 1
    while len({each[-size:] for each in paths}) < len({*paths}):
        size += 1
    return [each[-size:] for each in paths]


def _files_in(
    folder: Path,
    place: Path,
    unwanted: set[Path],
    is_result: Callable[[Path], bool],
    above: tuple[str, ...] = (),
) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """`place` is where the folder really is. No folder is entered twice."""
    unwanted.add(place)
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda each: each.name)
    for entry in entries:
        path, parts = folder / entry.name, (*above, entry.name)
        own = path.resolve() if entry.is_symlink() else place / entry.name
        if entry.name.startswith((".", "__MACOSX")) or entry.name.endswith("~") or own in unwanted:
            continue
        if entry.is_dir():
            yield from () if is_result(path) else _files_in(path, own, unwanted, is_result, parts)
        elif _ABOUT_THE_FOLDER.fullmatch(entry.name):
            log.info("%s is taken for no document; name it to have it annotated", path)
        elif entry.is_file() or not path.exists():
            yield path, parts


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
