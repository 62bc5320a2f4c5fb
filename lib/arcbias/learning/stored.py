"""How a learner's results are stored: as named files, none of which can hold code."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.user_code import blamed

Stored = Mapping[str, Any]
"""What has been learnt, by name: NumPy arrays, DataFrames, bytes, and whatever JSON can hold."""
Files = Mapping[str, bytes]
"""The same as the files of a model. A file's suffix says what it holds."""

_READERS: dict[str, Callable[[bytes], Any]] = {
    "npy": lambda content: np.load(io.BytesIO(content), allow_pickle=False),
    "parquet": pl.read_parquet,
    "json": json.loads,
    "bin": bytes,
}
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, pl.exceptions.PolarsError, AttributeError, EOFError),
    *(LookupError, OSError, RuntimeError, TypeError, ValueError),
)


def as_files(stored: Stored) -> dict[str, bytes]:
    if not isinstance(stored, Mapping):
        raise ArcbiasError(f"learn should give a dictionary, and not a {type(stored).__name__}")
    files = {}
    for name, value in stored.items():
        if not isinstance(name, str) or not re.fullmatch(r"[^/\\\0]+", name):
            raise ArcbiasError(f"learn gives something under {name!r}; use a name fit for a file")
        try:
            suffix, content = _encoded(value)
        except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
            raise ArcbiasError(
                f"{name} cannot be stored ({error}). A model holds NumPy arrays of numbers or text,"
                " DataFrames, bytes, numbers, text, lists, and dictionaries with text as keys"
            ) from None
        files[f"{name}.{suffix}"] = content
    return files


def from_files(files: Files) -> dict[str, Any]:
    names = ((*file.rpartition(".")[::2], content) for file, content in files.items())
    return {name: _READERS[suffix](content) for name, suffix, content in names}


def within(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    """Those whose names start with a prefix, by the rest of their names."""
    return {name[len(prefix) :]: each for name, each in named.items() if name.startswith(prefix)}


def prefixed(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    return {prefix + name: each for name, each in named.items()}


class DamagedModelError(ArcbiasError):
    pass


@contextmanager
def reporting_damage(*other_signs: type[Exception]) -> Iterator[None]:
    """One message for all the ways in which a damaged model fails to open."""
    signs: tuple[type[Exception], ...] = (*_SIGNS_OF_DAMAGE, *other_signs)
    try:
        yield
    except signs as error:
        if isinstance(error, DamagedModelError) or blamed(error):
            raise
        raise DamagedModelError(
            f"the model is damaged, or is not one of arcbias's ({error})"
        ) from None


def _encoded(value: Any) -> tuple[str, bytes]:
    content = io.BytesIO()
    if isinstance(value, bytes):
        return "bin", value
    if isinstance(value, np.ndarray):
        np.save(content, value, allow_pickle=False)
        return "npy", content.getvalue()
    if isinstance(value, pl.DataFrame):
        value.rechunk().write_parquet(content)
        return "parquet", content.getvalue()
    text = json.dumps(value, ensure_ascii=False, default=_plain_number)
    if json.loads(text) != value:
        raise ValueError("it would come back changed, as a tuple or a numbered key does")
    return "json", text.encode()


def _plain_number(value: object) -> object:
    if not isinstance(value, np.generic):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.item()
