"""An entry of the cache is a folder that appears whole, and is checked by content before use."""

import hashlib
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arcbias._core.cache.home import mark_used
from arcbias._core.storage import file_digest, locked

DRAFTS = ".drafts"
_SEAL = ".seal"
_DRAFT_LIFETIME = 7 * 24 * 3600


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """Give an empty folder to fill, which becomes `folder` once the block has ended well.

    If another process has published it meanwhile, theirs stays: someone may be reading it.
    """
    with scratch_beside(folder) as scratch:
        draft = scratch / "files"
        draft.mkdir()
        yield draft
        (draft / _SEAL).write_bytes(_seal(draft, folder.name))
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise
            with locked(folder.parent / ".repair-lock"):
                if not is_whole(folder):
                    folder.rename(scratch / "damaged")
                    draft.rename(folder)


def is_whole(folder: Path) -> bool:
    """Whether a folder has been published, and every byte in it is as it was."""
    mark_used(folder)
    try:
        return (folder / _SEAL).read_bytes() == _seal(folder, folder.name)
    except OSError:
        return False


@contextmanager
def scratch_beside(entry: Path) -> Iterator[Path]:
    drafts = entry.parent / DRAFTS
    drafts.mkdir(parents=True, exist_ok=True)
    remove_abandoned(drafts)
    with tempfile.TemporaryDirectory(dir=drafts) as scratch:
        yield Path(scratch)


def remove_abandoned(drafts: Path) -> None:
    """A killed process leaves its draft, and only its age tells it from a live one."""
    for draft in drafts.iterdir():
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _DRAFT_LIFETIME:
                shutil.rmtree(draft)


def _seal(folder: Path, name: str) -> bytes:
    """It covers the entry's name, so that one entry's files cannot pass for another's."""
    files = sorted(file for file in folder.rglob("[!.]*") if file.is_file())
    digests = [(file.relative_to(folder).as_posix(), file_digest(file)) for file in files]
    return hashlib.sha256(json.dumps([name, digests]).encode()).hexdigest().encode()
