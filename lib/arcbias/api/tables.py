"""Workers read files, so an arc table that a study is given is first written to the cache."""

import hashlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import created
from arcbias._core.errors import ArcbiasError
from arcbias.treebank.checked import TreebankLike, arc_table_of, checked
from arcbias.treebank.layout import SPLITS, UNSPLIT, split_of, stem_of
from arcbias.treebank.writer import as_text


def as_file(source: TreebankLike, name: str, cache: Path) -> Path:
    """A path as it is, or a table as a file of this name."""
    if isinstance(source, str | PathLike):
        return Path(source)
    return _in_cache({name: _text_of(arc_table_of(source))}, cache) / name


def as_treebanks(source: TreebankLike, cache: Path) -> Path | str:
    """The same, but a table with several splits becomes a treebank's folder or a release."""
    if isinstance(source, str | PathLike):
        return source if isinstance(source, str) else Path(source)
    words = source.collect() if isinstance(source, pl.LazyFrame) else source
    if isinstance(words, pl.DataFrame) and {"treebank", "split"} <= {*words.columns}:
        names = words["treebank"].unique()
        if len(names) > 1 or UNSPLIT not in words["split"]:
            return as_release(words, cache) / (f"UD_{names[0]}" if len(names) == 1 else "")
    words = arc_table_of(words)
    name, text = _as_it_was(words) or ("table.conllu", _text_of(words))
    return _in_cache({name: text}, cache) / name


def as_release(words: pl.DataFrame, cache: Path) -> Path:
    """A folder that is laid out as a release of UD."""
    if not {"treebank", "split"} <= {*words.columns} or words.is_empty():
        raise ArcbiasError(
            "an arc table for a study needs rows, and the columns treebank and split"
        )
    texts: dict[str, bytes] = {}
    for (treebank,), own in words.group_by("treebank", maintain_order=True):
        splits = {split: part for (split,), part in own.group_by("split", maintain_order=True)}
        for split in splits:
            if Path(folder := f"UD_{treebank}").name != folder or split not in SPLITS:
                raise ArcbiasError(f"a study cannot take the split {split!r} of {treebank!r}")
        texts |= {f"{folder}/{name}": text for name, text in _files_of(splits).items()}
    return _in_cache(texts, cache)


def _files_of(splits: Mapping[str, pl.DataFrame]) -> dict[str, bytes]:
    """Under their own names, if those are the names of just these splits of one treebank."""
    splits = {split: checked(part) for split, part in splits.items()}
    files = {split: _as_it_was(part) for split, part in splits.items()}
    names = {each and each[0].replace(split, "") for split, each in files.items()}
    if len(names) == 1 and all(
        each and split_of(Path(each[0])) == split for split, each in files.items()
    ):
        return dict(filter(None, files.values()))
    return {f"table-{split}.conllu": _text_of(part) for split, part in splits.items()}


def _as_it_was(words: pl.DataFrame) -> tuple[str, bytes] | None:
    """Its own file's name, and a text with each word on its own line, if the table is still so.

    Blank lines stand for the sentences that were filtered out, so results can point to the file.
    """
    name, *others = words["file"].unique()
    if others or not name or stem_of(Path(name)) == name or Path(name).name != name:
        return None
    lines = "".join(as_text(words)).split("\n")
    rows = np.flatnonzero(pl.Series(lines).str.contains(r"^[0-9]+\t"))
    if words["line"].has_nulls() or len(rows) != len(words):
        return None
    blanks = np.diff(words["line"].to_numpy() - 1 - rows, prepend=0)
    if (blanks < 0).any() or blanks[words["id"].to_numpy() > 1].any():
        return None
    for word in np.flatnonzero(blanks):
        top = rows[word]
        while top and lines[top - 1]:
            top -= 1
        lines[top] = "\n" * int(blanks[word]) + lines[top]
    return name, "\n".join(lines).encode()


def _text_of(words: pl.DataFrame) -> bytes:
    return "".join(as_text(words)).encode()


def _in_cache(texts: Mapping[str, bytes], cache: Path) -> Path:
    """A folder with these files in it."""
    digest = hashlib.sha256(b"\0".join(name.encode() + text for name, text in texts.items()))
    folder = created(cache) / "releases" / "unpacked" / f"table-{digest.hexdigest()[:16]}"
    if not is_whole(folder):
        with publishing(folder) as draft:
            for name, text in texts.items():
                (draft / name).parent.mkdir(exist_ok=True)
                (draft / name).write_bytes(text)
    return folder
