"""The works that describe a parser, by their keys in references.bib."""

from collections.abc import Iterator, Mapping
from typing import Any

from arcbias.engine.sections import oracle_of

Keys = Mapping[str, Any]
_SYSTEMS = {
    **dict.fromkeys(("arc-standard", "arc-eager", "covington", "covington-np"), ("nivre2008",)),
    **dict.fromkeys(("stack-projective", "swap-eager"), ("nivre2009",)),
    **dict.fromkeys(("planar", "2-planar"), ("gomez2010",)),
    "swap-lazy": ("nivre2009", "nivre2009lazy"),
    "arc-hybrid": ("kuhlmann2011",),
}
_DYNAMIC_ORACLES = {
    "arc-hybrid": "goldberg2013",
    "stack-projective": "goldberg2014",
    "covington-np": "gomez2015",
}
"""Arc-eager's is in the work that brought in dynamic oracles, which is cited for all."""


def of_system(keys: Keys) -> tuple[str, ...]:
    return _SYSTEMS.get(keys.get("system", ""), ())


def of_learner(keys: Keys) -> Iterator[str]:
    """From an algorithm's resolved settings."""
    has_moves = keys["group"] != "control"
    if "parses" in keys:
        return
    if keys.get("parser") == "maltparser":
        yield "nivre2006"
    if keys.get("learner") == "neural":
        yield "kiperwasser2016"
        yield from () if has_moves else ("dozat2017",)
    if has_moves and oracle_of(keys) != "static":
        yield "goldberg2012"
        yield from filter(None, [_DYNAMIC_ORACLES.get(keys["system"])])
    if keys.get("beam", 1) > 1:
        yield "huang2012"
    if "rich" in keys.get("features", ()):
        yield "zhang2011"


def is_lifted(keys: Keys) -> bool:
    return keys.get("pseudo_projective", "none") not in ("none", None)
