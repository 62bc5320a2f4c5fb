"""Read a file, a treebank or a release as an arc table."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias.errors import TreebankError, counted
from arcbias.treebank.arcs import ARC_SCHEMA, arc_table
from arcbias.treebank.faults import find_faults
from arcbias.treebank.layout import Treebank, find_treebanks
from arcbias.treebank.lines import DECLARATION, LineTable, line_tables
from arcbias.treebank.text import DEFAULT_ENCODING, read_text

_NAMING_COLUMNS = ("release", "treebank", "language", "split")
NAMED_ARC_SCHEMA = pl.Schema({**dict.fromkeys(_NAMING_COLUMNS, pl.String()), **ARC_SCHEMA})
_FEWEST_COPIED = 3

log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    """An arc table, and the `file`, `line` and `cause` of each sentence left out of it."""

    arcs: pl.DataFrame
    broken: pl.DataFrame


def read(
    path: str | PathLike[str], *, encoding: str = DEFAULT_ENCODING, skip_broken: bool = False
) -> pl.DataFrame:
    """Read CoNLL-U, CoNLL-U Plus or CoNLL-X, plain or gzipped, as a table with a row per word.

    `path` is a file, a treebank's folder, or a release. A folder's table starts with the columns
    `release`, `treebank`, `language` and `split`. A broken sentence raises TreebankError, unless
    `skip_broken` is set: then it is left out, and a logged warning gives the count.
    """
    path = Path(path).expanduser()
    if path.is_dir():
        parts = list(read_treebanks(find_treebanks(path), encoding, skip_broken))
    else:
        parts = [read_files([path], encoding, skip_broken)]
    warn_of_skipped(path, sum(len(part.broken) for part in parts))
    return pl.concat(part.arcs for part in parts)


def warn_of_skipped(source: object, sentences: int) -> None:
    if sentences:
        log.warning("%s: skipped %s", source, counted(sentences, "broken sentence"))


def read_treebanks(
    treebanks: Sequence[Treebank], encoding: str, skip_broken: bool
) -> Iterator[Loaded]:
    """Each split of each treebank in turn, with the columns that name it."""
    for treebank in treebanks:
        for split, files in treebank.splits().items():
            arcs, broken = read_files(files, encoding, skip_broken)
            yield Loaded(arcs.select(*naming_columns(treebank, split), pl.all()), broken)


def naming_columns(treebank: Treebank, split: str) -> list[pl.Expr]:
    """The columns that say which treebank and split a table belongs to."""
    names = (treebank.release, treebank.name, treebank.language, split)
    return [
        pl.lit(name, pl.String).alias(column)
        for column, name in zip(_NAMING_COLUMNS, names, strict=True)
    ]


def read_files(files: Sequence[Path], encoding: str, skip_broken: bool) -> Loaded:
    """Read the parts of one split. Sentences are numbered through all of them."""
    parts = [read_lines(read_text(file, encoding), file, skip_broken) for file in files]
    if len(parts) > 1:
        _refuse_copies(files, [part.arcs for part in parts])
    return _joined(parts)


def read_lines(pieces: Iterable[pl.DataFrame], path: Path | None, skip_broken: bool) -> Loaded:
    """Check the numbered lines of one file, and give their arcs."""
    loaded = _joined(_load(table, path, skip_broken) for table in line_tables(pieces, path))
    refuse_if_all_broken(*loaded, path)
    return loaded


def sound_part(
    table: LineTable, faults: pl.DataFrame, path: Path | None, skip_broken: bool
) -> tuple[LineTable, pl.DataFrame]:
    """A line table without its broken sentences, and the `file`, `line` and `cause` of each."""
    if not faults.is_empty():
        if not skip_broken:
            raise TreebankError(path, faults["line"][0], faults["cause"][0])
        sound = ~pl.col("sentence").is_in(faults["sentence"].implode()).fill_null(False)
        lines = table.lines.filter(sound | pl.col("text").str.contains(DECLARATION))
        table = table._replace(lines=lines, words=table.words.filter(sound))
    broken = faults.unique("sentence", keep="first", maintain_order=True).select(
        file=pl.lit(path and path.name, pl.String),
        line=pl.col("line").cast(pl.Int32),
        cause="cause",
    )
    return table, broken


def refuse_if_all_broken(words: pl.DataFrame, broken: pl.DataFrame, path: Path | None) -> None:
    if words.is_empty():
        _, line, cause = broken.row(0)
        raise TreebankError(path, line, f"{cause}; every sentence is broken")


def _refuse_copies(files: Sequence[Path], parts: Sequence[pl.DataFrame]) -> None:
    """Two versions of one text, joined as if they were its parts, would count it twice."""
    word = pl.when(form="_").then("upos").otherwise("form")
    sentences = pl.concat(
        part.group_by("sentence")
        .agg(text=pl.struct("id", word).hash().bitwise_xor(), words=pl.len())
        .unique("text")
        .select("text", "words", part=number, total=pl.sum("words"))
        for number, part in enumerate(parts)
    )
    earlier = sentences.unique("text", keep="first", maintain_order=True)
    copies = (
        sentences.join(earlier, "text", suffix="_earlier")
        .filter(pl.col("part") != pl.col("part_earlier"))
        .group_by("part_earlier", "part")
        .agg(pl.len(), pl.sum("words"), smaller=pl.min_horizontal("total", "total_earlier").first())
        .filter(pl.col("len") >= _FEWEST_COPIED, 2 * pl.col("words") > pl.col("smaller"))
        .sort("part")
    )
    for first, second, shared, *_ in copies.iter_rows():
        cause = f"repeats {shared:,} sentences of {files[first].name}; keep only one of the two"
        raise TreebankError(files[second], None, cause)


def _load(table: LineTable, path: Path | None, skip_broken: bool) -> Loaded:
    table, broken = sound_part(table, find_faults(table), path, skip_broken)
    return Loaded(arc_table(table, path.name if path else None), broken)


def _joined(parts: Iterable[Loaded]) -> Loaded:
    tables, broken = [], []
    sentences = 0
    for part in parts:
        tables.append(part.arcs.with_columns(pl.col("sentence") + sentences))
        broken.append(part.broken)
        sentences += part.arcs["sentence"].n_unique()
    return Loaded(pl.concat(tables), pl.concat(broken))
