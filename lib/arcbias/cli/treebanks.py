"""`arcbias arcs`, `check` and `heads`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import arcbias
from arcbias._core.errors import counted, skipped_note
from arcbias._core.printable import printable
from arcbias.cli.options import (
    Encoding,
    Force,
    Only,
    Out,
    Paths,
    SkipBroken,
    output_option,
    treebank_names,
)

_WHAT_IS_CHECKED = (
    "Checked: the columns, the ids, that the heads form trees, the names of the splits, repeated"
    " sent_ids, and sentences that two splits share. Not checked: UD's own rules, such as its tags"
    " and one root for each sentence. For those, run udvalidate, from pip install udtools."
)


def arcs(
    paths: Paths,
    out: Annotated[Path, output_option("The Parquet file to write.")],
    only: Only = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Write treebanks as one table, with a row for each word."""
    from arcbias._core.outputs import Destination

    sentences, words, skipped = arcbias.arcs(
        paths,
        out,
        only=treebank_names(only),
        force=force,
        encoding=encoding,
        skip_broken=skip_broken,
    )
    Destination(out).report(
        f"{out}: {counted(sentences, 'sentence')}, {counted(words, 'word')}{skipped_note(skipped)}"
    )


def check(
    paths: Paths, only: Only = None, encoding: Encoding = "utf-8", skip_broken: SkipBroken = False
) -> None:
    """List what would stop the reading, as FILE:LINE: CAUSE, and exit 1 if anything would.

    It also lists repeated ids, and sentences that two splits share. For UD's own rules of
    annotation, use udvalidate.
    """
    from arcbias._core.terminal import paragraph
    from arcbias.api.treebanks import findings_at
    from arcbias.treebank.check import Checker

    checker, kinds = Checker(encoding, skip_broken), Counter[str]()
    for kind, error in findings_at(paths, treebank_names(only), checker):
        print(printable(str(error)))
        kinds[kind] += 1
    print(paragraph(_WHAT_IS_CHECKED))
    faults, ids, shared = (kinds[each] for each in ("fault", "repeated id", "shared"))
    counts = [
        *([counted(ids, "repeated sent_id")] if ids else []),
        *([f"{counted(shared, 'sentence')} in two splits"] if shared else []),
        f"{counted(faults, 'fault')} in {counted(checker.files, 'file')}",
    ]
    print(", ".join(counts))
    if not checker.is_readable:
        raise typer.Exit(1)


def heads(
    paths: Paths,
    out: Out = None,
    no_punct: Annotated[
        bool, typer.Option("--no-punct", help="Remove punctuation, and renumber the words.")
    ] = False,
    only: Only = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Write each sentence on a line as its words' heads, for the Linear Arrangement Library."""
    from arcbias._core.outputs import TEXT, Destination
    from arcbias.treebank.origins import files_behind

    target = Destination(out, [*paths, *files_behind(*paths)], force).holding(TEXT)
    vectors = arcbias.heads(
        paths,
        punctuation=not no_punct,
        only=treebank_names(only),
        encoding=encoding,
        skip_broken=skip_broken,
    )
    target.write_text([(vectors + "\n").str.join().item()])
