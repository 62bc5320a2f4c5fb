"""The table of a corpus's documents, with the other cells that their records have."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import write_parquet
from arcbias.corpora.reading import Document, Kind
from arcbias.corpora.records import Literal, Row
from arcbias.treebank.arcs import DOCUMENT

_PLACE = pl.Schema({DOCUMENT: pl.String, "file": pl.String, "line": pl.Int64})
SIZES = ("sentences", "words")
_TYPES = (pl.Int64, pl.Float64)


@dataclass
class DocumentTable:
    """It gathers in files, since the cells may be as large as the texts."""

    folder: Path
    _files: list[Path] = field(default_factory=list)
    _texts: set[str] = field(default_factory=set)
    """The columns that are text, whatever their cells look like."""

    def add(self, documents: Sequence[Document]) -> None:
        for _, group in groupby(documents, lambda each: id(getattr(each.cells, "table", None))):
            own = list(group)
            place = pl.DataFrame([each[:3] for each in own], _PLACE, orient="row")
            cells = [column.alias(_name_of(column.name)) for column in self._cells(own)]
            self._files.append(self.folder / f"documents-{len(self._files)}")
            write_parquet(place.with_columns(cells), self._files[-1])

    def whole(self) -> pl.LazyFrame:
        """A column of CSV or JSON holds numbers if each of its cells would be written back so."""
        parts = (pl.scan_parquet(each, glob=False, hive_partitioning=False) for each in self._files)
        try:
            schema = (table := pl.concat(parts, how="diagonal_relaxed")).collect_schema()
            table.select(pl.all().null_count()).collect()
        except pl.exceptions.PolarsError as error:
            cause = " ".join(str(error).split())
            raise ArcbiasError(f"a column has other types in some files: {cause}") from None
        texts = {*_PLACE, *map(_name_of, self._texts)}
        names = (name for name, dtype in schema.items() if dtype == pl.String and name not in texts)
        return table.with_columns(_typed(table, name) for name in names)

    def _cells(self, documents: Sequence[Document]) -> list[pl.Series]:
        if isinstance(first := documents[0].cells, Row):
            rows = [each.cells.number for each in documents if isinstance(each.cells, Row)]
            self._texts.update(first.table.select(pl.selectors.string()).columns)
            return first.table[rows].get_columns()
        cells = [each.cells for each in documents if not isinstance(each.cells, Row)]
        records = (each.cells for each in documents if each.kind == Kind.RECORD)
        for own in (each for each in records if not isinstance(each, Row)):
            self._texts.update(
                name for name, each in own.items() if not isinstance(each, Literal | None)
            )
        names = dict.fromkeys(name for own in cells for name in own)
        return [pl.Series(name, [own.get(name) for own in cells], pl.String) for name in names]


def with_documents(
    pieces: Iterable[pl.DataFrame],
    tables: Mapping[str, pl.LazyFrame],
    wanted: Collection[str] | None = None,
) -> Iterator[pl.DataFrame]:
    """All of a run's arcs, in order, with the `wanted` columns of any documents that it has.

    Those are found whatever their case. One whose name the arcs have too gets `document_` in front.
    """
    taken = tables["arcs"].collect_schema()
    own = (
        tables["documents"].collect_schema() if DOCUMENT in taken and "documents" in tables else {}
    )
    names = {f"{DOCUMENT}_{name}" if name in taken else name: name for name in own}
    if wanted is None:
        chosen = {new: old for new, old in names.items() if old not in (*_PLACE, *SIZES)}
    else:
        names = {new.casefold(): old for new, old in names.items()} | names
        found = {each: names.get(each) or names.get(each.casefold()) for each in wanted}
        chosen = {new: old for new, old in found.items() if old and new not in taken}
    if not chosen:
        yield from pieces
        return
    cells = (
        tables["documents"].select(pl.col(old).alias(new) for new, old in chosen.items()).collect()
    )
    ends, done = tables["documents"].select("words").collect()["words"].cum_sum().to_numpy(), 0
    for words in pieces:
        rows = ends.searchsorted(np.arange(done, done := done + len(words)), "right")
        yield words.hstack(cells[rows])


def _name_of(name: str) -> str:
    """Polars takes a name between `^` and `$` for a pattern, and `*` for all."""
    bare = re.sub("^(input_)*", "", name)
    return f"input_{name}" if bare in (*_PLACE, *SIZES) or bare.startswith(("^", "*")) else name


def _typed(table: pl.LazyFrame, name: str) -> pl.Expr:
    cell = pl.col(name)
    choices = [*(cell.cast(each, strict=False) for each in _TYPES), cell == "true"]
    fit = table.select(
        (_bare(each.cast(pl.String)).eq_missing(_bare(cell)).all() & cell.count().gt(0)).alias(
            str(at)
        )
        for at, each in enumerate(choices)
    )
    return next(
        (each for each, does in zip(choices, fit.collect().row(0), strict=True) if does), cell
    )


def _bare(number: pl.Expr) -> pl.Expr:
    return number.str.strip_suffix(".0")
