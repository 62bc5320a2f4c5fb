"""`arcbias search`."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

import arcbias
from arcbias._core.errors import counted
from arcbias.cli import options
from arcbias.cli.query import MOST_ROWS_SHOWN, write_table
from arcbias.cli.running import carried_out, stoppable

if TYPE_CHECKING:
    import polars as pl

    from arcbias._core.outputs import Destination
    from arcbias.matching.search import Hits

_SUFFIXES = {".csv": "csv", ".parquet": "parquet", ".conllu": "conllu", ".txt": "table"}

log = logging.getLogger(__name__)


def search(
    source: options.SourceName,
    request: Annotated[
        str, Argument(help="A request in Grew's language, or a file of it.", metavar="REQUEST")
    ],
    by: Annotated[
        list[str] | None,
        Option(help="A key such as X.upos or S#V#O, or 'whether { ... }'.", metavar="KEY"),
    ] = None,
    count: Annotated[bool, Option("--count", help="Count the matches, and list none.")] = False,
    kind: Annotated[
        str | None,
        options.format_option(
            "Default: by the name of --out, or else a table to read.", *sorted(_SUFFIXES.values())
        ),
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="A file, or a folder for a page with charts and trees.", metavar="FILE|DIR"),
    ] = None,
    force: options.Force = False,
    only: options.Only = None,
    cluster: options.ClusterName = None,
    workers: options.Workers = None,
    cache: options.CacheFolder = None,
    encoding: options.Encoding = "utf-8",
    skip_broken: options.SkipBroken = False,
) -> None:
    """Find or count the places in trees that fit a request."""
    keys: dict[str, Any] = {"encoding": encoding, "skip_broken": skip_broken, "cache": cache}
    keys |= {"only": options.treebank_names(only), "workers": workers, "cluster": cluster}
    out = None if out == Path("-") else out
    if out and not kind:
        kind = _SUFFIXES.get(Path(out.name.lower().removesuffix(".gz")).suffix)
        if not kind and out.suffix[1:].isalpha() and not out.is_dir():
            raise BadParameter(
                f"name a folder or a file of {', '.join(_SUFFIXES)}, or give --format",
                param_hint="--out",
            )
    if kind == "parquet" and not out:
        raise BadParameter("Parquet needs --out FILE", param_hint="--format")
    if kind == "conllu" and (count or by):
        raise BadParameter("CoNLL-U holds sentences, and no counts or keys", param_hint="--format")

    from arcbias._core import outputs
    from arcbias._core.settings import files_named
    from arcbias.api.searching import counts_in, hits_in
    from arcbias.api.sources import opened
    from arcbias.matching.given import request_of
    from arcbias.matching.search import Search
    from arcbias.treebank.arcs import ARC_SCHEMA

    asked = Search(request_of(request, by))
    if out and not kind:
        keys |= {"treebanks": source, "request": request, "by": by, "out": out}
        carried_out(arcbias.run, "search", no_report=False, **keys)
        return
    with stoppable():
        trees = opened(source, **keys)
    holding = {"csv": outputs.CSV, "parquet": outputs.PARQUET, "conllu": outputs.CONLL}
    target = outputs.Destination(out, [*trees.files, *files_named(request)], force)
    target.holding(holding.get(kind := kind or "table", outputs.TEXT))
    if count and kind == "table":
        target.write_text([_counts_as_text(counts_in(trees, asked)), "\n"])
    elif count:
        write_table(counts_in(trees, asked).lazy(), kind, target)
    else:
        found = hits_in(
            trees, asked, [*asked.listing_columns, *ARC_SCHEMA.names() * (kind == "conllu")]
        )
        _write(_reported(found), asked.request.pattern.nodes, kind, target)


def _counts_as_text(counts: "pl.DataFrame") -> str:
    from arcbias._core.terminal import text_table

    if not len(counts):
        return "No match"
    idle = ["release"] if counts["release"].n_unique() == 1 else []
    idle += ["language", "family", "words"] if counts["treebank"].n_unique() == 1 else []
    idle += [] if counts["key"].count() else ["key", "share"]
    return text_table(counts.drop(idle), {"share": ".1%"})


def _reported(found: Iterable["Hits"]) -> Iterator["Hits"]:
    matches = sentences = 0
    for hits in found:
        matches, sentences = matches + len(hits.matches), sentences + hits.starts.n_unique()
        yield hits
    log.info("%s in %s", counted(matches, "match", "matches"), counted(sentences, "sentence"))


def _write(found: Iterable["Hits"], nodes: list[str], kind: str, out: "Destination") -> None:
    import polars as pl

    from arcbias.treebank.writer import as_text

    if kind == "conllu":
        sentences = (each.sentences() for each in found if len(each.matches))
        out.write_text(as_text(sentences))
    elif kind == "table":
        out.write_bytes(_concordance(found, nodes, out.path is None and sys.stdout.isatty()))
    else:
        write_table(pl.concat([each.matches for each in found]).lazy(), kind, out)


def _concordance(found: Iterable["Hits"], nodes: list[str], is_terminal: bool) -> Iterator[bytes]:
    from arcbias.cli.concordance import lines_of

    left, is_styled = MOST_ROWS_SHOWN, is_terminal and not os.environ.get("NO_COLOR")
    for hits in found:
        shown = hits.first(max(left, 0)) if is_terminal else hits
        yield "".join(lines_of(shown, nodes, is_styled)).encode()
        left -= len(hits.matches)
    if is_terminal and left < 0:
        log.info(f"The first {MOST_ROWS_SHOWN:,} are shown; a pipe or --out gets them all")
