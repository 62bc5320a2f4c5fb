"""A request and its keys, as users give them."""

import os
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from arcbias._core.errors import ArcbiasError
from arcbias.matching.reading import read_request
from arcbias.matching.request import Request
from arcbias.matching.syntax import Text

RequestLike = str | PathLike[str]
By = str | Sequence[str] | None


def request_of(request: RequestLike, by: By) -> Request:
    keys = [by] if isinstance(by, str) else by or ()
    return read_request(text_of(request), [Text(each, "the key") for each in keys])


def text_of(request: RequestLike) -> Text:
    """A text with no braces is the name of a file."""
    if isinstance(request, str) and "{" in request:
        return Text(request, "the request")
    # Path.is_file raises on a text that is too long for a file's name.
    if not os.path.exists(file := Path(request).expanduser()):  # noqa: PTH110
        raise ArcbiasError(
            f"{str(request)[:200]}: no such file. A request has its clauses in a block, as in"
            " pattern { V -[obj]-> O }"
        )
    try:
        return Text(file.read_text("utf-8-sig"), str(file))
    except UnicodeDecodeError:
        raise ArcbiasError(f"{file}: not UTF-8; save the request as UTF-8") from None
