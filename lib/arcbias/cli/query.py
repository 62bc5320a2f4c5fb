"""`arcbias sql`, `report` and `export`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

import arcbias
from arcbias._core.storage import write_parquet
from arcbias.cli.options import (
    Encoding,
    Force,
    Only,
    SkipBroken,
    SourceName,
    format_option,
    output_option,
    treebank_names,
)

if TYPE_CHECKING:
    import polars as pl

    from arcbias._core.outputs import Destination

MOST_ROWS_SHOWN = 1000

log = logging.getLogger(__name__)


def sql(
    source: SourceName,
    query: Annotated[
        str | None,
        Argument(help="Polars SQL, a file of it, or the name of a recipe.", metavar="[QUERY]"),
    ] = None,
    only: Only = None,
    out: Annotated[Path | None, output_option("Write to a .csv or .parquet file.")] = None,
    kind: Annotated[
        str | None,
        format_option("Default: by the name of --out, or else a table.", "table", "csv", "parquet"),
    ] = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Query a run's tables, or any trees. With no query, list the tables and the recipes."""
    if out and not kind:
        kind = {".csv": "csv", ".parquet": "parquet"}.get(out.suffix.lower())
        if kind is None:
            raise BadParameter("name a .csv or .parquet file, or give --format", param_hint="--out")
    if kind == "parquet" and not out:
        raise BadParameter("Parquet needs --out FILE", param_hint="--format")

    from arcbias._core.outputs import CSV, PARQUET, TEXT, Destination
    from arcbias._core.settings import files_named
    from arcbias._core.terminal import paragraph
    from arcbias.api.results import tables_in
    from arcbias.runtime.query import answer, describe, query_text, recipes

    keys = {"only": treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    tables, files = tables_in(source, **keys)
    if query is None:
        print(describe(tables), paragraph(f"Recipes: {', '.join(recipes())}"), sep="\n\n")
        return
    with answer(query_text(query), tables) as result:
        target = Destination(out, [*files, *files_named(query)], force)
        target.holding({"csv": CSV, "parquet": PARQUET}.get(kind or "", TEXT))
        write_table(result, kind or "table", target)


def report(
    run: Annotated[Path, Argument(help="A run folder.", metavar="RUN")],
    bin_name: Annotated[
        str | None,
        Option("--bin", help="The bin of the finding and figures. Default: 10-12.", metavar="BIN"),
    ] = None,
    treebank: Annotated[
        str | None, Option(help="The treebank of Figure 3. Default: German-GSD.", metavar="NAME")
    ] = None,
    out: Annotated[
        Path | None,
        output_option("Write just the page, here, and leave the run as it is."),
    ] = None,
    force: Force = False,
) -> None:
    """Make a run's report.html, and its figures as SVG and PDF.

    With --bin or --treebank, the files get names of their own.
    """

    print(arcbias.open_run(run).report(bin=bin_name, treebank=treebank, out=out, force=force))


def export(
    run: Annotated[Path, Argument(help="A run folder.", metavar="RUN")],
    out: Annotated[Path, Option(help="The folder to write.", metavar="DIR")],
    parses: Annotated[
        bool,
        Option("--parses", help="Add the parses as CoNLL-U. They hold the treebanks' text."),
    ] = False,
    force: Force = False,
) -> None:
    """Write a run's tables, figures and method for a paper, and a job that repeats it."""

    folder = arcbias.open_run(run).export(out, parses=parses, force=force)
    print(f"{folder}: main.tex shows every table and figure")
    if parses:
        log.info(
            "%s holds the treebanks' text; treebanks.csv has their licences", folder / "parses"
        )


def write_table(result: "pl.LazyFrame", kind: str, out: "Destination") -> None:
    from arcbias._core.terminal import text_table
    from arcbias.drawing.spreadsheet import as_csv, without_lists

    if kind == "table":
        shown = MOST_ROWS_SHOWN if out.path is None and sys.stdout.isatty() else None
        rows = without_lists(result.head(shown + 1) if shown else result).collect(
            engine="streaming"
        )
        plain = {name: "d" for name, dtype in rows.schema.items() if dtype.is_integer()}
        out.write_text([text_table(rows[:shown], plain), "\n"])
        if shown and len(rows) > shown:
            log.info(f"Those are the first {shown:,} rows; a pipe or --out gets them all")
    elif kind == "csv":
        out.write_bytes(as_csv(result))
    else:
        with out.writing() as draft:
            write_parquet(result, draft)
