"""From a file to its lines of text."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from arcbias.errors import ArcbiasError, TreebankError
from arcbias.treebank.dialects import is_blank

DEFAULT_ENCODING = "utf-8"
PIECE_BYTES = 1 << 24
"""A file is read in pieces of about this size, so that the memory for the work is used again."""

_BLOCK_CHARACTERS = 1 << 16
_COMPRESSIONS: dict[bytes, tuple[str, Callable[[IO[bytes]], Any]]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    b"BZh": ("bzip2", bz2.open),
    b"\xfd7zXZ": ("xz", lzma.open),
}
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_NAME_THE_ENCODING = "name the file's encoding with --encoding (such as cp1252 or utf-16)"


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
    for block in chain(_blocks(path, check_encoding(encoding)), [""]):
        try:
            piece.write(block.encode())
        except UnicodeEncodeError as error:
            line += piece.getvalue().count(b"\n") + block.count("\n", 0, error.start)
            cause = f"byte 0x{ord(block[error.start]) & 0xFF:02X} is not valid {encoding.upper()}"
            raise TreebankError(path, line, f"{cause}; {_NAME_THE_ENCODING}") from None
        if piece.tell() >= PIECE_BYTES or not block:
            lines = pl.read_lines(
                piece.getvalue(), name="text", row_index_name="line", row_index_offset=line
            )
            line, piece = line + len(lines), io.BytesIO()
            yield lines.rechunk()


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
    name = "its"
    try:
        with path.open("rb") as file:
            start = file.peek(8)
            if start.startswith(_ZSTANDARD):
                raise TreebankError(path, None, "is compressed with zstd; unpack it first")
            kinds = (each for magic, each in _COMPRESSIONS.items() if start.startswith(magic))
            name, decompress = next(kinds, (name, lambda plain: plain))
            yield decompress(file)
    except EOFError:
        raise TreebankError(
            path, None, f"{name} stream ends early: the file is cut short"
        ) from None
    except (OSError, lzma.LZMAError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise TreebankError(path, None, f"cannot be read: {error.strerror}") from None
        raise TreebankError(path, None, f"{name} stream is damaged ({error})") from None


def _through_blank_line(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if is_blank(line):
            return
