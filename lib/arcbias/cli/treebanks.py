"""`arcbias arcs`, `check` and `heads`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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

if TYPE_CHECKING:
    from arcbias.treebank.layout import TreebankFiles

_WHAT_IS_CHECKED = (
    "Checked: the columns, the ids, that the heads form trees, the names of the splits, repeated"
    " sent_ids, and sentences that two splits share. Not checked: UD's own rules, such as its tags"
    " and one root for each sentence. For those, run udvalidate, from pip install udtools."
)

log = logging.getLogger(__name__)


def arcs(
    paths: Paths,
    out: Annotated[Path, output_option("The Parquet file to write.")],
    only: Only = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Write treebanks as one table, with a row for each word."""
    from arcbias._core.outputs import PARQUET, Destination
    from arcbias.treebank.export import export_arcs

    treebanks, inputs = _treebanks(paths, treebank_names(only))
    target = Destination(out, inputs, force).holding(PARQUET)
    sentences, words, skipped = export_arcs(treebanks, target, encoding, skip_broken)
    target.report(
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
    from arcbias.releases.store import unpacked
    from arcbias.treebank.check import Repeats, check_path

    files = faults = ids = shared = 0
    readable = True
    for path in paths:
        for verdict in check_path(unpacked(path), encoding, treebank_names(only)):
            if isinstance(verdict, Repeats):
                found = [*verdict.ids, *verdict.sentences]
                ids, shared = ids + len(verdict.ids), shared + len(verdict.sentences)
            else:
                found = verdict.faults
                files, faults = files + verdict.is_file, faults + len(found)
                readable &= verdict.has_sound_sentences if skip_broken else not found
            for each in found:
                print(printable(str(each)))
    print(paragraph(_WHAT_IS_CHECKED))
    counts = [
        *([counted(ids, "repeated sent_id")] if ids else []),
        *([f"{counted(shared, 'sentence')} in two splits"] if shared else []),
        f"{counted(faults, 'fault')} in {counted(files, 'file')}",
    ]
    print(", ".join(counts))
    if not readable:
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
    from arcbias.treebank.reader import read_treebanks
    from arcbias.treebank.vectors import head_vectors

    treebanks, inputs = _treebanks(paths, treebank_names(only))
    target = Destination(out, inputs, force).holding(TEXT)
    pieces, sentences, forests, skipped = [], 0, 0, 0
    for words, broken in read_treebanks(treebanks, encoding, skip_broken):
        vectors = head_vectors(words, punctuation=not no_punct)
        pieces.append((vectors["heads"] + "\n").str.join().item())
        sentences += len(vectors)
        forests += int((vectors["roots"] > 1).sum())
        skipped += len(broken)
    target.write_text(pieces)
    log.info("%s%s", counted(sentences, "sentence"), skipped_note(skipped))
    if forests:
        log.warning("more than one 0, and so no single tree, in %s", counted(forests, "line"))


def _treebanks(
    paths: Sequence[Path], only: Sequence[str]
) -> tuple[list["TreebankFiles"], list[Path]]:
    """Those at the paths, and the user's own files that hold them."""
    from arcbias.releases.store import unpacked
    from arcbias.treebank.layout import find_treebanks, joined, select_treebanks

    found = {path: find_treebanks(unpacked(path)) for path in paths}
    treebanks = joined(each for own in found.values() for each in own)
    files = [file for path in paths if path.is_dir() for each in found[path] for file in each.files]
    return select_treebanks(treebanks, only) if only else treebanks, [*paths, *files]
