"""Parses that another program has made, in the place of a parser."""

from pathlib import Path
from typing import Any, Self

from pydantic import InstanceOf, field_validator

from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import public_name
from arcbias.encodings.encoding import Encoding
from arcbias.parsers.source import OF_THE_ALGORITHM, Keys, ParseSource
from arcbias.parsers.transition import with_variant
from arcbias.systems.system import System, Variant
from arcbias.treebank.layout import stem_of

PLACEHOLDER = "{treebank}"


class OutsideParses(ParseSource):
    """Their system or encoding, if they have one, serves for the inherent distribution alone."""

    kind = "outside"

    parses: str
    """The path of each treebank's file, with `{treebank}` for its name."""
    system: InstanceOf[System] | InstanceOf[Encoding] | None = None
    options: frozenset[str] = frozenset()

    @classmethod
    def from_keys(cls, keys: Keys) -> Self:
        if "system" in keys:
            return cls.checked(with_variant(keys, [*OF_THE_ALGORITHM, "system", "root"]))
        for name in keys.keys() - {"parses"}:
            raise ArcbiasError(f"parses with no system take no setting such as {name}")
        return cls.checked(keys)

    def to_keys(self) -> Keys:
        if self.system is None:
            return {"parses": self.parses}
        options = {name: name in self.options for name in self.system.option_names}
        return {"parses": self.parses, "system": self.system, "root": self.root, **options}

    def public_keys(self) -> Keys:
        return super().public_keys() | {"parses": public_name(self.parses)}

    def file_of(self, treebank: str) -> Path:
        return Path(self.parses.replace(PLACEHOLDER, treebank)).expanduser()

    @property
    def default_name(self) -> str:
        """The last part of its path that is the same for all treebanks."""
        fixed = [part for part in Path(self.parses).parts if PLACEHOLDER not in part]
        return stem_of(Path(fixed[-1])) if fixed else self.kind

    @property
    def variant(self) -> Variant | None:
        is_moving = isinstance(self.system, System)
        return Variant(self.system, self.root, self.options) if is_moving else None  # type: ignore[arg-type]

    @property
    def spelling(self) -> System | Encoding | None:
        return self.system

    @field_validator("parses", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        text = str(given) if isinstance(given, Path) else given
        if isinstance(text, str) and "{" in Path(text.replace(PLACEHOLDER, "")).name:
            raise ArcbiasError(f"the only name that is filled in is {PLACEHOLDER}")
        return text
