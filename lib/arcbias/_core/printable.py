"""Show users' text so that nothing acts on it."""

import re
from collections.abc import Mapping
from typing import Any

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LISTS, _NO_TEXT = (list, tuple), {int, float, bool, type(None)}


def printable(text: str, but: str = "") -> str:
    """Control characters are spelt out, and so are those that turn the direction of writing.

    A terminal would act on them, a reader would not see them, and XML cannot hold them all.
    """
    return _UNPRINTABLE.sub(
        lambda found: found[0] if found[0] in but else ascii(found[0])[1:-1], text
    )


def all_printable(value: Any) -> Any:
    """Every text within lists and dictionaries. Tabs and line breaks stay."""
    if isinstance(value, str):
        return value if value.isprintable() else printable(value, but="\t\n")
    if isinstance(value, _LISTS):
        return [each if type(each) in _NO_TEXT else all_printable(each) for each in value]
    if type(value) in _NO_TEXT or not isinstance(value, Mapping):
        return value
    return {all_printable(key): all_printable(item) for key, item in value.items()}
