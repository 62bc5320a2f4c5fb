"""How arcbias writes, locks and recognises files."""

import errno
import hashlib
import io
import json
import os
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from arcbias._core.errors import ArcbiasError
from arcbias.version import __version__

if TYPE_CHECKING:
    import polars as pl

PROVENANCE_KEY = "arcbias"
_SECONDS_OF_A_TIMESTAMP = 2
_SCRATCH, _SCRATCH_LETTERS = ".arcbias-", 8
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, 524)
"""What Lustre, NFS, FUSE and Cray DVS answer where they were mounted without locks."""


def file_digest(path: Path) -> str:
    """The SHA-256 of a file. One that has not changed since it was last hashed is not read."""
    status = path.stat()
    is_settled = time.time() - status.st_ctime > _SECONDS_OF_A_TIMESTAMP
    state = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (_digest if is_settled else _digest.__wrapped__)(path, state)


@lru_cache(1 << 16)
def _digest(path: Path, state: tuple[int, ...]) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a name to write to, and rename it to `path` once the block has ended well.

    A link stays, and the file that it leads to is replaced.
    """
    path = Path(os.path.realpath(path))
    with scratch_in(path.parent) as scratch:
        yield (draft := scratch / path.name)
        draft.replace(path)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A hidden folder for drafts. Those that killed processes have left there are removed first.

    A process holds a lock for as long as it needs its own.
    """
    folder.mkdir(parents=True, exist_ok=True)
    remove_drafts(folder)
    scratch = folder / (_SCRATCH + secrets.token_hex(_SCRATCH_LETTERS // 2))
    with ExitStack() as stack:
        stack.callback(_remove_scratch, scratch)
        # Where a file system has no locks, no other process can take this one's either.
        with suppress(ArcbiasError):
            stack.enter_context(locked(_lock_of(scratch)))
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        scratch.mkdir(0o700)
        yield scratch


def remove_drafts(folder: Path) -> None:
    """Those of processes that have ended."""
    for scratch in folder.glob(_SCRATCH + "[a-z0-9_]" * _SCRATCH_LETTERS):
        with suppress(OSError, ArcbiasError), locked(_lock_of(scratch), wait=False):
            _remove_scratch(scratch)


def _lock_of(scratch: Path) -> Path:
    return scratch.with_name(f"{scratch.name}.lock")


def _remove_scratch(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        _lock_of(scratch).unlink()


def restrict(copy: Path, sources: Iterable[Path], ignoring: Path | None = None) -> None:
    """Close a file or a folder to whoever cannot read one of the files that it was made from.

    A closed folder around a source counts too, unless it is also around `copy` or `ignoring`.
    """
    status = copy.stat()
    around = {*copy.resolve().parents, *((ignoring / "_").resolve().parents if ignoring else ())}
    files = (source.resolve() for source in sources if source.is_file() or source.is_dir())
    mode = stat.S_IMODE(status.st_mode)
    for path in {path for file in files for path in (file, *file.parents)} - around:
        gate = path.stat()
        for_others = stat.S_IXOTH if path.is_dir() else stat.S_IROTH
        if not gate.st_mode & for_others:
            is_for_group = gate.st_mode & for_others << 3 and gate.st_gid == status.st_gid
            mode &= ~(stat.S_IRWXO if is_for_group else stat.S_IRWXO | stat.S_IRWXG)
    if mode != stat.S_IMODE(status.st_mode):
        copy.chmod(mode)


@contextmanager
def locked(file: Path, wait: bool = True) -> Iterator[None]:
    """Hold a lock that ends with the process. Unless it may `wait`, it raises filelock.Timeout."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(file, blocking=wait, fallback_to_soft=False))
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            raise ArcbiasError(
                f"the file system of {file.parent} has no locks (flock gave error {error.errno})."
                " Put --out, --cache and ARCBIAS_CACHE on one that has, or ask for this one to be"
                " mounted with flock"
            ) from None
        yield


def is_disk_full(error: BaseException) -> bool:
    """Polars and Java give the system's words for it, and not its number."""
    codes = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return any(os.strerror(code) in str(error) for code in codes)


@contextmanager
def explaining_full_disk(*folders: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        places = ", ".join(map(str, folders))
        raise ArcbiasError(
            f"the disk is full, under {places} or the temporary folder. Make room, and the same"
            f" command goes on from here.\n{error}"
        ) from None


def public_name(path: str | Path) -> str:
    """A path as a result may show it. One that leaves the working folder can name the user."""
    given = Path(path)
    if given.is_absolute() or ".." in given.parts or str(path).startswith("~"):
        return Path(os.path.normpath(given.absolute())).name
    return str(path)


def scan_file(path: Path | list[Path]) -> "pl.LazyFrame":
    """Scan Parquet at a path that means just what it says, `*`, `[` and `=` included."""
    import polars as pl

    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def write_parquet(
    table: "pl.DataFrame | pl.LazyFrame", file: Path, metadata: dict[str, str] | None = None
) -> None:
    """Python does the writing, since Polars can report a full disk as a fault of the format."""
    # The default level takes a quarter longer, for files that are 8% smaller.
    table.lazy().sink_parquet(content := io.BytesIO(), metadata=metadata, compression_level=1)
    file.write_bytes(content.getbuffer())


def write_parquet_pieces(
    tables: Iterable["pl.DataFrame"], file: Path, metadata: Callable[[], dict[str, str]] = dict
) -> None:
    """Each table as it comes. There is at least one, and `metadata` is asked after the last."""
    import pyarrow.parquet as pq

    pieces = (each.to_arrow() for each in tables)
    first = next(pieces)
    with pq.ParquetWriter(file, first.schema, compression="zstd", store_schema=False) as writer:
        for piece in chain([first], pieces):
            writer.write_table(piece)
        writer.add_key_value_metadata(metadata())


def parquet_metadata(provenance: Mapping[str, Any]) -> dict[str, str]:
    """The key-value metadata that says how a Parquet file was made."""
    return {PROVENANCE_KEY: json.dumps({"arcbias": __version__, **provenance})}
