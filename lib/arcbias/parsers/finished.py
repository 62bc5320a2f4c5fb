"""A model that was trained earlier, in the place of a parser."""

from pathlib import Path
from typing import Any

from pydantic import field_validator

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import public_name
from arcbias.parsers.source import Keys, ParseSource


class FinishedModel(ParseSource):
    """It is tested as it is, and never trained again."""

    kind = "model"

    model: str
    """The file of a model that is to be tested as it is. The study `grid` takes one."""
    code: str | None = None
    """The Python file of that model's system, encoding or parser, if it is your own."""

    def to_keys(self) -> Keys:
        return {"model": self.model, "code": self.code}

    def public_keys(self) -> Keys:
        return {key: public_name(each) for key, each in self.to_keys().items() if each}

    @property
    def file(self) -> Path:
        return Path(self.model).expanduser()

    @property
    def default_name(self) -> str:
        return self.file.stem

    def check(self) -> None:
        if not self.file.is_file():
            raise ArcbiasError(f"{self.file}: no such file")

    @field_validator("model", "code", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        return str(given) if isinstance(given, Path) else given
