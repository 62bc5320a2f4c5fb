"""Read a file, a treebank or a release as an arc table."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias._core.errors import TreebankError, counted
from arcbias._core.text import DEFAULT_ENCODING, Piece, Readable, path_of, read_text
from arcbias.treebank.arcs import ARC_SCHEMA, Trees, arc_table
from arcbias.treebank.comments import with_breaks_of
from arcbias.treebank.extras import extra_columns
from arcbias.treebank.faults import find_faults, has_trees
from arcbias.treebank.layout import STORED, TreebankFiles, find_treebanks
from arcbias.treebank.lines import Kind, LineTable, kind, line_tables
from arcbias.treebank.origins import remember

NAMING_COLUMNS = ("release", "treebank", "language", "split")
NAMED_ARC_SCHEMA = pl.Schema({**dict.fromkeys(NAMING_COLUMNS, pl.String()), **ARC_SCHEMA})
Note = Callable[[Path, pl.DataFrame, bool], None]
"""Is told each piece with its file, and whether another piece of that file came before."""
_FEWEST_COPIED = 3

log = logging.getLogger(__name__)


class Loaded(NamedTuple):
    """An arc table, and the `file`, `line` and `cause` of each sentence left out of it."""

    arcs: pl.DataFrame
    broken: pl.DataFrame


def read(
    path: str | PathLike[str],
    *,
    encoding: str = DEFAULT_ENCODING,
    skip_broken: bool = False,
    trees: bool = True,
) -> pl.DataFrame:
    """Read CoNLL-U, CoNLL-U Plus or CoNLL-X, compressed or not, as a table with a row per word.

    `path` is a file, a treebank's folder, or a release. A folder's table starts with the columns
    `release`, `treebank`, `language` and `split`. A broken sentence raises TreebankError, unless
    `skip_broken` is set: then it is left out, and a logged warning gives the count.

    `trees=False` reads text that has not been parsed. Whatever its HEAD column holds, `head` and
    all that follows from it are then null.
    """
    return pl.concat(read_batches(path, encoding=encoding, skip_broken=skip_broken, trees=trees))


def read_batches(
    path: str | PathLike[str],
    *,
    encoding: str = DEFAULT_ENCODING,
    skip_broken: bool = False,
    trees: bool = True,
) -> Iterator[pl.DataFrame]:
    """Read as `read` does, and give the table in batches of whole sentences, one at a time.

    A batch has about 100,000 words, so the file need not fit in memory, and it may be a pipe. End
    to end, the batches are the table that `read` gives, with the same sentence numbers.
    """
    path, skipped = Path(path).expanduser(), 0
    how = encoding, skip_broken, bool(trees), remember
    pieces = (
        treebank_pieces(find_treebanks(path), *how)
        if path.is_dir()
        else read_in_pieces([path], *how)
    )
    for arcs, broken in pieces:
        skipped += len(broken)
        yield arcs
    warn_of_skipped(path, skipped)


def warn_of_skipped(source: object, sentences: int) -> None:
    if sentences:
        log.warning("%s: skipped %s", source, counted(sentences, "broken sentence"))


def treebank_pieces(
    treebanks: Sequence[TreebankFiles],
    encoding: str,
    skip_broken: bool,
    trees: Trees = True,
    note: Note | None = None,
) -> Iterator[Loaded]:
    """Each split of each treebank in turn, with the columns that name it."""
    for treebank in treebanks:
        for split, files in treebank.splits().items():
            for arcs, broken in read_in_pieces(files, encoding, skip_broken, trees, note):
                yield Loaded(arcs.select(*naming_columns(treebank, split), pl.all()), broken)


def naming_columns(treebank: TreebankFiles, split: str) -> list[pl.Expr]:
    """The columns that say which treebank and split a table belongs to."""
    names = (treebank.release, treebank.name, treebank.language, split)
    return [
        pl.lit(name, pl.String).alias(column)
        for column, name in zip(NAMING_COLUMNS, names, strict=True)
    ]


def read_files(
    files: Sequence[Path], encoding: str, skip_broken: bool, trees: Trees | None = True
) -> Loaded:
    return joined(read_in_pieces(files, encoding, skip_broken, trees, remember))


def read_in_pieces(
    files: Sequence[Readable],
    encoding: str,
    skip_broken: bool,
    trees: Trees | None = True,
    note: Note | None = None,
) -> Iterator[Loaded]:
    """The parts of one split, a few thousand sentences at a time, numbered through all of them.

    With `trees=None`, a file's trees are read and checked if its first piece has any.
    """
    texts: list[list[pl.DataFrame]] = []

    def pieces() -> Iterator[Loaded]:
        for file in files:
            texts.append([])
            lines, path = read_text(file, encoding), path_of(file)
            for number, piece in enumerate(_pieces_of(lines, path, skip_broken, trees)):
                texts[-1] += [_texts_of(piece.arcs)] if len(files) > 1 else []
                if note:
                    note(path, piece.arcs, number > 0)
                yield piece

    yield from numbered_through(pieces())
    if len(files) > 1:
        _refuse_copies([*map(path_of, files)], [pl.concat(each) for each in texts])


def read_stored(files: Sequence[Path]) -> Loaded | None:
    """The split of a user's table, if that is what the files are."""
    if files[0].suffix != STORED:
        return None
    broken = pl.DataFrame(schema={"file": pl.String, "line": pl.Int32, "cause": pl.String})
    return Loaded(pl.read_parquet(files[0].read_bytes()), broken)


