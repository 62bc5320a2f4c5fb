"""Find the treebanks at a path: a file, a treebank's folder, or a folder of those.

Every treebank file in a folder is read once, or the folder is refused.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arcbias._core.errors import TreebankError
from arcbias.treebank.names import release_version, select_names, treebank_name

SPLITS = ("train", "dev", "test")
UNSPLIT = "all"
"""The split of a file whose name gives none."""

NO_SPLITS = "no-splits"
"""A file of this name says that the files beside it are documents, whatever they are called."""

STORED = ".arc-table"
"""The ending of a Parquet file that holds a user's table, as arcbias has checked and stored it."""

_SUFFIX = re.compile(r"\.conll[ux]?p?(?:\.txt)?(?:\.(?:gz|bz2|xz|zst))?$", re.IGNORECASE)
_SPLIT = re.compile(
    r"(?:(?P<prefix>.*)[-_. ])?"
    r"(?:(?P<train>train(?:ing)?)|(?P<dev>dev(?:el|elopment)?|val(?:id|idation)?)|(?P<test>test))"
    r"(?P<part>[-_. 0-9].*)?",
    re.IGNORECASE,
)
LOOKED_FOR = (
    "looked for .conllu, .conllup, .conll and .conllx files, plain or compressed, such as"
    " train.conllu or UD_English-EWT/en_ewt-ud-train.conllu"
)
_VERSION = re.compile(
    r"(?<![a-z])(?:(?:v|ver|version|rev)[-_. ]?[0-9]|(?:old|new|copy|final|bak|backup|orig)\b)",
    re.IGNORECASE,
)
"""What tells versions of a file apart, and not the parts of a split."""
_NOT_DATA = ("not-to-release", "__MACOSX")
_DEEPEST_FOLDER = 2
_MOST_NAMED = 8


@dataclass(frozen=True)
class TreebankFiles:
    """A treebank's name and files."""

    name: str
    release: str | None
    folder: Path
    files: tuple[Path, ...]

    @property
    def language(self) -> str:
        return self.name.partition("-")[0]

    def splits(self) -> dict[str, list[Path]]:
        """The files of each split, in name order. Raises TreebankError if they are ambiguous."""
        if not self.files:
            raise TreebankError(self.folder, None, f"no treebank files; {LOOKED_FOR}")
        splits: dict[str, list[Path]] = {split: [] for split in (*SPLITS, UNSPLIT)}
        for file in self.files:
            splits[split_of(file)].append(file)
        for split, files in splits.items():
            if len(files) > 1 and not _are_parts(files, split):
                names = ", ".join(file.name for file in files)
                cause = f"cannot tell which file is the {split} split: {names}; keep only one here"
                raise TreebankError(self.folder, None, cause + _or_documents(self.folder, split))
        return {split: files for split, files in splits.items() if files}

    def training_files(self) -> list[Path]:
        """Its training split or, if no file's name gives a split, all its files."""
        splits = self.splits()
        if not (files := splits.get("train") or splits.get(UNSPLIT)):
            cause = "has no training split; name the file to train on"
            raise TreebankError(self.folder, None, cause)
        return files


def find_treebanks(path: Path) -> list[TreebankFiles]:
    """The treebanks at a path, by name. Raises TreebankError if there are none."""
    if not path.exists():
        raise TreebankError(path, None, f"no such file or folder; {LOOKED_FOR}")
    if not path.is_dir():
        return [_lone_file(path)]
    found: dict[str, TreebankFiles] = {}
    for treebank in _search(path, None, _DEEPEST_FOLDER):
        if (twin := found.setdefault(treebank.name, treebank)) is not treebank:
            cause = f"{twin.folder} and {treebank.folder} are both {treebank.name}; name only one"
            raise TreebankError(path, None, cause)
    if not any(treebank.files for treebank in found.values()):
        raise TreebankError(path, None, f"no treebanks in this folder; {LOOKED_FOR}")
    read = {file for treebank in found.values() for file in treebank.files}
    if strays := [file for file in every_file(path) if file not in read]:
        cause = (
            f"cannot tell which treebank and split {_listed(strays, path)} would belong to, beside"
            f" {_listed(sorted(read), path)}. Move or rename the strays, or name what is to be read"
        )
        is_among_splits = any(file.parent == strays[0].parent for file in read)
        raise TreebankError(path, None, cause + is_among_splits * _or_documents(strays[0].parent))
    return [found[name] for name in sorted(found)]


