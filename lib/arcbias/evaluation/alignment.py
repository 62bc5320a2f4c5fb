"""Put parses beside the gold trees of the same text."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias.treebank.reader import Loaded, read_files

Names = tuple[Path | str, Path | str]
"""What a message calls the gold trees and the parse."""

_GOLD_ALONE = "--skip-broken leaves out only sentences that are broken in the gold file"


def read_aligned(
    gold: Path, predictions: Sequence[Path], encoding: str, skip_broken: bool
) -> tuple[list[pl.DataFrame], int]:
    """The gold arcs with each `pred_head` and `pred_deprel`, and the number of sentences skipped.

    Only a sentence that is broken in the gold file is skipped. To skip one that a parser has
    broken would reward it for failing.
    """
    files = [read_files([path], encoding, skip_broken) for path in (gold, *predictions)]
    tables = [file.arcs for file in files]
    blocks = [_blocks(file) for file in files]
    if len({len(block) for block in blocks}) == 1:
        sound = blocks[0].is_not_null()
        for path, file, block in zip(predictions, files[1:], blocks[1:], strict=True):
            for _, line, cause in file.broken.filter(sound.filter(block.is_null())).iter_rows():
                raise TreebankError(path, line, f"{cause}; {_GOLD_ALONE}")
        tables = [
            table.filter(pl.col("sentence").is_in(block.filter(sound).implode()))
            for table, block in zip(tables, blocks, strict=True)
        ]
    words, *parses = tables
    aligned = [
        side_by_side(words, parse, (gold, path))
        for path, parse in zip(predictions, parses, strict=True)
    ]
    return aligned, len(blocks[0]) - words["sentence"].n_unique()


def side_by_side(
    gold: pl.DataFrame, parse: pl.DataFrame, names: Names = ("the gold table", "the parse")
) -> pl.DataFrame:
    """The gold arcs with the parse's as `pred_head` and `pred_deprel`. Both have the same words."""
    _refuse_if_different(gold, parse, names)
    return gold.with_columns(pred_head=parse["head"], pred_deprel=parse["deprel"])


def _blocks(file: Loaded) -> pl.Series:
    """Each of the file's sentences in turn: its number, or null if it is broken."""
    sound = file.arcs.filter(id=1).select("line", "sentence")
    return pl.concat([sound, file.broken.select("line")], how="diagonal").sort("line")["sentence"]


def _refuse_if_different(words: pl.DataFrame, parse: pl.DataFrame, names: Names) -> None:
    shared = min(len(words), len(parse))
    keys = [
        table.head(shared).select("id", pl.col("form").str.normalize()) for table in (words, parse)
    ]
    differs = (keys[0] != keys[1]).select(pl.any_horizontal(pl.all())).to_series()
    row = differs.arg_true()[0] if differs.any() else shared
    if row < max(len(words), len(parse)):
        kind = "files" if isinstance(names[1], Path) else "tables"
        raise ArcbiasError(
            f"the {kind} do not line up: {_describe(names[1], parse, row)},"
            f" but {_describe(names[0], words, row)}"
        )


def _describe(path: Path | str, words: pl.DataFrame, row: int) -> str:
    if row == len(words):
        return f"{path} has no more words"
    line, identifier, form = words.select("line", "id", "form").row(row)
    place = f"{path}:{line}" if isinstance(path, Path) else f"row {row} of {path}"
    return f"{place} has word {identifier}, {form!r}"
