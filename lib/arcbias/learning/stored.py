"""One message for all the ways in which a damaged model fails to load."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from arcbias._core.errors import ArcbiasError

_SIGNS = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


class DamagedModelError(ArcbiasError):
    pass


@contextmanager
def reporting_damage(*other_signs: type[Exception]) -> Iterator[None]:
    signs: tuple[type[Exception], ...] = (*_SIGNS, *other_signs)
    try:
        yield
    except signs as error:
        raise DamagedModelError(
            f"the model is damaged, or is not one of arcbias's ({error})"
        ) from None
