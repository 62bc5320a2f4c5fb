"""A model's file: a zip of `model.json`, which says what it is, and of a folder for each part."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from arcbias._core.errors import ArcbiasError
from arcbias.learning.stored import DamagedModelError, Files, reporting_damage, within
from arcbias.pipeline.earlier_formats import converted
from arcbias.version import __version__

FORMAT, FORMAT_VERSION = "arcbias model", 3
HEADER = "model.json"


class ModelFile(NamedTuple):
    header: dict[str, Any]
    parts: Mapping[str, Files]

    @classmethod
    def of(cls, content: bytes) -> Self:
        """An earlier format is converted."""
        with reporting_damage(), zipfile.ZipFile(io.BytesIO(content)) as archive:
            header = json.loads(archive.read(HEADER))
            members = {name: archive.read(name) for name in archive.namelist()}
            if (version := header["format_version"]) == FORMAT_VERSION:
                names = (each["name"] for each in header["parts"])
                return cls(header, {name: within(f"{name}/", members) for name in names})
            if version < FORMAT_VERSION:
                return cls(*converted(header, members))
        raise ArcbiasError(
            f"the model has the later format {version}, and this arcbias reads up to"
            f" {FORMAT_VERSION}; upgrade arcbias"
        )

    def renamed(self, name: str) -> Self:
        """With another name for its algorithm."""
        algorithm = self.header["algorithm"] | {"name": name}
        return self._replace(header=self.header | {"algorithm": algorithm})

    def to_bytes(self) -> bytes:
        marks = {"format": FORMAT, "format_version": FORMAT_VERSION, "arcbias": __version__}
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            # A ZipInfo has a fixed date.
            archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(marks | self.header, indent=2))
            for part, files in self.parts.items():
                for name, file in files.items():
                    archive.writestr(zipfile.ZipInfo(f"{part}/{name}"), file)
        return content.getvalue()


def is_model(file: Path) -> bool:
    """Whether a file is one of arcbias's models, of any format."""
    try:
        with reporting_damage(), zipfile.ZipFile(file) as archive:
            return bool(json.loads(archive.read(HEADER))["format"] == FORMAT)
    except DamagedModelError:
        return False
