"""SQL over a run's tables, or over the one table that `arcbias arcs` wrote."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.source import jobs_folder
from arcbias.runtime.join_keys import KEYS, with_keys
from arcbias.treebank.names import select_names

Tables = Mapping[str, pl.LazyFrame]

_BARE_GROUP = re.compile(
    r"""'[^']*' | "[^"]*" | `[^`]*` | --[^\n]* | /\*.*?\*/ | \bwithin\s+group\b
    | \b(?P<column>group)\b (?! \s+by\b)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
"""`group` is a keyword of SQL, and a column of most tables."""
_LIST_OF_COLUMNS = re.compile(r"; valid columns: \[.*\]")


def of_treebanks(tables: Tables, listing: pl.LazyFrame, only: Sequence[str]) -> Tables:
    """With `only`, the tables that have a column `treebank` keep just those of `listing`."""
    if not only:
        return tables
    if "treebank" not in listing.collect_schema():
        raise ArcbiasError("--only needs a column `treebank`, and this table has none")
    known = listing.select("treebank").unique().collect().to_series()
    chosen = pl.col("treebank").is_in(select_names(sorted(known), only))
    return {
        name: table.filter(chosen) if "treebank" in table.collect_schema() else table
        for name, table in tables.items()
    }


def recipes() -> dict[str, Path]:
    """The queries that come with arcbias."""
    return {file.stem: file for file in sorted((jobs_folder() / "queries").glob("*.sql"))}


def query_text(query: str) -> str:
    """The SQL itself, given it, its file or the name of a recipe."""
    # Path.is_file raises on a query that is too long for a file's name.
    if os.path.isfile(query):  # noqa: PTH113
        file = Path(query)
    elif len(query.split()) > 1:
        return query
    elif (name := query.removesuffix(".sql")) in recipes():
        file = recipes()[name]
    else:
        raise unknown("query file or recipe", query, recipes())
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ArcbiasError(f"{file}: not UTF-8; save the query as UTF-8") from None


@contextmanager
def answer(query: str, tables: Tables) -> Iterator[pl.LazyFrame]:
    """A query's result. A fault in it, now or as the block computes it, gets a hint."""
    query = _BARE_GROUP.sub(lambda match: '"group"' if match["column"] else match[0], query)
    try:
        named = {each for each in KEYS if each in query.lower()}
        yield pl.SQLContext(with_keys(tables, named)).execute(query)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = _LIST_OF_COLUMNS.sub("", str(error).partition("\n\n")[0])
        raise ArcbiasError(f"the query failed: {cause}\n{_hint(query, tables)}") from None


def _hint(query: str, tables: Tables) -> str:
    """The columns of the tables that the query names, or else the tables' names."""
    words = set(re.findall(r"\w+", query))
    if named := {name: table for name, table in tables.items() if name in words}:
        return describe(named)
    return f"The tables are: {', '.join(tables)}"


def describe(tables: Tables) -> str:
    tables = with_keys(tables, KEYS, is_checked=False)
    lines = (f"  {name}: {', '.join(table.collect_schema())}" for name, table in tables.items())
    return "\n".join(["Tables and their columns:", *lines])
