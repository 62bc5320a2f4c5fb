"""Grew's two kinds of regular expression, as those of Polars, whose engine takes linear time."""

import re

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.matching.request import Regex

_OF_STR = re.compile(r"\\.|\[\^?\]?[^\]]*\]|[*+?]+|.", re.DOTALL)
_STR_ESCAPES = {r"\(": "(?:", r"\)": ")", r"\|": "|", r"\b": r"\b"}


def regex_of(written: str) -> Regex:
    """From `re"…"`, in the dialect of OCaml's Str, or from `/…/` or `/…/i`, which are Perl's."""
    if written.startswith("/"):
        body, _, flags = written[1:].rpartition("/")
    else:
        body, flags = _from_str(written[3:-1]), ""
    pattern = rf"\A(?{flags}:{body})\z"
    try:
        # By itself first, so that a stray bracket cannot pair with those around it.
        for each in (body, pattern):
            pl.Series([""]).str.contains(each)
    except pl.exceptions.PolarsError as error:
        causes = re.findall(r"^error: (.*)|(.*size limit.*)", str(error), re.MULTILINE)
        cause = "".join(causes[-1]) if causes else str(error).splitlines()[0]
        raise ArcbiasError(f"this regular expression cannot be used: {cause}") from None
    return Regex(written, pattern)


def _from_str(body: str) -> str:
    parts: list[str] = []
    for part in _OF_STR.findall(body):
        if part in _STR_ESCAPES:
            parts.append(_STR_ESCAPES[part])
        elif re.fullmatch(r"\\[1-9]", part):
            raise ArcbiasError(f"arcbias has no references to a group, such as {part}")
        elif re.fullmatch(r"\\[dswDSWp]", part):
            raise ArcbiasError(f're"…" has no {part}. Write the expression as /…/')
        elif part == "[":
            raise ArcbiasError("this regular expression has a [ that is not closed")
        elif part[0] == "[":
            parts.append(_class_of(part[1:-1]))
        elif part[0] in "*+?" and parts and parts[-1] not in ("(?:", "|"):
            # In Str, a second sign repeats the first. It does not make that lazy.
            parts.append(part[0] if len(set(part)) == 1 else "*")
        else:
            parts.append(part if part in ".^$" else _literal(part.removeprefix("\\")))
    return "".join(parts)


def _class_of(items: str) -> str:
    """Between brackets, Str knows no escapes."""
    ranges = re.findall(r"(.)(?:-(.))?", items.removeprefix("^"), re.DOTALL)
    listed = "".join("-".join(map(_literal, filter(None, ends))) for ends in ranges)
    return f"[{'^' * items.startswith('^')}{listed}]"


def _literal(text: str) -> str:
    return "".join(rf"\x{{{ord(each):x}}}" for each in text)
