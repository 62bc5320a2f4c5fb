"""`arcbias annotate` and `arcbias conllu`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import arcbias
from arcbias.cli import options
from arcbias.cli.running import carried_out


def annotate(
    model: options.ModelName,
    inputs: Annotated[
        list[Path],
        options.input_argument(
            "Files or folders of plain text, JSON Lines, CSV, Parquet or CoNLL-U.", "INPUT..."
        ),
    ],
    out: Annotated[Path, Option(help="The run folder to write.", metavar="DIR")],
    text_column: Annotated[
        str, Option(help="The column or key that has a record's text.", metavar="NAME")
    ] = "text",
    id_column: Annotated[
        str | None,
        Option(help="The one that has its id. Default: id, or else its place.", metavar="NAME"),
    ] = None,
    by_line: options.ByLine = False,
    tokenised: options.Tokenised = False,
    abbreviations: options.Abbreviations = None,
    keep: options.Keep = False,
    replace: options.Replace = False,
    confidence: Annotated[
        bool | None,
        Option(
            "--confidence/--no-confidence",
            help="Give each arc its chance of being right. Default: yes, if the model can.",
        ),
    ] = None,
    single_root: options.SingleRoot = None,
    system: options.SystemFile = None,
    parser: options.ParserFile = None,
    assignments: options.ModelSettings = None,
    cluster: options.ClusterName = None,
    workers: options.Workers = None,
    cache: options.CacheFolder = None,
    no_report: options.NoReport = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Parse a corpus of any size into arc tables. The same command again does only what is new."""
    options.check_treatment(keep, replace)
    carried_out(
        lambda *arguments, debug, **keys: arcbias.annotate(*arguments, **keys),
        arcbias.load(model, **options.model_settings(assignments, system, parser)),
        inputs,
        out,
        text_column=text_column,
        id_column=id_column,
        encoding=encoding,
        by_line=by_line,
        tokenised=tokenised,
        abbreviations=abbreviations or (),
        keep=keep,
        replace=replace,
        confidence=confidence,
        single_root=single_root,
        workers=workers,
        cluster=cluster,
        cache=cache,
        no_report=no_report,
    )


def conllu(
    source: options.SourceName,
    out: options.Out = None,
    only: options.Only = None,
    force: options.Force = False,
    encoding: options.Encoding = "utf-8",
    skip_broken: options.SkipBroken = False,
) -> None:
    """Write the trees of an annotated corpus, or of any other source, as CoNLL-U."""
    from arcbias._core.outputs import Destination
    from arcbias.api.tables import write_conllu

    keys = {"only": options.treebank_names(only), "encoding": encoding, "skip_broken": skip_broken}
    write_conllu(source, Destination(out, force=force), **keys)
