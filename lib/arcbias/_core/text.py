"""From a file to its lines of text, and the little that all readers of text share."""

import codecs
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from xopen import xopen

from arcbias._core.errors import ArcbiasError, TreebankError

DEFAULT_ENCODING = "utf-8"
QUOTED = r'"(?:[^"]|"")*"'
PIECE_BYTES = 1 << 23
"""A file is read in pieces of about this size, so that the memory for the work is used again."""

_BLOCK_CHARACTERS, _BYTES_LOOKED_AT = 1 << 16, 1 << 15
_LEAST_SHARE_OF_A_PIECE = 1 / 8
"""A shorter end joins the piece before it, since some checks need many words to go by."""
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


class Peeked(NamedTuple):
    """An open file or pipe. Its start tells its format, and is still there to be read."""

    path: Path
    start: bytes
    stream: IO[bytes]

    def first_lines(self, encoding: str) -> list[str]:
        """Those that are not empty. The last may be cut short."""
        decoder = codecs.getincrementaldecoder(check_encoding(encoding))("replace")
        with _blaming_the_encoding(self.path, encoding):
            text = io.IncrementalNewlineDecoder(None, True).decode(decoder.decode(self.start), True)
        return [line for line in text.removeprefix("\ufeff").split("\n") if line.strip()]


Readable = Path | Peeked


def path_of(source: Readable) -> Path:
    return source if isinstance(source, Path) else source.path


@contextmanager
def peeked(path: Path) -> Iterator[Peeked]:
    with ExitStack() as stack:
        with _blaming(path):
            stream = io.BufferedReader(stack.enter_context(_unpacked(path)), _BYTES_LOOKED_AT)  # type: ignore[type-var]
            start = stream.peek()
        yield Peeked(path, start, stream)


@contextmanager
def opened(source: Readable) -> Iterator[IO[bytes]]:
    """The bytes of a plain or compressed file."""
    with _blaming(path_of(source)), ExitStack() as stack:
        yield stack.enter_context(_unpacked(source)) if isinstance(source, Path) else source.stream


@contextmanager
def decoded(source: Readable, encoding: str, newline: str | None = None) -> Iterator[IO[str]]:
    """Bad bytes come as surrogates, so that their line can be named."""
    with (
        _blaming_the_encoding(path_of(source), check_encoding(encoding)),
        opened(source) as stream,
        io.TextIOWrapper(stream, encoding, "surrogateescape", newline) as lines,
    ):
        yield lines


class Piece(NamedTuple):
    """Whole sentences as UTF-8, and the number of their first line."""

    content: bytes
    line: int = 1


def read_text(source: Readable, encoding: str = DEFAULT_ENCODING) -> Iterator[Piece]:
    held: list[Piece] = []
    full = size = 0
    for _, block in _blocks(source, encoding, to_blank_lines=True):
        held.append(block)
        size += len(block.content)
        if full and size >= _LEAST_SHARE_OF_A_PIECE * PIECE_BYTES:
            yield _joined(held[:full])
            held, full = held[full:], 0
        if size >= PIECE_BYTES:
            full, size = len(held), 0
    yield _joined(held) if held else Piece(b"")


def _joined(blocks: Sequence[Piece]) -> Piece:
    return Piece(b"".join(each.content for each in blocks), blocks[0].line)


def text_blocks(source: Readable, encoding: str, to_blank_lines: bool = False) -> Iterator[str]:
    """A file's text, a few pages at a time."""
    return (block for block, _ in _blocks(source, encoding, to_blank_lines))


def _blocks(source: Readable, encoding: str, to_blank_lines: bool) -> Iterator[tuple[str, Piece]]:
    """Each as text and as UTF-8."""
    line = 1
    with decoded(source, encoding) as lines:
        while block := lines.read(_BLOCK_CHARACTERS):
            if line == 1 and "\0" in block[:2]:
                raise UnicodeError
            block += (
                lines.readline() + "".join(_through_blank_line(lines)) if to_blank_lines else ""
            )
            content = check_decoded(block, path_of(source), line, encoding)
            yield block, Piece(content, line)
            # Python's own count is slower.
            line += int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))


def check_decoded(text: str, path: Path, line: int, encoding: str) -> bytes:
    """As UTF-8, what came from `decoded` and starts on this line. A bad byte is refused."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        line += text.count("\n", 0, error.start)
        cause = f"byte 0x{ord(text[error.start]) & 0xFF:02X} is not valid {encoding.upper()}"
        raise TreebankError(path, line, f"{cause}; {_NAME_THE_ENCODING}") from None


@contextmanager
def _unpacked(path: Path) -> Iterator[IO[bytes]]:
    with (
        path.open("rb") as file,
        open(file.fileno(), "rb", closefd=False) as nameless,
        xopen(nameless, "rb", threads=0) as stream,
    ):
        yield stream


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    name = _COMPRESSIONS.get(path.suffix.lower(), "its compressed")
    try:
        yield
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


@contextmanager
def _blaming_the_encoding(path: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        cause = f"the text is not valid {encoding.upper()}; {_NAME_THE_ENCODING}"
        raise TreebankError(path, None, cause) from None


def _through_blank_line(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if is_blank(line):
            return
