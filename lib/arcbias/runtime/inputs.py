"""What a task can take from outside, each known by its content and not by its place."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from arcbias._core.errors import TreebankError
from arcbias._core.storage import file_digest


@dataclass(frozen=True)
class SourceFile:
    """A user's file."""

    path: Path
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        if path.is_dir():
            raise TreebankError(path, None, "is a folder, and not a file")
        if path.exists() and not path.is_file():
            raise TreebankError(path, None, "is a pipe or a device, and workers need a file")
        try:
            return cls(path.absolute(), file_digest(path))
        except OSError as error:
            raise TreebankError(path, None, f"cannot be read: {error.strerror}") from None

    @property
    def fingerprint(self) -> str:
        return f"{self.path.name} {self.sha256}"


class StoredTable(ABC):
    """A table that lies in a file. As a task's argument, it arrives as a DataFrame."""

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @property
    @abstractmethod
    def fingerprint(self) -> object:
        """It changes just if the rows and columns that `read` gives do."""

    @abstractmethod
    def read(self) -> pl.DataFrame: ...


def column_digest(column: pl.Series) -> str:
    """A hash of a column's values that stays the same from one version of Polars to the next."""
    text = column.cast(pl.String).fill_null("").str.join("\n").cast(pl.Binary).item()
    return hashlib.sha256(text).hexdigest()


def without_paths(message: pl.Expr) -> pl.Expr:
    """Of each path that leaves the working folder, only the last part stays.

    One that stands before a colon, as the place of a fault does, may have spaces in it.
    """
    place = message.str.replace_all(r"(^|: )(?:\.\.)?/[^:\n]*/([^:/\n]*:)", "${1}${2}")
    return place.str.replace_all(r"""(^|[\s'"(=:])(?:\.\.)?/(?:[^\s/]+/)+""", "${1}")
