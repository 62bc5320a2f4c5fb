"""List all that is wrong at a path, where reading would stop at the first fault."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl

from arcbias._core.errors import TreebankError
from arcbias._core.text import read_text
from arcbias.treebank.faults import find_faults
from arcbias.treebank.layout import TreebankFiles, every_file, find_treebanks, select_treebanks
from arcbias.treebank.lines import line_tables
from arcbias.treebank.reader import read_in_pieces
from arcbias.treebank.repeats import repeated_ids, sentences_in, shared_sentences


class Finding(NamedTuple):
    kind: Literal["fault", "repeated id", "shared"]
    """Only a fault stops the reading."""
    error: TreebankError


@dataclass
class Checker:
    """Gives what it finds as it reads."""

    encoding: str
    skip_broken: bool = False
    files: int = 0
    is_readable: bool = True
    """Whether `read` takes all that it has checked, with the same arguments."""

    def path(self, path: Path, only: Sequence[str] = ()) -> Iterator[Finding]:
        """A file, a treebank or a release. A folder's files are checked even if it is refused."""
        try:
            treebanks = find_treebanks(path)
        except TreebankError as error:
            yield self._fatal(error)
            with suppress(TreebankError):
                yield from (each for file in every_file(path) for each in self.file(file, []))
            return
        for treebank in select_treebanks(treebanks, only) if only else treebanks:
            yield from self._treebank(treebank)

    def file(self, path: Path, sentences: list[pl.DataFrame]) -> Iterator[Finding]:
        """`sentences` gets the file's. Nothing is checked after a place that cannot be decoded."""
        self.files, has_sound_sentences = self.files + 1, False
        try:
            for table in line_tables(read_text(path, self.encoding), path):
                found = find_faults(table)
                for row in found.select("line", "cause").iter_rows():
                    yield Finding("fault", TreebankError(path, *row))
                sentences.append(sentences_in(table, path))
                is_broken = table.words["sentence"].is_in(found["sentence"].implode())
                has_sound_sentences |= not is_broken.all()
                self.is_readable &= self.skip_broken or found.is_empty()
        except TreebankError as error:
            yield self._fatal(error)
        self.is_readable &= has_sound_sentences

    def _treebank(self, treebank: TreebankFiles) -> Iterator[Finding]:
        splits, is_sound = {}, True
        try:
            splits = treebank.splits()
        except TreebankError as error:
            yield self._fatal(error)
        of_files: dict[Path, list[pl.DataFrame]] = {file: [] for file in treebank.files}
        for finding in (each for file, own in of_files.items() for each in self.file(file, own)):
            is_sound = False
            yield finding
        try:
            # Only the reader knows whether a split's files are copies of one another.
            for files in (each for each in splits.values() if len(each) > 1 and is_sound):
                deque(read_in_pieces(files, self.encoding, skip_broken=False), 0)
        except TreebankError as error:
            yield self._fatal(error)
        if sentences := [
            part.with_columns(split=pl.lit(split))
            for split, files in splits.items()
            for file in files
            for part in of_files[file]
        ]:
            whole = pl.concat(sentences)
            yield from (Finding("repeated id", each) for each in repeated_ids(whole))
            yield from (Finding("shared", each) for each in shared_sentences(whole))

    def _fatal(self, error: TreebankError) -> Finding:
        self.is_readable = False
        return Finding("fault", error)
