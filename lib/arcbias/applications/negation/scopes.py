"""Walk the tree from a cue to its scope and its event."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.applications.negation.annotation import Annotation, Negation, Parts
from arcbias.applications.negation.cues import Cue, find_cues, may_start_a_cue
from arcbias.applications.negation.rules import Conventions, EventRule, NegationRules, ScopeRule
from arcbias.applications.words import Word, fits, sentences_with

_MOST_CUES = 100
"""Each walks the whole sentence."""
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def annotate(words: pl.DataFrame, rules: NegationRules) -> Annotation:
    rules.check_labels(words)
    lines = words.filter(id=1)["line"]
    found: list[Sequence[Negation]] = [[] for _ in range(len(lines))]
    for place, sentence in sentences_with(words, partial(may_start_a_cue, rules)):
        if len(cues := list(find_cues(sentence, rules))) > _MOST_CUES:
            raise ArcbiasError(
                f"the sentence at line {lines[place]} has {len(cues):,} cues; the limit is"
                f" {_MOST_CUES}"
            )
        found[place] = [_negation(cue, rules) for cue in cues]
    return found


def _negation(cue: Cue, rules: NegationRules) -> Negation:
    """The first rule of each kind that applies is followed."""
    walks = ((rule, _climb(cue.anchor, rule)) for rule in rules.scopes)
    rule, path = next((each for each in walks if _applies(each[0], cue, each[1][-1])), (None, []))
    if rule is None or rule.empty:
        return Negation(cue.parts, cue.parts if rules.conventions.cue_in_scope else {}, {})
    scope = _parts(_reach(cue, path, rule, rules.conventions), cue, rules.conventions)
    event: list[Word] = []
    if rules.conventions.events:
        choices = (
            _event(each, cue, path[-1]) for each in rules.events if _applies(each, cue, path[-1])
        )
        event = next(choices, [])
    places = sorted(word.index for word in event)
    return Negation(cue.parts, scope, {place: scope[place] for place in places if place in scope})


def _applies(rule: ScopeRule | EventRule, cue: Cue, top: Word) -> bool:
    is_of_kind = rule.affixal in (None, cue.stem is not None)
    return is_of_kind and fits(cue.anchor, rule.cue) and fits(top, rule.top)


def _climb(word: Word, rule: ScopeRule) -> list[Word]:
    """The words from the cue up to the top of its scope."""
    path = [word]
    while word.head and fits(word, rule.climb):
        path.append(word := word.head)
    return path


def _reach(cue: Cue, path: list[Word], rule: ScopeRule, conventions: Conventions) -> list[Word]:
    sentence, top = cue.anchor.sentence, path[-1]
    reaches_left = rule.start != "cue" and fits(top, conventions.subject)
    left = sentence[: min(cue.parts)][::-1] if reaches_left else []
    right = sentence[max(cue.parts) + 1 :]
    start = min(cue.parts) - next(
        (count for count, word in enumerate(left) if fits(word, rule.stop_left)), len(left)
    )
    end = next((word.index for word in right if fits(word, rule.stop_right)), len(sentence))
    climbed = set(path)
    below = {word for word in path if not fits(word, rule.skip)}.union(
        word
        for member in path
        for dependent in member.dependents
        if dependent not in climbed and not fits(dependent, rule.leave_out)
        for word in dependent.subtree()
    )
    words = {
        word
        for word in sentence[start:end]
        if word in below
        or (rule.start == "stop" and word.index < cue.anchor.index)
        or (rule.end == "stop" and word.index > cue.anchor.index)
    }
    words.update(_shared(top, rule) if reaches_left else ())
    return sorted(words, key=lambda word: word.index)


def _shared(word: Word, rule: ScopeRule) -> Iterator[Word]:
    """What a conjunct takes over from the first: those dependents that it has none like."""
    owned = {dependent.relation.partition(":")[0] for dependent in word.dependents}
    while word.head and fits(word, rule.shares):
        word = word.head
        for dependent in word.dependents:
            if fits(dependent, rule.shared) and dependent.relation.partition(":")[0] not in owned:
                yield from dependent.subtree()


def _parts(words: list[Word], cue: Cue, conventions: Conventions) -> Parts:
    sentence = cue.anchor.sentence
    places = {word.index for word in words if not word.is_punctuation} - cue.parts.keys()
    if conventions.cue_in_scope or cue.stem:
        places.update(cue.parts)
    if places and not conventions.gaps:
        places = set(range(min(places), _closed(sentence, min(places), max(places)) + 1))
    parts = {place: sentence[place].form for place in sorted(places)}
    return (
        parts | {cue.anchor.index: cue.stem} if cue.stem and not conventions.cue_in_scope else parts
    )


def _closed(sentence: Sequence[Word], first: int, last: int) -> int:
    """The last word, or the bracket after it which closes one that the span opened."""
    forms = [word.form for word in sentence[first : last + 2]]
    for opening, closing in _CLOSING.items():
        if forms[last - first + 1 :] == [closing] and forms.count(opening) >= forms.count(closing):
            return last + 1
    return last


def _event(rule: EventRule, cue: Cue, top: Word) -> list[Word]:
    chosen = {
        "top": top,
        "cue": cue.anchor,
        "head": cue.anchor.head,
        "dependent": next((word for word in top.dependents if fits(word, rule.dependent)), None),
    }.get(rule.event)
    return (
        [chosen, *(word for word in chosen.dependents if fits(word, rule.along))] if chosen else []
    )
