"""Go through a corpus's files, and give its passages and its faults in their order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import Peeked, peeked, text_blocks
from arcbias.corpora.conllu import passages_of_conllu
from arcbias.corpora.delimited import separator_in
from arcbias.corpora.files import CorpusFile
from arcbias.corpora.records import Cells, Columns, records_in
from arcbias.treebank.documents import Passage, passages_of, surest_end
from arcbias.treebank.plain import Format, format_by_name, format_of, passages_in

_NOT_READ = {
    **dict.fromkeys((".htm", ".html", ".xml", ".rtf"), "has markup; save its text as plain text"),
    **dict.fromkeys(
        (".doc", ".docx", ".odt", ".pdf", ".epub"), "is no plain text; save it as that"
    ),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "is a spreadsheet; save it as CSV"),
    **dict.fromkeys(
        (".zip", ".tar", ".tgz", ".7z"), "is an archive; unpack it, and name the folder"
    ),
}
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


class Kind(StrEnum):
    FILE = "file"
    """Plain text that has a file to itself."""
    RECORD = "record"
    CONLLU = "conllu"


class Document(NamedTuple):
    name: str
    file: str
    line: int
    kind: Kind
    cells: Cells
    is_marked: bool = False
    """Whether its own `# newdoc` names it."""


class Entry(NamedTuple):
    document: Document
    passage: Passage
    declaration: str = ""
    """In CoNLL-U Plus, the line that names the columns."""


class Fault(NamedTuple):
    file: str
    line: int | None
    cause: str

    @property
    def error(self) -> TreebankError:
        return TreebankError(Path(self.file), self.line, self.cause)


@dataclass
class CorpusReader:
    encoding: str
    columns: Columns
    by_line: bool
    _names: set[str] = field(default_factory=set)

    def read(self, files: Sequence[CorpusFile]) -> Iterator[Entry | Fault]:
        """A document whose id an earlier one has is a fault, since a join would double it."""
        for file in files:
            document, is_repeated, last = None, False, None
            try:
                for each in self._entries(file):
                    if isinstance(each, TreebankError):
                        yield Fault(file.name, each.line, each.cause)
                        continue
                    if each.document is not document:
                        is_repeated = (document := each.document).name in self._names
                        self._names.add(document.name)
                        yield from [_repeated(document)] if is_repeated else []
                    if not is_repeated:
                        yield (last := each)
            except ArcbiasError as error:
                line, cause = getattr(error, "line", None), getattr(error, "cause", str(error))
                read = (
                    f"; the file is annotated only up to line {_last_line(last):,}" if last else ""
                )
                yield Fault(file.name, line, cause + read)

    def _entries(self, file: CorpusFile) -> Iterator[Entry | TreebankError]:
        name = PurePosixPath(file.name.lower())
        if cause := _NOT_READ.get(
            (Path(name.stem) if name.suffix in _COMPRESSIONS else name).suffix
        ):
            raise TreebankError(file.path, None, cause)
        with peeked(file.path) as own:
            kind = self._format_of(own)
            if kind == Format.TEXT:
                folder = file.name.rpartition("/")[0]
                document = Document(
                    file.name, file.name, 1, Kind.FILE, {"folder": folder} if folder else {}
                )
                passages = passages_in(own, self.encoding, None, self.by_line)
                yield from (Entry(document, each) for each in passages)
            elif kind == Format.CONLLU:
                yield from self._sentences(own, file.name)
            else:
                yield from self._records(own, file.name, kind)

    def _format_of(self, file: Peeked) -> Format:
        """Where a file's name says nothing, a header with the column of texts makes it a table."""
        if format_by_name(file.path):
            return format_of(file, self.encoding)
        if not self.columns.text:
            return Format.TEXT
        header = "".join(file.first_lines(self.encoding)[:1]).casefold()
        names = [each.strip(' "') for each in header.split(separator_in(header))]
        if len(names) > 1 and self.columns.text.casefold() in names and header[0] not in "[{#":
            return Format.CSV
        if (kind := format_of(file, self.encoding)) == Format.CSV:
            cause = (
                f"looks like a table, and has no column {self.columns.text!r}. Name one with"
                " --text-column, or pass --text-column '' if it is plain text"
            )
            raise TreebankError(file.path, 1, cause)
        return kind

    def _records(self, file: Peeked, name: str, kind: Format) -> Iterator[Entry | TreebankError]:
        for record in records_in(file, kind, self.encoding, self.columns):
            if isinstance(record, TreebankError):
                yield record
                continue
            line, own, text, cells = record
            document = Document(own or f"{name}:{line}", name, line, Kind.RECORD, cells)
            try:
                for passage in passages_of([text], None, surest_end(self.by_line)):
                    yield Entry(document, passage._replace(line=line))
            except ArcbiasError as error:
                yield TreebankError(file.path, line, str(error))

    def _sentences(self, file: Peeked, name: str) -> Iterator[Entry]:
        blocks, document = text_blocks(file, self.encoding, to_blank_lines=True), None
        for start, passage, declaration in passages_of_conllu(blocks):
            if document is None or document.line != start.line:
                own = start.name if self.columns.name != "" else None
                own = own or (f"{name}:{start.line}" if start.is_marked else name)
                document = Document(own, name, start.line, Kind.CONLLU, {}, own == start.name)
            yield Entry(document, passage, declaration)


def _repeated(document: Document) -> Fault:
    cause = (
        f"an earlier document has the id {document.name!r} too. Name another column with"
        " --id-column, or pass --id-column '' to name each document by its file and line"
    )
    return Fault(document.file, document.line, cause)


def _last_line(entry: Entry) -> int:
    is_record = entry.document.kind == Kind.RECORD
    return entry.passage.line + (0 if is_record else entry.passage.text.rstrip().count("\n"))
