"""The archives that have been downloaded or named, kept unpacked in the cache.

Nothing gets a lasting name until its sum has been checked and all of it has unpacked.
"""

import hashlib
import logging
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import cache_home, created, mark_used
from arcbias._core.errors import ArcbiasError, public_address
from arcbias._core.storage import file_digest, locked, replacing, restrict
from arcbias.releases.addresses import Download, filled
from arcbias.releases.archives import archive_stem, is_archive, refuse_web_page, unpack
from arcbias.releases.catalogue import (
    Version,
    handle_of,
    known_releases,
    names_release,
    version_named,
)
from arcbias.releases.given import listed_treebanks, read_parquet, stored_treebanks
from arcbias.releases.transfer import transfer
from arcbias.treebank.checked import arc_table_of
from arcbias.treebank.layout import (
    LOOKED_FOR,
    TreebankFiles,
    every_file,
    find_treebanks,
    select_treebanks,
)
from arcbias.treebank.names import treebank_name

_WAYS_ROUND = (
    "You can also fetch the archive another way and give its path as --treebanks, or take just a"
    " few treebanks with --only"
)

log = logging.getLogger(__name__)


class TreebankSet(NamedTuple):
    """Treebanks on disk, and the SHA-256 of each archive that they came from."""

    treebanks: list[TreebankFiles]
    archives: dict[str, str]
    unchosen: Sequence[str] | None = ()
    """The names of the others that lie there. None where only the chosen ones were downloaded."""

    def only(self, names: Sequence[str]) -> "TreebankSet":
        if not names:
            return self
        every = [each.name for each in self.treebanks]
        return self._replace(treebanks=select_treebanks(self.treebanks, names), unchosen=every)


def open_source(name: str, only: Sequence[str], addresses: Download, cache: Path) -> TreebankSet:
    """The treebanks of a folder, file, archive or release. A path that exists comes first.

    The file may be an arc table in Parquet, such as `arcbias arcs` writes.
    """
    path, store = Path(name).expanduser(), _Store(cache.absolute() / "releases", addresses)
    if names_release(name):
        if not path.exists():
            return store.release(version_named(name, addresses), only)
        log.info("%s is a path here, so no release is downloaded", name)
    if is_archive(path):
        digest = file_digest(path)
        with _blaming(str(path)):
            source = store.unpacked(path, digest)
        return source.only(only)
    if path.suffix.lower() == ".parquet" and path.is_file():
        path = stored_treebanks(arc_table_of(read_parquet(path)), cache, [path])
    return TreebankSet(listed_treebanks(path) or find_treebanks(path), {}).only(only)


def unpacked(path: Path) -> Path:
    """The path itself or, if it is an archive, a folder in the cache with what that holds."""
    if not is_archive(path):
        return path
    with _blaming(str(path)):
        return _Store(cache_home() / "releases", Download()).contents(path, file_digest(path))