def every_file(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The treebank files in a folder, at any depth."""
    files, folders = _contents(folder)
    yield from files
    above |= {folder.resolve()}
    for inner in folders:
        if inner.resolve() not in above:
            yield from every_file(inner, above)


def joined(treebanks: Iterable[TreebankFiles]) -> list[TreebankFiles]:
    """The treebanks of several paths, with each file once, and with namesakes told apart.

    Those of one name get their folders' names for releases, unless they have different ones.
    """
    by_folder: dict[tuple[Path, str], TreebankFiles] = {}
    seen: set[Path] = set()
    for treebank in treebanks:
        files = tuple(file for file in treebank.files if file.resolve() not in seen)
        seen.update(file.resolve() for file in files)
        key = treebank.folder.resolve(), treebank.name
        if key in by_folder:
            by_folder[key] = replace(by_folder[key], files=by_folder[key].files + files)
        elif files or not treebank.files:
            by_folder[key] = replace(treebank, files=files)
    unique = list(by_folder.values())
    return [_told_apart(each, [t for t in unique if t.name == each.name]) for each in unique]


def training_files(paths: Iterable[Path]) -> list[Path]:
    """The files to train on: each file itself and each folder's training split, with none twice."""
    files = (
        file for path in paths for file in (_training_split(path) if path.is_dir() else [path])
    )
    return list({file.resolve(): file for file in files}.values())


def dev_files(paths: Iterable[Path]) -> list[Path]:
    """The dev splits of those paths that are folders."""
    treebanks = (each for path in paths if path.is_dir() for each in find_treebanks(path))
    files = (file for treebank in treebanks for file in treebank.splits().get("dev", []))
    return list({file.resolve(): file for file in files}.values())


def select_treebanks(
    treebanks: Sequence[TreebankFiles], names: Iterable[str]
) -> list[TreebankFiles]:
    chosen = select_names([treebank.name for treebank in treebanks], names)
    return [treebank for treebank in treebanks if treebank.name in chosen]


def _or_documents(folder: Path, split: str | None = None) -> str:
    way_out = (
        f". If the files are documents, and no splits, make an empty file {folder / NO_SPLITS}"
    )
    return "" if split == UNSPLIT else way_out


def _training_split(folder: Path) -> list[Path]:
    treebank, *others = find_treebanks(folder)
    if others:
        raise TreebankError(folder, None, f"holds {1 + len(others)} treebanks; name one of them")
    return treebank.training_files()


def _told_apart(treebank: TreebankFiles, namesakes: Sequence[TreebankFiles]) -> TreebankFiles:
    releases = [each.release for each in namesakes]
    if len(namesakes) == 1 or (treebank.release and releases.count(treebank.release) == 1):
        return treebank
    folders = [_absolute(each.folder) for each in namesakes]
    own = _absolute(treebank.folder)
    if len({folder.parent for folder in folders}) == len(folders):
        folders, own = [folder.parent for folder in folders], own.parent
    # As little of the path as will do, since the rest may name the user.
    ends = (own.parts[-size:] for size in range(1, len(own.parts) + 1))
    unique = (end for end in ends if sum(each.parts[-len(end) :] == end for each in folders) == 1)
    return replace(treebank, release="/".join(next(unique, own.parts[-1:])))


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its treebank files and its folders, less what UD itself does not release."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise TreebankError(folder, None, f"cannot be read: {error.strerror}") from None
    files = [entry for entry in entries if _SUFFIX.search(entry.name) and not entry.is_dir()]
    folders = [each for each in entries if each.is_dir() and each.name not in _NOT_DATA]
    is_ud = _absolute(folder).name.startswith("UD_")
    return [file for file in files if not (is_ud and "-ud-sample" in file.name)], folders


def _search(folder: Path, release: str | None, depth: int) -> list[TreebankFiles]:
    files, folders = _contents(folder)
    here = _absolute(folder)
    holds_ud_folders = any(entry.name.startswith("UD_") for entry in folders)
    is_treebank = here.name.startswith("UD_") or any(split_of(file) != UNSPLIT for file in files)
    if holds_ud_folders or not is_treebank:
        inner_release = release_version(here) or release or here.name
        below = [
            treebank
            for entry in (folders if depth else [])
            for treebank in _search(entry, inner_release, depth - 1)
        ]
        if below or not files:
            return below
    return _treebanks_in(folder, files, release or release_version(here.parent))


def _treebanks_in(folder: Path, files: list[Path], release: str | None) -> list[TreebankFiles]:
    """One treebank, unless the files' names start differently, as `de-train` and `en-train` do."""
    by_prefix = defaultdict(list)
    for file in files:
        if match := _split_in(file):
            by_prefix[match["prefix"] or ""].append(file)
    name = treebank_name(_absolute(folder).name)
    if len(by_prefix) <= 1:
        return [TreebankFiles(name, release, folder, tuple(next(iter(by_prefix.values()), files)))]
    return [
        TreebankFiles(prefix.removesuffix("-ud") or name, release, folder, tuple(group))
        for prefix, group in by_prefix.items()
    ]


def _lone_file(file: Path) -> TreebankFiles:
    folder = _absolute(file).parent
    if folder.name.startswith("UD_"):
        return TreebankFiles(
            treebank_name(folder.name), release_version(folder.parent), folder, (file,)
        )
    return TreebankFiles(lone_name(file, folder.name), None, folder, (file,))


def lone_name(file: Path, folder: str) -> str:
    """That of the treebank which one file makes. A file called `test` takes its `folder`'s."""
    match = _split_in(file)
    return (match["prefix"] or folder).removesuffix("-ud") if match else stem_of(file)


def _are_parts(files: list[Path], split: str) -> bool:
    """Whether files belong end to end, and are not copies or versions of one another."""
    stems = [stem_of(file) for file in files]
    if len(set(stems)) < len(stems):
        return False
    parts = (match and match["part"] for match in map(_SPLIT.fullmatch, stems))
    return split == UNSPLIT or (
        split == "train" and all(part and not _VERSION.search(part) for part in parts)
    )


def split_of(file: Path) -> str:
    """The split that a file's name gives."""
    return split_named(stem_of(file)) if _split_in(file) else UNSPLIT


def split_named(name: str) -> str:
    """The split that a word such as `valid` or `Test` stands for."""
    match = _SPLIT.fullmatch(name)
    return next(split for split in SPLITS if match[split]) if match else UNSPLIT


def _split_in(file: Path) -> re.Match[str] | None:
    match = _SPLIT.fullmatch(stem_of(file))
    return None if match and (file.parent / NO_SPLITS).exists() else match


def stem_of(file: Path) -> str:
    """Its name without endings such as `.conllu.gz`."""
    return _SUFFIX.sub("", file.name.removesuffix(STORED))


def _absolute(path: Path) -> Path:
    """Without `.` and `..`, but a link keeps the name that the user gave it."""
    return Path(os.path.normpath(path.absolute()))


def _listed(files: Sequence[Path], folder: Path) -> str:
    names = ", ".join(str(file.relative_to(folder)) for file in files[:_MOST_NAMED])
    return names + (f" and {len(files) - _MOST_NAMED:,} more" if len(files) > _MOST_NAMED else "")
