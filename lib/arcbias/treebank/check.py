"""List all that is wrong at a path, where reading would stop at the first fault."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from arcbias._core.errors import TreebankError
from arcbias._core.text import read_text
from arcbias.treebank.faults import find_faults
from arcbias.treebank.layout import every_file, find_treebanks, select_treebanks
from arcbias.treebank.lines import line_tables
from arcbias.treebank.reader import read_files
from arcbias.treebank.repeats import repeated_ids, sentences_in, shared_sentences


class Verdict(NamedTuple):
    """The faults of a file, or of the way that a folder is laid out."""

    faults: list[TreebankError]
    is_file: bool = False
    has_sound_sentences: bool = False
    """Whether it reads once its broken sentences are skipped."""
    sentences: Sequence[pl.DataFrame] = ()
    """A file's, as `repeats.sentences_in` lists them."""


class Repeats(NamedTuple):
    """What one treebank has twice. Neither stops the reading."""

    ids: list[TreebankError]
    sentences: list[TreebankError]


def check_path(path: Path, encoding: str, only: Sequence[str] = ()) -> Iterator[Verdict | Repeats]:
    """Check a file, a treebank or a release. A folder's files are checked even if it is refused."""
    try:
        treebanks = find_treebanks(path)
    except TreebankError as error:
        yield Verdict([error])
        with suppress(TreebankError):
            yield from (check_file(file, encoding) for file in every_file(path))
        return
    for treebank in select_treebanks(treebanks, only) if only else treebanks:
        verdicts = {file: check_file(file, encoding) for file in treebank.files}
        sentences = []
        try:
            for split, files in treebank.splits().items():
                own = (part for file in files for part in verdicts[file].sentences)
                sentences += [part.with_columns(split=pl.lit(split)) for part in own]
                if len(files) > 1 and not any(each.faults for each in verdicts.values()):
                    read_files(files, encoding, skip_broken=False)
        except TreebankError as error:
            yield Verdict([error])
        yield from verdicts.values()
        if sentences:
            whole = pl.concat(sentences)
            yield Repeats([*repeated_ids(whole)], [*shared_sentences(whole)])


def check_file(path: Path, encoding: str) -> Verdict:
    """A file that cannot be decoded has that one fault."""
    faults: list[TreebankError] = []
    sound, sentences = False, []
    try:
        for table in line_tables(read_text(path, encoding), path):
            found = find_faults(table)
            faults += [
                TreebankError(path, *row) for row in found.select("line", "cause").iter_rows()
            ]
            sentences.append(sentences_in(table, path))
            sound |= not table.words["sentence"].is_in(found["sentence"].implode()).all()
    except TreebankError as error:
        return Verdict([*faults, error], is_file=True)
    return Verdict(faults, is_file=True, has_sound_sentences=sound, sentences=sentences)
