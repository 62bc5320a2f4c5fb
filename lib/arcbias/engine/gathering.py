"""Join the tables that a study gave for each treebank."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.engine.corpus_tables import SHARED_TABLES
from arcbias.engine.study import Study


class Contribution(NamedTuple):
    """The tables of one treebank under one seed."""

    treebank: str
    seed: int
    tables: Mapping[str, pl.DataFrame | pl.LazyFrame]


class LargeTable(NamedTuple):
    """A query over tasks' files for each treebank, which the workers write out."""

    schema: pl.Schema
    pieces: Mapping[str, pl.LazyFrame]


@dataclass(frozen=True)
class Gathering:
    """Each row gets its `treebank` in front and, in a study with several seeds, its `seed`."""

    study: Study
    contributions: Sequence[Contribution]
    has_seeds: bool

    def small_tables(self) -> dict[str, pl.DataFrame]:
        given = (name for each in self.contributions for name in each.tables)
        tables = {}
        for name in dict.fromkeys([*self.study.tables, *given]):
            if name not in self.study.large_tables:
                parts = [part.collect() for _, part in self._parts(name)]
                parts = parts or [pl.DataFrame(schema=self._schema(name))]
                tables[name] = pl.concat(parts, how="diagonal_relaxed", rechunk=True)
        return tables

    def large_table(self, name: str) -> LargeTable:
        pieces: dict[str, list[pl.LazyFrame]] = {}
        for treebank, part in self._parts(name):
            pieces.setdefault(treebank, []).append(part)
        joined = {key: pl.concat(each) for key, each in pieces.items()}
        is_declared = name in self.study.tables
        schema = self._schema(name) if is_declared else next(iter(joined.values())).collect_schema()
        return LargeTable(schema, joined)

    def _parts(self, name: str) -> list[tuple[str, pl.LazyFrame]]:
        parts = []
        for treebank, seed, tables in (each for each in self.contributions if name in each.tables):
            labels = {"treebank": pl.lit(treebank)}
            if self.has_seeds:
                labels["seed"] = pl.lit(seed, pl.Int64)
            part = tables[name].lazy().with_columns(**labels).select(*labels, pl.exclude(*labels))
            if name in self.study.tables:
                part = part.select(self._schema(name).names()).cast(self._schema(name))
            parts.append((treebank, part))
        return parts

    def _schema(self, name: str) -> pl.Schema:
        seed = {"seed": int} if self.has_seeds else {}
        return pl.Schema({"treebank": str, **seed, **self.study.tables[name]})


def as_tables(
    result: Any, function: str, given: Mapping[str, pl.DataFrame] | None = None
) -> dict[str, Any]:
    """What a study's function returned, if that is tables under names that can be stored.

    A shared table that it was `given`, and hands back as it was, is not among them.
    """
    if not isinstance(result, Mapping):
        raise ArcbiasError(
            f'{function} should return a dictionary of DataFrames, such as {{"scores": scores}},'
            f" and not {'nothing' if result is None else f'a {type(result).__name__}'}"
        )
    returned = {name for name, table in (given or {}).items() if result.get(name) is table}
    tables = {name: table for name, table in result.items() if name not in returned}
    for name, table in tables.items():
        if not re.fullmatch(r"[a-z_][a-z0-9_]*", str(name)) or name in SHARED_TABLES:
            raise ArcbiasError(
                f"{name!r} cannot name a table. Use small letters, digits and _, and none of"
                f" {', '.join(SHARED_TABLES)}"
            )
        if not isinstance(table, pl.DataFrame | pl.LazyFrame):
            raise ArcbiasError(f"the table {name} is a {type(table).__name__}, and no Polars frame")
    return tables
