"""Workers read files, so an arc table that a study is given is first written to the cache."""

import hashlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import polars as pl

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import created
from arcbias._core.errors import ArcbiasError
from arcbias.treebank.checked import TreebankLike, arc_table_of, checked
from arcbias.treebank.layout import UNSPLIT
from arcbias.treebank.writer import as_text


def as_file(source: TreebankLike, name: str, cache: Path) -> Path:
    """A path as it is, or a table as a file of this name."""
    if isinstance(source, str | PathLike):
        return Path(source)
    return _in_cache({name: "".join(as_text(arc_table_of(source))).encode()}, cache) / name


def as_treebanks(source: TreebankLike, name: str, cache: Path) -> Path | str:
    """The same, but a table with several splits becomes a treebank's folder or a release."""
    if isinstance(source, str):
        return source
    words = source.collect() if isinstance(source, pl.LazyFrame) else source
    if not isinstance(words, pl.DataFrame) or not {"treebank", "split"} <= {*words.columns}:
        return as_file(words, name, cache)
    names = words["treebank"].unique()
    if len(names) == 1 and UNSPLIT in words["split"]:
        return as_file(words, name, cache)
    return as_release(words, cache) / (f"UD_{names[0]}" if len(names) == 1 else "")


def as_release(words: pl.DataFrame, cache: Path) -> Path:
    """A folder that is laid out as a release of UD."""
    if not {"treebank", "split"} <= {*words.columns} or words.is_empty():
        raise ArcbiasError(
            "an arc table for a study needs rows, and the columns treebank and split"
        )
    texts = {}
    for (treebank, split), part in words.group_by("treebank", "split", maintain_order=True):
        if Path(name := f"UD_{treebank}").name != name or split not in ("train", "dev", "test"):
            raise ArcbiasError(f"a study cannot take the split {split!r} of {treebank!r}")
        texts[f"{name}/xx-ud-{split}.conllu"] = "".join(as_text(checked(part))).encode()
    return _in_cache(texts, cache)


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
