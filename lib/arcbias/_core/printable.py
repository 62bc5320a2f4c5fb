"""Show users' text so that nothing acts on it."""

import json
import re
from typing import Any

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_IN_JSON = re.compile(rf"\\u....|\\[\\bfr]|{_UNPRINTABLE.pattern}")
"""Those, as JSON has them. It also takes an escaped backslash, lest that start an escape."""


def printable(text: str, but: str = "") -> str:
    """Control characters are spelt out, and so are those that turn the direction of writing.

    A terminal would act on them, a reader would not see them, and XML cannot hold them all.
    """
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(
        lambda found: found[0] if found[0] in but else ascii(found[0])[1:-1], text
    )


def printable_json(value: object) -> str:
    """As JSON, with every text in it made printable. Tabs and line breaks stay."""

    def spelt_out(found: re.Match[str]) -> str:
        return json.dumps(printable(json.loads(f'"{found[0]}"'), but="\t\n"))[1:-1]

    return _IN_JSON.sub(spelt_out, json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def all_printable(value: object) -> Any:
    """The same, as lists and dictionaries again."""
    return json.loads(printable_json(value))
