"""What this process knows of the files that it has read, and a table cannot carry.

A table has only its file's name, in the column `file`. From that name follow the file's
permissions, which bind whatever is made from the table, and the words that the file had, which tell
an edit from an irregularity of the file's own.
"""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.layout import every_file
from arcbias.treebank.surface import LAST_ID


class _Wording(NamedTuple):
    """Hashes of the words on some lines of a file."""

    lines: tuple[int, int]
    sentences: pl.Series
    tokens: pl.DataFrame
    """For each multiword token, its `place` in the file, and its `words`."""


_READ: dict[str, dict[Path, list[_Wording]]] = {}
"""By a file's name, and then by its path."""


def remember(path: Path, words: pl.DataFrame, goes_on: bool = False) -> None:
    """If it `goes_on`, the words are another piece of the file."""
    lines = words["line"][0], words["line"][-1]
    wording = _Wording(lines, _sentence_hashes(words), _token_hashes(words).drop("row"))
    files = _READ.setdefault(path.name, {})
    files[path.absolute()] = [*(files[path.absolute()] if goes_on else ()), wording]


def files_behind(*sources: object) -> list[Path]:
    """The files that some paths and tables stand for. Of two namesakes, a table stands for both."""
    files: list[Path] = []
    for source in sources:
        if isinstance(source, pl.DataFrame):
            files += [path for name in _file_names(source) for path in _READ.get(name, ())]
        elif isinstance(source, str | PathLike):
            path = Path(source).expanduser().absolute()
            files += every_file(path) if path.is_dir() else [path]
    return files


def are_as_read(words: pl.DataFrame) -> pl.Series:
    """For each sentence, whether its file had just these words on these lines."""
    known = [pl.Series(dtype=pl.UInt64), *(each.sentences for each in _wordings(words))]
    return _sentence_hashes(words).is_in(pl.concat(known).implode())


def outdated_tokens(words: pl.DataFrame) -> pl.Series:
    """The rows of the multiword tokens that are as their file had them, while a word is not."""
    if not (known := [each.tokens for each in _wordings(words)]):
        return pl.Series(dtype=pl.UInt32)
    read = pl.concat(known)
    return _token_hashes(words).join(read, "place", "semi").join(read, "words", "anti")["row"]


def _file_names(words: pl.DataFrame) -> list[str]:
    return words["file"].cast(pl.String).drop_nulls().unique().to_list() if "file" in words else []


def _wordings(words: pl.DataFrame) -> Iterator[_Wording]:
    first, last = words.select(first=pl.min("line"), last=pl.max("line")).fill_null(0).row(0)
    files = (each for name in _file_names(words) for each in _READ.get(name, {}).values())
    return (
        each for file in files for each in file if first <= each.lines[1] and each.lines[0] <= last
    )


def _sentence_hashes(words: pl.DataFrame) -> pl.Series:
    rows = words["line", "id", "form", "multiword_token"].hash_rows().to_numpy()
    return pl.Series(np.bitwise_xor.reduceat(rows, sentence_offsets(words)[:-1]))


def _token_hashes(words: pl.DataFrame) -> pl.DataFrame:
    rows = words["multiword_token"].is_not_null().arg_true()
    tokens = words["line", "id", "multiword_token"][rows].select(
        "line",
        row=rows,
        token=pl.col("multiword_token").str.extract(r"^[^\t]*\t([^\t]*)"),
        inside=pl.int_ranges(rows, pl.lit(rows) + LAST_ID - pl.col("id") + 1),
    )
    inner = tokens.explode("inside")
    inner = inner.with_columns(form=words["form"].gather(inner["inside"]))
    return inner.group_by("row").agg(
        place=pl.struct("line", "token").hash().first(),
        words=pl.struct(
            pl.col("token", "form").str.to_lowercase(), pl.col("inside") - pl.col("row")
        )
        .hash()
        .bitwise_xor(),
    )
