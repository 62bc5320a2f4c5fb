"""Parses that another program has made, in the place of a parser."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NoReturn, Self

import polars as pl
from pydantic import InstanceOf, field_validator

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias.parsers.parser import Keys, Parser, Predictor, Size
from arcbias.parsers.transition import with_variant
from arcbias.systems.registry import ensure_checked
from arcbias.systems.system import System, Variant
from arcbias.treebank.layout import stem_of

PLACEHOLDER = "{treebank}"


class OutsideParses(Parser):
    """It learns nothing. Its system, if it has one, serves for the inherent distribution alone."""

    kind = "outside"

    parses: str
    """The path of each treebank's file, with `{treebank}` for its name."""
    system: InstanceOf[System] | None = None
    options: frozenset[str] = frozenset()

    @classmethod
    def from_keys(cls, keys: Keys) -> Self:
        known = [name for name in cls.key_names() if name not in ("options", "tags", "tagging")]
        if "system" in keys:
            return cls.checked(with_variant(keys, known))
        for name in keys.keys() - {"parses"}:
            raise ArcbiasError(f"parses with no system take no setting such as {name}")
        return cls.checked(keys)

    def to_keys(self) -> Keys:
        if self.system is None:
            return {"parses": self.parses}
        options = {name: name in self.options for name in self.system.option_names}
        return {"parses": self.parses, "system": self.system, "root": self.root, **options}

    def file_of(self, treebank: str) -> Path:
        return Path(self.parses.replace(PLACEHOLDER, treebank)).expanduser()

    @property
    def default_name(self) -> str:
        """The last part of its path that is the same for all treebanks."""
        fixed = [part for part in Path(self.parses).parts if PLACEHOLDER not in part]
        return stem_of(Path(fixed[-1])) if fixed else self.kind

    @property
    def variant(self) -> Variant | None:
        return Variant(self.system, self.root, self.options) if self.system else None

    @property
    def fingerprint(self) -> Keys:
        return {"parser": self.kind, "variant": self.variant and self.variant.fingerprint}

    def check(self) -> None:
        if self.variant:
            ensure_checked(self.variant.system)

    @property
    def columns(self) -> tuple[str, ...]:
        self.refuse()

    def _training_cost(self, training: Size) -> Cost:
        self.refuse()

    def _parsing_cost(self, training: Size, test: Size) -> Cost:
        self.refuse()

    def learn(self, words: pl.DataFrame, *others: Any) -> bytes:
        self.refuse()

    def predictor(self, payload: bytes) -> Predictor:
        self.refuse()

    def vocabularies(self, payload: bytes) -> Mapping[str, Collection[str]]:
        self.refuse()

    def refuse(self) -> NoReturn:
        raise ArcbiasError(
            "an algorithm with the key parses cannot be trained. It is for the paper's study, and"
            " `arcbias evaluate` compares such files too"
        )

    @field_validator("parses", mode="before")
    @classmethod
    def _as_text(cls, given: Any) -> Any:
        text = str(given) if isinstance(given, Path) else given
        if isinstance(text, str) and "{" in Path(text.replace(PLACEHOLDER, "")).name:
            raise ArcbiasError(f"the only name that is filled in is {PLACEHOLDER}")
        return text