@dataclass(frozen=True)
class _Store:
    folder: Path
    addresses: Download

    def release(self, version: Version, only: Sequence[str]) -> TreebankSet:
        known = known_releases().get(version)
        digest = self.addresses.sha256 or (known.sha256 if known else None)
        whole = self._folder_of(self.addresses.release) / f"ud-treebanks-v{version}.tgz"
        if only and not whole.exists():
            if self.addresses.sha256:
                raise ArcbiasError(
                    "download.sha256 is the sum of the whole release, and --only fetches single"
                    " treebanks, which it cannot check; leave one of the two out"
                )
            sources = [self._treebank(version, name) for name in only]
        else:
            sources = [self._fetched(whole, digest, lambda: self._address_of(version)).only(only)]
        found = {each.name: each for source in sources for each in source.treebanks}
        return TreebankSet(
            [replace(found[name], release=str(version)) for name in sorted(found)],
            {name: digest for source in sources for name, digest in source.archives.items()},
            sources[0].unchosen if whole.exists() else None,
        )

    def unpacked(self, archive: Path, digest: str) -> TreebankSet:
        return TreebankSet(find_treebanks(self.contents(archive, digest)), {archive.name: digest})

    def contents(self, archive: Path, digest: str) -> Path:
        folder, stem = self._folder_for(archive, digest), archive_stem(archive)
        if not is_whole(folder):
            created(self.folder.parent)
            log.info("Unpacking %s", archive.name)
            with publishing(folder) as draft:
                unpack(archive, draft / stem)
                restrict(draft, [] if archive.is_relative_to(self.folder) else [archive])
                if not (draft / stem).exists() or not any(every_file(draft / stem)):
                    raise ArcbiasError(f"no treebanks in this archive; {LOOKED_FOR}")
        return folder / stem

    def _folder_of(self, template: str) -> Path:
        """Two mirrors may have different archives under one name."""
        return self.folder / f"from-{hashlib.sha256(template.encode()).hexdigest()[:16]}"

    def _folder_for(self, archive: Path, digest: str) -> Path:
        return self.folder / "unpacked" / f"{archive_stem(archive)}-{digest[:16]}"

    def _address_of(self, version: Version) -> str:
        template = self.addresses.release
        handle = handle_of(version, self.addresses) if "{handle}" in template else ""
        return filled(template, version=str(version), handle=handle)

    def _treebank(self, version: Version, name: str) -> TreebankSet:
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise ArcbiasError(f"{name!r} is not the name of a UD treebank, such as English-EWT")
        repository = "UD_" + treebank_name(f"UD_{name.removeprefix('UD_')}")
        address = filled(self.addresses.treebank, version=str(version), name=repository)
        archive = self._folder_of(self.addresses.treebank) / f"{repository}-r{version}.tgz"
        try:
            return self._fetched(archive, None, lambda: address)
        except ArcbiasError as error:
            hint = (
                f". Is {name} a treebank of release {version}?" if "says 404" in str(error) else ""
            )
            raise ArcbiasError(f"{error}{hint}") from None

    def _fetched(self, archive: Path, known: str | None, address: Callable[[], str]) -> TreebankSet:
        """Where no sum is `known`, the first download's is recorded, and binds later ones."""
        created(self.folder.parent)
        archive.parent.mkdir(parents=True, exist_ok=True)
        mark_used(archive)
        record = archive.with_name(f"{archive.name}.sha256")
        with locked(archive.with_name(f".{archive.name}.lock")):
            recorded = re.match("[0-9a-f]{64}", record.read_text()) if record.exists() else None
            expected = known or (recorded[0] if recorded else None)
            if expected and (
                is_whole(self._folder_for(archive, expected))
                or (archive.exists() and file_digest(archive) == expected)
            ):
                return self.unpacked(archive, expected)
            remedy = "set download.sha256" if known else f"remove {record}"
            source = self._downloaded(archive, address(), expected, remedy)
            if not known:
                digest = source.archives[archive.name]
                with replacing(record) as draft:
                    draft.write_text(f"{digest}  {archive.name}\n")
                if not expected:
                    log.warning("no checksum is known for %s; recorded %s", archive.name, digest)
            return source

    def _downloaded(
        self, archive: Path, address: str, expected: str | None, remedy: str
    ) -> TreebankSet:
        from arcbias._core.progress import show_progress

        # This process holds the lock, so whatever is here was left by one that was killed.
        scratch = archive.with_name(f".{archive.name}.part")
        scratch.mkdir(exist_ok=True)
        draft = scratch / archive.name
        try:
            with draft.open("wb") as file, show_progress(f"Downloading {archive.name}") as show:
                try:
                    transfer(address, file, show)
                except ArcbiasError as error:
                    raise ArcbiasError(f"{error}. {_WAYS_ROUND}") from None
            with _blaming(public_address(address)):
                refuse_web_page(draft)
                digest = file_digest(draft)
                if expected and digest != expected:
                    raise ArcbiasError(
                        f"wrong checksum: its SHA-256 is {digest}, and should be {expected}."
                        f" Try again; or, if you trust this archive, {remedy}"
                    )
                source = self.unpacked(draft, digest)
            draft.replace(archive)
            return source
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _blaming(archive: str) -> Iterator[None]:
    try:
        yield
    except ArcbiasError as error:
        raise ArcbiasError(f"{archive}: {error}") from None
