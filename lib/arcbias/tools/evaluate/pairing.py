"""Name the gold files and the systems, and find each system's parse of each gold file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from os.path import normpath
from pathlib import Path
from typing import NamedTuple

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias.treebank.layout import LOOKED_FOR, every_file, split_of, stem_of
from arcbias.treebank.names import treebank_name


class Pairing(NamedTuple):
    """Which files are to be compared."""

    gold: dict[str, Path]
    """By the treebank's name."""
    parses: dict[str, dict[str, list[Path]]]
    """By treebank and system, the files that could be its parse. There should be just one."""
    strays: list[Path]
    """The systems' files that pair with no gold file."""


def system_names(paths: Sequence[Path], gold: Path | None) -> list[str]:
    """After their files or folders. Where two have one name, as much of the path as parts them."""
    whole = [Path(normpath(path.absolute())) for path in paths]
    parts = [(*path.parts[1:-1], stem_of(path)) for path in whole]
    # In udpipe/test.conllu and stanza/test.conllu, the folders are what names the systems.
    gold_names = {stem_of(file) for file in _files_at(gold)} if gold else set()
    if len(parts) == 1 and parts[0][-1] in gold_names and paths[0].is_file():
        parts = [parts[0][:-1] or parts[0]]
    while len(set(parts)) > 1 and len({each[-1:] for each in parts}) == 1:
        parts = [each[:-1] for each in parts]
    names = []
    for own in parts:
        ends = (own[-size:] for size in range(1, len(own) + 1))
        unique = (end for end in ends if sum(each[-len(end) :] == end for each in set(parts)) == 1)
        names.append("/".join(next(unique, own)))
    return names


def paired(gold: Path, systems: Mapping[str, Path]) -> Pairing:
    """Two files are a pair whatever their names. In a folder, the names have to agree.

    A parse is named as the gold file is, or after its treebank. Endings such as `.gz` do not count.
    """
    for path in (gold, *systems.values()):
        if not path.exists():
            raise TreebankError(path, None, "no such file or folder")
    files = {name: _files_at(path) for name, path in systems.items()}
    stems = {stem_of(file) for own in files.values() for file in own}
    # A UD release has training files too, which nobody means to be scored on.
    candidates = _files_at(gold)
    wanted = [
        each
        for each in candidates
        if split_of(each) not in ("train", "dev") or stem_of(each) in stems
    ]
    if not (wanted := wanted or candidates):
        raise TreebankError(gold, None, f"no treebank files; {LOOKED_FOR}")
    uses = Counter(map(stem_of, wanted))
    named: dict[str, Path] = {}
    for file in wanted:
        name = _name(file, gold, uses[stem_of(file)] == 1)
        if (twin := named.setdefault(name, file)) != file:
            raise ArcbiasError(f"{twin} and {file} are both the gold file {name}; keep only one")

    def parses_of(name: str, file: Path, system: str) -> list[Path]:
        root = systems[system]
        if not gold.is_dir() and not root.is_dir():
            return [root]
        same_place = [each for each in files[system] if _key(each, root) == _key(file, gold)]
        spellings = {name, stem_of(file)} if uses[stem_of(file)] == 1 else {name}
        return same_place or [each for each in files[system] if stem_of(each) in spellings]

    parses = {
        name: {system: parses_of(name, file, system) for system in systems}
        for name, file in named.items()
    }
    used = {file for by_system in parses.values() for own in by_system.values() for file in own}
    if not used:
        raise ArcbiasError(
            f"no system has a file with the name of a gold file, such as {wanted[0].name}"
        )
    return Pairing(
        named, parses, [file for own in files.values() for file in own if file not in used]
    )


def _files_at(path: Path) -> list[Path]:
    return list(every_file(path)) if path.is_dir() else [path]


def _key(file: Path, root: Path) -> str:
    folders = file.relative_to(root).parts[:-1]
    return "-".join((*folders, stem_of(file)))


def _name(file: Path, root: Path, is_unique: bool) -> str:
    folder = file.absolute().parent.name
    if folder.startswith("UD_") and split_of(file) == "test":
        return treebank_name(folder)
    return stem_of(file) if is_unique else _key(file, root)
