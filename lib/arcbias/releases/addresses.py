"""The job keys that say where releases come from."""

import re
from typing import Annotated

from pydantic import AfterValidator, field_validator

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import Settings


def _address(*fields: str) -> AfterValidator:
    def check(template: str) -> str:
        if not template.startswith(("http://", "https://")):
            raise ArcbiasError("should start with https:// or http://")
        for field in re.findall(r"\{(.*?)\}", template):
            if field not in fields:
                raise unknown("field", field, fields)
        return template

    return AfterValidator(check)


class Download(Settings):
    """The public addresses, unless a job names a mirror's."""

    page: Annotated[str, _address()] = "https://universaldependencies.org/download.html"
    """The page that lists the releases, worded as UD's own is."""
    release: Annotated[str, _address("version", "handle")] = (
        "https://lindat.mff.cuni.cz/repository/server/api/core/bitstreams/handle/"
        "{handle}/ud-treebanks-v{version}.tgz"
    )
    """A whole release. arcbias fills in `{version}` and `{handle}`."""
    treebank: Annotated[str, _address("version", "name")] = (
        "https://github.com/UniversalDependencies/{name}/archive/refs/tags/r{version}.tar.gz"
    )
    """One treebank, for `only`. arcbias fills in `{version}`, and `{name}` as in `UD_Irish-IDT`."""
    sha256: str | None = None
    """Of the whole release, in place of the known sum. Single treebanks are then not fetched."""

    @field_validator("sha256")
    @classmethod
    def _hexadecimal(cls, digest: str) -> str:
        if not re.fullmatch("[0-9a-f]{64}", digest := digest.strip().lower()):
            raise ArcbiasError("should be 64 hexadecimal digits")
        return digest


def filled(template: str, **fields: str) -> str:
    return re.sub(r"\{(.*?)\}", lambda match: fields[match[1]], template)