def read_lines(
    pieces: Iterable[Piece], path: Path | None, skip_broken: bool, trees: Trees | None = True
) -> Loaded:
    """Check the text of one file, and give their arcs."""
    return joined(numbered_through(_pieces_of(pieces, path, skip_broken, trees)))


def _pieces_of(
    pieces: Iterable[Piece], path: Path | None, skip_broken: bool, trees: Trees | None
) -> Iterator[Loaded]:
    """Each has some words, and numbers its sentences from 0."""
    # The last piece that has words is held back, since the file's closing comments go there.
    held, skipped, waiting = None, [], None
    for table in line_tables(pieces, path, ("id", "head") if trees is True else ("id",)):
        trees = has_trees(table.words) if trees is None and len(table.words) else trees
        sound, broken = _sound_part(table, find_faults(table, trees is True), path, skip_broken)
        extras, left_over = extra_columns(sound)
        arcs = arc_table(sound, extras, path.name if path else None, trees or False)
        if len(broken):
            arcs = with_breaks_of(_lost_comments(table, sound), arcs)
        # Comments at the end of one piece of the file belong above the first word of the next.
        if waiting and len(arcs):
            arcs, waiting = _with_comments(arcs, "comments", 0, waiting), None
        waiting = "\n".join(filter(None, (waiting, left_over)))
        if len(arcs) and held is not None:
            yield Loaded(held, pl.concat(skipped))
            skipped = []
        held = arcs if len(arcs) else held
        skipped.append(broken)
    if held is None:
        _, line, cause = pl.concat(skipped).row(0)
        raise TreebankError(path, line, f"{cause}; every sentence is broken")
    if waiting:
        held = _with_comments(held, "closing_comments", len(held) - 1, waiting)
    yield Loaded(held, pl.concat(skipped))


def _with_comments(arcs: pl.DataFrame, column: str, row: int, comments: str) -> pl.DataFrame:
    """With these before the comments that one cell has."""
    more = pl.concat_str(pl.lit(comments), column, separator="\n", ignore_nulls=True)
    return arcs.with_columns(
        pl.when(pl.int_range(pl.len()) == row).then(more).otherwise(column).alias(column)
    )


def _sound_part(
    table: LineTable, faults: pl.DataFrame, path: Path | None, skip_broken: bool
) -> tuple[LineTable, pl.DataFrame]:
    """A line table without its broken sentences, and the `file`, `line` and `cause` of each."""
    if not faults.is_empty():
        if not skip_broken:
            raise TreebankError(path, faults["line"][0], faults["cause"][0])
        sound = ~pl.col("sentence").is_in(faults["sentence"].implode()).fill_null(False)
        table = table._replace(lines=table.lines.filter(sound), words=table.words.filter(sound))
    broken = faults.unique("sentence", keep="first", maintain_order=True).select(
        file=pl.lit(path and path.name, pl.String),
        line=pl.col("line").cast(pl.Int32),
        cause="cause",
    )
    return table, broken


def _lost_comments(whole: LineTable, sound: LineTable) -> pl.DataFrame:
    """The `comments` of the broken sentences, each with the `row` of the next sound word."""
    lost = whole.lines.filter(kind == Kind.COMMENT).join(
        sound.lines, "line", "anti", maintain_order="left"
    )
    return lost.select(row=sound.words["line"].search_sorted(lost["line"]), comments="text")


def _texts_of(words: pl.DataFrame) -> pl.DataFrame:
    """A hash of each sentence's `text`, and its number of `words`."""
    word = pl.when(form="_").then("upos").otherwise("form")
    text = pl.struct("id", word).hash().bitwise_xor()
    return words.group_by("sentence").agg(text=text, words=pl.len())


def _refuse_copies(files: Sequence[Path], parts: Sequence[pl.DataFrame]) -> None:
    """Two versions of one text, joined as if they were its parts, would count it twice."""
    sentences = pl.concat(
        part.unique("text").select("text", "words", part=number, total=pl.sum("words"))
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


def joined(parts: Iterable[Loaded]) -> Loaded:
    tables, broken = zip(*parts, strict=True)
    return Loaded(pl.concat(tables), pl.concat(broken))


def numbered_through(parts: Iterable[Loaded]) -> Iterator[Loaded]:
    """Each part counts its sentences from 0."""
    sentences = 0
    for arcs, broken in parts:
        yield Loaded(arcs.with_columns(pl.col("sentence") + sentences), broken)
        sentences += arcs["sentence"].n_unique()
