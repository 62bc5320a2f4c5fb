"""Check treebanks, and write them in other forms, a piece at a time."""

import logging
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias._core.outputs import PARQUET, Destination
from arcbias._core.printable import printable
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.releases.store import unpacked
from arcbias.treebank.check import Checker, Finding
from arcbias.treebank.dropping import keeping
from arcbias.treebank.layout import TreebankFiles, find_treebanks, joined, select_treebanks
from arcbias.treebank.origins import files_behind
from arcbias.treebank.reader import treebank_pieces

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]

log = logging.getLogger(__name__)


class Checked(NamedTuple):
    """What `arcbias.check` has found."""

    findings: pl.DataFrame
    """The `file`, `line` and `cause` of each. Its `kind` is `fault`, `repeated id` or `shared`."""
    files: int
    """How many were checked."""
    is_readable: bool
    """Whether `read` takes them all, with the same arguments."""


def check(
    paths: Paths,
    *,
    only: Sequence[str] = (),
    encoding: str = DEFAULT_ENCODING,
    skip_broken: bool = False,
) -> Checked:
    """List all that is wrong with some files, treebanks or releases, as `arcbias check` does.

    A fault stops the reading. A repeated `sent_id`, or a sentence that two splits share, does not.
    """
    checker = Checker(encoding, skip_broken)
    rows = [
        (kind, each.path and printable(str(each.path)), each.line, each.cause)
        for kind, each in findings_at(paths, only, checker)
    ]
    columns = {"kind": str, "file": str, "line": int, "cause": str}
    return Checked(pl.DataFrame(rows, columns, orient="row"), checker.files, checker.is_readable)


def findings_at(paths: Paths, only: Sequence[str], checker: Checker) -> Iterator[Finding]:
    return (each for path in _listed(paths) for each in checker.path(unpacked(path), only))


def arcs(
    paths: Paths,
    out: str | PathLike[str],
    *,
    only: Sequence[str] = (),
    force: bool = False,
    encoding: str = DEFAULT_ENCODING,
    skip_broken: bool = False,
) -> tuple[int, int, int]:
    """Write treebanks to one Parquet file, as `arcbias arcs` does. They need not fit in memory.

    It gives the numbers of sentences, of words, and of broken sentences that were skipped.
    """
    from arcbias.treebank.export import export_arcs

    treebanks, inputs = _treebanks(paths, only)
    target = Destination(Path(out).expanduser(), inputs, force).holding(PARQUET)
    return export_arcs(treebanks, target, encoding, skip_broken)


def heads(
    paths: Paths,
    *,
    punctuation: bool = True,
    only: Sequence[str] = (),
    encoding: str = DEFAULT_ENCODING,
    skip_broken: bool = False,
) -> pl.Series:
    """Each sentence as the text of its words' heads, such as `2 0 2`, as `arcbias heads` writes it.

    Without `punctuation`, those words are removed and the rest are numbered anew.
    """
    parts, skipped = [], 0
    for words, broken in treebank_pieces(_treebanks(paths, only)[0], encoding, skip_broken):
        words = words if punctuation else keeping(words, (words["upos"] != "PUNCT").to_numpy())
        vectors = words.group_by("sentence", maintain_order=True).agg(
            heads=pl.col("head").cast(pl.String).str.join(" "), roots=(pl.col("head") == 0).sum()
        )
        parts.append(vectors)
        skipped += len(broken)
    vectors = pl.concat(parts)
    log.info("%s%s", counted(len(vectors), "sentence"), skipped_note(skipped))
    if forests := int((vectors["roots"] > 1).sum()):
        log.warning("more than one 0, and so no single tree, in %s", counted(forests, "line"))
    return vectors["heads"]


def _listed(paths: Paths) -> list[Path]:
    return [
        Path(each).expanduser()
        for each in ([paths] if isinstance(paths, str | PathLike) else paths)
    ]


def _treebanks(paths: Paths, only: Sequence[str]) -> tuple[list[TreebankFiles], list[Path]]:
    """Those at the paths, and the user's own files that hold them."""
    own = _listed(paths)
    treebanks = joined(each for path in own for each in find_treebanks(unpacked(path)))
    return select_treebanks(treebanks, only) if only else treebanks, [*own, *files_behind(*own)]
