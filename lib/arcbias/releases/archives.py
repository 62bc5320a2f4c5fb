"""Unpack tar and zip archives. Only plain files come out, and only inside the target."""

import gzip
import lzma
import posixpath
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from arcbias._core.costs import GIB
from arcbias._core.errors import ArcbiasError

LARGEST_UNPACKED = 50 * GIB
"""Over ten times a release of today."""
_SUFFIX = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError)


class _File(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


def is_archive(path: Path) -> bool:
    return path.is_file() and bool(_SUFFIX.search(path.name))


def archive_stem(path: Path) -> str:
    return _SUFFIX.sub("", path.name)


def refuse_web_page(archive: Path) -> None:
    """The address that most tutorials give answers a script with a page, and with status 200."""
    with archive.open("rb") as stream:
        if re.match(rb"(?:\xef\xbb\xbf)?\s*<(?:!|\?xml|html|head|body)", stream.read(512), re.I):
            raise ArcbiasError("this is a web page, and not an archive")


def unpack(archive: Path, target: Path) -> None:
    """An error's message says what is wrong, and leaves it to the caller to name the archive."""
    refuse_web_page(archive)
    total = 0
    is_zip = archive.suffix.lower() == ".zip"
    try:
        for file in _zip_files(archive) if is_zip else _tar_files(archive):
            if (total := total + file.size) > LARGEST_UNPACKED:
                raise ArcbiasError(f"it unpacks to over {LARGEST_UNPACKED // GIB} GiB, the limit")
            if content := file.open():
                (target / file.name).parent.mkdir(parents=True, exist_ok=True)
                with content, (target / file.name).open("wb") as copy:
                    shutil.copyfileobj(content, copy)
    except (*_DAMAGE, EOFError, RuntimeError) as error:
        reason = str(error).splitlines()[0].rstrip(":")
        raise ArcbiasError(f"the archive is cut short or damaged ({reason})") from None


def _zip_files(archive: Path) -> Iterator[_File]:
    with zipfile.ZipFile(archive) as source:
        for member in source.infolist():
            _check_inside(member.filename)
            if not member.is_dir() and not member.filename.startswith("__MACOSX/"):
                yield _File(member.filename, member.file_size, partial(source.open, member))


def _tar_files(archive: Path) -> Iterator[_File]:
    """A link to a file of the archive becomes a copy of it."""
    with tarfile.open(archive) as source:
        for member in source:
            _check_inside(member.name)
            if member.issym() or member.islnk():
                start = posixpath.dirname(member.name) if member.issym() else ""
                path = posixpath.normpath(posixpath.join(start, member.linkname))
                _check_inside(path, f"{member.name}, a link to {member.linkname}")
                content = next((each for each in source if each.name == path), member)
            else:
                content = member
            if content.isfile():
                yield _File(member.name, content.size, partial(source.extractfile, content))
        # tarfile takes a cut between two files for the end, and stops before gzip's checksum.
        ending = source.fileobj.read(tarfile.RECORDSIZE << 4) if source.fileobj else b""
        if not ending or any(ending):
            raise EOFError("it does not end as a tar file does")


def _check_inside(name: str, shown: str | None = None) -> None:
    # Windows' rules are the stricter: both slashes divide, and a drive anchors.
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts:
        raise ArcbiasError(f"the archive has a path outside its folder: {shown or name!r}")
