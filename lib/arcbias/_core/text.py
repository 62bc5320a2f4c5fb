"""From a file to its lines of text, and the little that all readers of text share."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl
from xopen import xopen

from arcbias._core.errors import ArcbiasError, TreebankError

DEFAULT_ENCODING = "utf-8"
QUOTED = r'"(?:[^"]|"")*"'
PIECE_BYTES = 1 << 23
"""A file is read in pieces of about this size, so that the memory for the work is used again."""

_BLOCK_CHARACTERS = 1 << 16
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz"}
"""For messages. The content, and not the name, decides how a file is read."""
_OPEN_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
"""A name in these, such as /dev/stdout, stands for a stream even if that leads to a file."""
_NAME_THE_ENCODING = "name the file's encoding with --encoding (such as cp1252 or utf-16)"


def csv_cell(separator: str) -> str:
    """The pattern of a cell, as its group, and of the separator after it."""
    return f"({QUOTED}|[^{separator}]*){separator}"


def is_blank(line: str) -> bool:
    """A spreadsheet saves an empty row as separators and quotes."""
    return not line.strip('\n\t ,;"')


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which can be read only once, and only by this process."""
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return is_special or (path.absolute().parent in _OPEN_STREAMS and not path.is_dir())


def check_encoding(encoding: str) -> str:
    """Refuse a name that is not that of a text encoding."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise ArcbiasError(
            f"unknown encoding {encoding!r}; common ones are utf-8, utf-16, cp1252 and latin-1"
        ) from None
    return encoding


def read_text(path: Path, encoding: str = DEFAULT_ENCODING) -> Iterator[pl.DataFrame]:
    """The `line` (from 1) and `text` of a file, in pieces of whole sentences."""
    line, piece = 1, io.BytesIO()
    for block in chain(_as_utf8(path, encoding), [b""]):
        piece.write(block)
        if piece.tell() >= PIECE_BYTES or not block:
            lines = pl.read_lines(
                piece.getvalue(), name="text", row_index_name="line", row_index_offset=line
            )
            line, piece = line + len(lines), io.BytesIO()
            yield lines.rechunk()


def text_blocks(path: Path, encoding: str) -> Iterator[str]:
    """A file's text, a few paragraphs at a time."""
    return map(bytes.decode, _as_utf8(path, encoding))


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """Telling a file's format takes a look at its start, and a pipe can be read only once."""
    if not path.exists() or path.is_file() or path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="arcbias-") as scratch:
        (copy := Path(scratch) / path.name).write_bytes(path.read_bytes())
        try:
            yield copy
        except TreebankError as error:
            raise TreebankError(path, error.line, error.cause) from None


def _as_utf8(path: Path, encoding: str) -> Iterator[bytes]:
    line = 1
    for block in _blocks(path, check_encoding(encoding)):
        try:
            yield block.encode()
        except UnicodeEncodeError as error:
            line += block.count("\n", 0, error.start)
            cause = f"byte 0x{ord(block[error.start]) & 0xFF:02X} is not valid {encoding.upper()}"
            raise TreebankError(path, line, f"{cause}; {_NAME_THE_ENCODING}") from None
        line += block.count("\n")


def _blocks(path: Path, encoding: str) -> Iterator[str]:
    """A few sentences at a time. Bad bytes come as surrogates, so that their line can be named."""
    try:
        with opened(path) as stream, io.TextIOWrapper(stream, encoding, "surrogateescape") as lines:
            while text := lines.read(_BLOCK_CHARACTERS) + lines.readline():
                if "\0" in text[:2]:
                    raise UnicodeError
                yield text + "".join(_through_blank_line(lines))
    except UnicodeError:
        cause = f"the text is not valid {encoding.upper()}; {_NAME_THE_ENCODING}"
        raise TreebankError(path, None, cause) from None


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a plain or compressed file."""
    name = _COMPRESSIONS.get(path.suffix.lower(), "its compressed")
    try:
        with (
            path.open("rb") as file,
            open(file.fileno(), "rb", closefd=False) as nameless,
            xopen(nameless, "rb", threads=0) as stream,
        ):
            yield stream
    except EOFError:
        raise TreebankError(
            path, None, f"{name} stream ends early: the file is cut short"
        ) from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise TreebankError(path, None, f"cannot be read: {error.strerror}") from None
        # Each library of compression has an error of its own.
        if isinstance(error, ValueError | MemoryError):
            raise
        raise TreebankError(path, None, f"{name} stream is damaged ({error})") from None


def _through_blank_line(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if is_blank(line):
            return
