"""Algorithms in words, and the works that describe them, from the keys that a run has stored."""

from collections.abc import Iterable, Iterator

from arcbias.parsers.finished import FinishedModel
from arcbias.parsers.parser import BUILTIN, LABELLER, MST
from arcbias.parsers.registry import PARSERS
from arcbias.parsers.source import Keys
from arcbias.systems.registry import SHIPPED

_SYSTEMS = {
    **dict.fromkeys(("arc-standard", "arc-eager", "covington", "covington-np"), ("nivre2008",)),
    **dict.fromkeys(("stack-projective", "swap-eager"), ("nivre2009",)),
    **dict.fromkeys(("planar", "2-planar"), ("gomez2010",)),
    "swap-lazy": ("nivre2009", "nivre2009lazy"),
    "arc-hybrid": ("kuhlmann2011",),
    **dict.fromkeys(("absolute", "relative", "tag-relative"), ("strzyz2019",)),
    "brackets": ("strzyz2020",),
    **dict.fromkeys(("4-bit", "7-bit"), ("gomez2023",)),
    "hexatags": ("amini2023",),
}
_DYNAMIC_ORACLES = {
    "arc-hybrid": "goldberg2013",
    "stack-projective": "goldberg2014",
    "covington-np": "gomez2015",
}
"""Arc-eager's is in the work that brought in dynamic oracles, which is cited for all."""


def parsers_in_words(algorithms: Iterable[Keys]) -> str:
    """The kinds of parser among some algorithms of a stored job."""
    return "; ".join(dict.fromkeys(map(_kind_of_parser, algorithms)))


def _kind_of_parser(keys: Keys) -> str:
    if "parses" in keys:
        return "parses that another program made"
    if keys.get("parser") == FinishedModel.kind:
        return "models that had been trained earlier"
    learner, beam = keys.get("learner", "svm"), keys.get("beam", 1)
    tags = f"{keys.get('tagging', 'gold')} tags"
    if not is_ours(keys):
        return f"the parser {keys['parser']} with {tags}"
    model = "neural parsers" if learner == "neural" else "linear parsers"
    if keys.get("parser") == LABELLER:
        return f"{model} that label each word, with {tags}"
    if keys.get("parser") == MST:
        return f"graph-based {model} with {tags}"
    name = {"svm": " (support vector machines)", "perceptron": " (perceptrons)"}.get(learner, "")
    kind = oracle_of(keys)
    oracle = f"{kind} oracles" if kind else "dynamic oracles where a system has one,"
    if beam > 1:
        return f"{model}{name} with a beam of {beam} and {tags}"
    return f"greedy {model}{name} with {oracle} and {tags}"


def is_ours(keys: Keys) -> bool:
    """Whether a shipped parser was trained. A user's may mean anything by a key such as `beam`."""
    return "parses" not in keys and keys.get("parser", BUILTIN) in PARSERS


def oracle_of(keys: Keys) -> str | None:
    """None if a stored run leaves the neural learner's default open for a user's own system."""
    if keys.get("oracle") or keys.get("learner") != "neural":
        return str(keys.get("oracle") or "static")
    if system := SHIPPED.get(keys.get("system", "")):
        return "dynamic" if system.cost else "static"
    return None


def works_on_system(keys: Keys) -> tuple[str, ...]:
    return _SYSTEMS.get(keys.get("system", ""), ())


def works_on_learner(keys: Keys) -> Iterator[str]:
    has_moves = keys.get("parser") not in (MST, LABELLER)
    if keys.get("parser") == "maltparser":
        yield "nivre2006"
    if keys.get("learner") == "neural":
        yield "kiperwasser2016"
        yield from ("dozat2017",) if keys.get("parser") == MST else ()
    if has_moves and oracle_of(keys) != "static":
        yield "goldberg2012"
        yield from filter(None, [_DYNAMIC_ORACLES.get(keys["system"])])
    if keys.get("beam", 1) > 1:
        yield "huang2012"
    if "rich" in keys.get("features", ()):
        yield "zhang2011"


def is_lifted(keys: Keys) -> bool:
    return keys.get("pseudo_projective", "none") not in ("none", None)
