"""The table of a corpus's documents, with the other cells that their records have."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, groupby
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import scan_file, write_parquet
from arcbias.corpora.joining import PLACE, SIZES
from arcbias.corpora.reading import Document, Kind
from arcbias.corpora.records import Literal, Row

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
            place = pl.DataFrame([each[:3] for each in own], PLACE, orient="row")
            cells = [column.alias(_name_of(column.name)) for column in self._cells(own)]
            self._files.append(self.folder / f"documents-{len(self._files)}")
            write_parquet(place.with_columns(cells), self._files[-1])

    def whole(self) -> pl.LazyFrame:
        """A column of CSV or JSON holds numbers if each of its cells would be written back so."""
        parts = map(scan_file, self._files)
        try:
            schema = (table := pl.concat(parts, how="diagonal_relaxed")).collect_schema()
            table.select(pl.all().null_count()).collect()
        except pl.exceptions.PolarsError as error:
            cause = " ".join(str(error).split())
            raise ArcbiasError(f"a column has other types in some files: {cause}") from None
        texts = {*PLACE, *map(_name_of, self._texts)}
        names = [name for name, dtype in schema.items() if dtype == pl.String and name not in texts]
        fit = table.select(map(_fitting_types, names)).collect()
        return table.with_columns(
            next(compress(_as_each_type(name), fit[name][0]), pl.col(name)) for name in names
        )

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


def _name_of(name: str) -> str:
    """Polars takes a name between `^` and `$` for a pattern, and `*` for all."""
    bare = re.sub("^(input_)*", "", name)
    return f"input_{name}" if bare in (*PLACE, *SIZES) or bare.startswith(("^", "*")) else name


def _as_each_type(name: str) -> list[pl.Expr]:
    return [*(pl.col(name).cast(each, strict=False) for each in _TYPES), pl.col(name) == "true"]


def _fitting_types(name: str) -> pl.Expr:
    """For each type, whether the column has cells, and all would be written back as they are."""
    cell = pl.col(name)
    return pl.concat_list(
        _bare(each.cast(pl.String)).eq_missing(_bare(cell)).all() & cell.count().gt(0)
        for each in _as_each_type(name)
    )


def _bare(number: pl.Expr) -> pl.Expr:
    return number.str.strip_suffix(".0")
