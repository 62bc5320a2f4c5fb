"""Where sentences end. The question is put at every token."""

import numpy as np
import regex

from arcbias._core.jit import Flags
from arcbias.learning.keys import Features
from arcbias.pipeline.tokeniser.decisions import Question, SeenTokens

MOST_TOKENS = 500
"""A stretch in which no end is found is cut, so that any parser can take its parts."""
_EPOCHS = 10
_FINAL = regex.compile(r"\p{Sentence_Terminal}+")
_CLOSING = regex.compile(r"""(?P<bracket>\p{Pe}+)|(?P<final>\p{Pf})|[\p{Pi}"']|''""")
_NUMBER_OF_AN_ITEM = regex.compile(r"\d{1,3}(?:\.\d{1,3})*\.?")
_QUOTES = frozenset("\"'\u2018\u2019\u201c\u201d\u201e«»")
_LONGEST_QUOTATION = 300
_FEATURES = Features.of(
    (),
    (("lower", 0),),
    (("shape", 0),),
    (("form", 1),),
    (("shape", 0), ("shape", 1)),
    (("shape", 0), ("first", 1)),
    (("lower", 0), ("space", 0)),
    (("lower", 0), ("space", 0), ("first", 1)),
    (("lower", 0), ("form", 1)),
    (("shape", 0), ("form", 1)),
    (("lower", 1),),
    (("shape", 1),),
    (("lower", -1),),
    (("lower", -1), ("lower", 0)),
    (("shape", -1), ("shape", 0), ("first", 1)),
    (("shape", -1), ("length", -1), ("lower", 0)),
    (("lower", -1), ("shape", 0), ("first", 1)),
    (("shape", -2), ("shape", -1), ("shape", 0)),
    (("shape", 0), ("shape", 1), ("shape", 2)),
    (("form", 1), ("lower", 2)),
    (("shape", 1), ("lower", 2)),
    (("form", 1), ("shape", 2)),
    (("shape", 1), ("shape", 2), ("shape", 3)),
    (("suffix1", 0), ("space", 0), ("first", 1)),
    (("suffix2", 0), ("first", 1)),
    (("suffix3", 0), ("first", 1)),
    (("first", 0), ("first", 1), ("suffix3", 1)),
    (("lower", -2), ("first", 1)),
)


def learn_ends(tokens: SeenTokens, ends: Flags, generator: np.random.Generator) -> Question:
    return Question.trained(_FEATURES.keys(tokens.values), ends, _EPOCHS, generator)


def sentence_ends(
    question: Question, tokens: SeenTokens, known: Flags, goes_on: Flags, signs: str | None
) -> Flags:
    """Whether each token is the last of its sentence.

    That is `known` of a paragraph's last, and not so where it `goes_on`. `signs` are those that
    the treebank has.
    """
    ends = question.answers(_FEATURES.keys(tokens.values, tokens.offsets), tokens.offsets)
    if signs is not None:
        ends = _with_new_stops(ends, tokens, known, signs)
    ends[_stops_inside_quotations(tokens)] = True
    ends, first = known | (ends & ~goes_on), 0
    for last in ends.nonzero()[0].tolist():
        if last < first:
            continue
        if not known[last] and last - first <= 1 and _is_number_of_item(tokens, first, last):
            ends[last] = False
            continue
        while not known[last] and _closes(tokens, last + 1, known):
            ends[last], ends[last + 1], last = False, True, last + 1
        ends[first + MOST_TOKENS - 1 : last : MOST_TOKENS], first = True, last + 1
    return ends


def _stops_inside_quotations(tokens: SeenTokens) -> list[int]:
    """A full stop and a quotation mark, before a capital or another such mark, end a sentence."""
    if "." not in (forms := tokens.forms).values:
        return []
    is_stop = forms.codes[:-2] == forms.values.index(".")
    return [
        row
        for row in (is_stop & ~tokens.has_space[:-2] & tokens.has_space[1:-1]).nonzero()[0].tolist()
        if tokens.form(row + 1) in _QUOTES
        and ((following := tokens.form(row + 2))[0].isupper() or following in _QUOTES)
    ]


def _with_new_stops(ends: Flags, tokens: SeenTokens, known: Flags, signs: str) -> Flags:
    """A final mark that the treebank lacks ends a sentence, unless a small letter follows.

    If the treebank has none at all, nothing else does in a paragraph that has some.
    """
    forms = tokens.forms
    is_new = [
        each[0] not in signs and not each.isalnum() and _is_final(each) for each in forms.values
    ]
    if not any(is_new):
        return ends
    stops = forms.spread(is_new, bool)
    is_small = forms.spread([each[0].islower() for each in forms.values], bool)
    ends = ends | (stops & ~np.append((is_small | stops)[1:], False))
    if not any(map(_is_final, signs)):
        paragraph = known.cumsum() - known
        ends &= stops | ~np.isin(paragraph, paragraph[stops])
    return np.asarray(ends)


def _is_final(form: str) -> bool:
    return bool(_FINAL.fullmatch(form))


def _is_number_of_item(tokens: SeenTokens, first: int, last: int) -> bool:
    is_marked = first == last or tokens.form(last) in (".", ")")
    return is_marked and bool(_NUMBER_OF_AN_ITEM.fullmatch(tokens.form(first)))


def _closes(tokens: SeenTokens, row: int, known: Flags) -> bool:
    """Whether a token is a bracket or a quotation mark that belongs to the words before it.

    A mark that opens in one language closes in another, so the spaces around it decide first.
    """
    if not (match := _CLOSING.fullmatch(form := tokens.form(row))):
        return False
    space_before, space_after = tokens.has_space[row - 1 : row + 1]
    if match["bracket"] or known[row] or (space_after and not space_before):
        return True
    if space_before and not space_after:
        return bool(match["final"]) and not tokens.form(row + 1)[0].isalnum()
    start = max(0, row - _LONGEST_QUOTATION)
    start += 1 + int(known[start:row].nonzero()[0].max(initial=-1))
    earlier = np.count_nonzero(tokens.forms.codes[start:row] == tokens.forms.codes[row])
    return bool(match["final"] or (form == '"' and earlier % 2))
