"""The releases that arcbias knows, and those that UD's download page lists."""

import csv
import html
import io
import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

from arcbias._core.errors import ArcbiasError, public_address, unknown
from arcbias.releases.addresses import Download
from arcbias.releases.transfer import transfer

LATEST = "latest"
_VERSION = re.compile(r"[vr]?(\d{1,3})\.(\d{1,3})", re.ASCII)
_LISTED = re.compile(
    r"Version (\d+\.\d+) treebanks are (?:available|archived) at\W*"
    r"(?:https?://)?hdl\.handle\.net/(\d+/[\w-]+)"
)


class Version(NamedTuple):
    """Versions compare as pairs of integers: 2.10 comes after 2.9."""

    major: int
    minor: int

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _VERSION.fullmatch(text)):
            raise ArcbiasError(f"{text!r} is not a release's number, such as 2.19")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class Release(NamedTuple):
    handle: str
    """Its number at LINDAT, which cannot be derived from the version."""
    sha256: str | None = None


def names_release(text: str) -> bool:
    return text.lower() == LATEST or bool(_VERSION.fullmatch(text))


@cache
def known_releases() -> dict[Version, Release]:
    """The sums are those that others have published for these archives."""
    table = files(__package__).joinpath("known.tsv").read_text("utf-8").splitlines()
    return {
        Version.parse(row["version"]): Release(row["handle"], row["sha256"].strip("-") or None)
        for row in csv.DictReader(table, delimiter="\t")
    }


def listed_releases(addresses: Download) -> dict[Version, Release]:
    """What the download page lists, oldest first. A release that it only announces is left out."""
    transfer(addresses.page, page := io.BytesIO())
    markup = page.getvalue().decode(errors="replace")
    # A link gives way to its address, and any other tag to a space.
    text = re.sub(r"<(?:a\s[^>]*?href=[\"']?([^\"'\s>]+))?[^>]*>", r" \1 ", markup)
    found = _LISTED.findall(" ".join(html.unescape(text).split()))
    if not found:
        raise ArcbiasError(
            f"found no release on the page {public_address(addresses.page)}; its wording may"
            f" have changed. Name a release, such as {max(known_releases())}, or an archive on disk"
        )
    return dict(sorted((Version.parse(version), Release(handle)) for version, handle in found))


def version_named(name: str, addresses: Download) -> Version:
    return max(listed_releases(addresses)) if name.lower() == LATEST else Version.parse(name)


def handle_of(version: Version, addresses: Download) -> str:
    releases = known_releases()
    if version not in releases:
        releases = listed_releases(addresses) | releases
    if version not in releases:
        raise unknown("release", str(version), [*map(str, sorted(releases)), LATEST])
    return releases[version].handle
