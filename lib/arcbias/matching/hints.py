"""Notice what a request asks for and the data never has, such as `upos=Noun`."""

from collections.abc import Iterator
from difflib import get_close_matches

import polars as pl

from arcbias.matching import request as r
from arcbias.matching.features import feature, is_among, names_in
from arcbias.matching.forest import VALUE, Forest

SEEN = pl.Schema({"feature": pl.String, "value": pl.String})
"""What a piece of the data has of a request's features. Those of all pieces give the hints."""
_ANY, _NAME, _DEPS = "any value", "a name", "the enhanced graph"
_FEW = 200
"""Of a feature with more values, only those that are asked for are noted, in either case."""
_NO_FEATURES = {
    "deprel": "A relation is the label of an edge, as in H -[obj]-> X",
    "head": "A head is the start of an edge, as in H -> X",
    "id": "Compare positions, as in X << Y or delta(X,Y) = 2",
    **dict.fromkeys(("pos", "cat", "tag"), "Write upos"),
    **dict.fromkeys(("feats", "misc"), "Name a feature itself, as in Number=Plur"),
}


def seen_in(forest: Forest, request: r.Request) -> set[tuple[str, str]]:
    seen = set()
    for name, wanted, _ in dict.fromkeys(request.features):
        coded = feature(forest, name)
        values = coded.values.drop_nulls().to_frame("value")
        if not len(values):
            seen |= {(_NAME, each) for each in names_in(forest, name.startswith(r.META))}
            continue
        seen.add((name, _ANY))
        if isinstance(wanted, r.Regex):
            seen |= {(name, wanted.written)} if len(values.filter(is_among(wanted))) else set()
        elif wanted:
            if len(values := values.unique()) > _FEW:
                values = values.filter(VALUE.str.to_lowercase().is_in([*map(str.lower, wanted)]))
            seen |= {(name, each) for each in values["value"]}
    deps = forest.words.get_column("deps", default=None)
    if deps is not None and deps.dtype == pl.String and (deps != "_").any():
        seen.add((_DEPS, _ANY))
    return seen


def hints(request: r.Request, seen: set[tuple[str, str]]) -> list[str]:
    found = (hint for test in request.features for hint in _hints(test, seen))
    return list(dict.fromkeys(found))


def note_on_graphs(seen: set[tuple[str, str]]) -> list[str]:
    note = "The search is of the basic trees, and does not see the enhanced graphs or empty nodes."
    return [note] if (_DEPS, _ANY) in seen else []


def _hints(test: r.Has, seen: set[tuple[str, str]]) -> Iterator[str]:
    name, wanted, _ = test
    owner = "sentence" if name.startswith(r.META) else "word"
    values = sorted(value for each, value in seen if each == name and value != _ANY)
    if (name, _ANY) not in seen:
        names = sorted(value for each, value in seen if each == _NAME and value != name)
        advice = f" {_NO_FEATURES[name]}." if name in _NO_FEATURES else _closest(name, names)
        yield f"No {owner} has {name}.{advice}"
    elif isinstance(wanted, r.Regex):
        if wanted.written not in values:
            in_str = r', and re"…" writes its groups as \(a\|b\)' * wanted.written.startswith("re")
            yield f"No {name} fits {wanted.written}. It must cover the whole value{in_str}."
    else:
        for value in (each for each in wanted or () if each not in values):
            said = f"{name} {value}" if name in (r.LABEL, r.TYPE, r.SUBTYPE) else f"{name}={value}"
            yield f"No {owner} has {said}.{_closest(value, values)}"


def _closest(text: str, choices: list[str]) -> str:
    lowered = {each.lower(): each for each in choices}
    close = get_close_matches(text.lower(), lowered, n=1, cutoff=0.75)
    return f" Did you mean {lowered[close[0]]}?" if close else ""
