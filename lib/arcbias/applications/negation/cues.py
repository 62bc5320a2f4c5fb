"""Find the words, phrases and affixes that negate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arcbias._core.jit import Flags
from arcbias.applications.fitting import Fitting, key_of
from arcbias.applications.negation.annotation import Parts
from arcbias.applications.negation.rules import GAP, AffixRule, CueRule, NegationRules
from arcbias.applications.words import Word, fits

_SHORTEST_STEM = 3


class Cue(NamedTuple):
    anchor: Word
    """What the rules test and walk from: of a phrase, the last word before any gap."""
    parts: Parts
    stem: str | None = None
    """What an affix negates."""


def may_start_a_cue(rules: NegationRules, fitting: Fitting) -> Flags:
    """Most sentences have a word that starts as a phrase or an affix does, so more is tested."""
    starts = [phrase[:2] for each in rules.phrases.values() for phrase, _ in each]
    pairs = [each for each in starts if len(each) > 1 and each[1] != GAP]
    firsts, seconds = (fitting.with_key([each[place] for each in pairs]) for place in (0, 1))
    found = fitting.with_key([each[0] for each in starts if each not in pairs])
    found[:-1] |= firsts[:-1] & seconds[1:]
    for rule in rules.affixes if rules.conventions.affixes else ():
        keys = [*(f"{each}*" for each in rule.prefix), *(f"*{each}*" for each in rule.suffix)]
        found |= fitting.with_key(keys) & fitting.of(rule.when) & ~fitting.of(rule.unless)
    return found


def find_cues(sentence: Sequence[Word], rules: NegationRules) -> Iterator[Cue]:
    """From left to right, among the chosen words. A word is in one cue at most."""
    taken: set[int] = set()
    for word in (each for each in sentence if each.is_chosen):
        for cue in _candidates(word, rules):
            if taken.isdisjoint(cue.parts):
                taken.update(cue.parts)
                yield cue


def _candidates(word: Word, rules: NegationRules) -> Iterator[Cue]:
    for phrase, rule in rules.phrases.get(word.key, ()):
        if (cue := _phrase_at(word, phrase)) and _allows(rule, cue.anchor):
            yield cue
    if rules.conventions.affixes:
        for affix in rules.affixes:
            yield from (cue for cue in _affixes_of(word, affix) if _allows(affix, word))


def _allows(rule: CueRule | AffixRule, word: Word) -> bool:
    return fits(word, rule.when) and not fits(word, rule.unless)


def _phrase_at(first: Word, phrase: Sequence[str]) -> Cue | None:
    words, may_skip = [first], False
    for wanted in phrase[1:]:
        if wanted != GAP:
            start = words[-1].index + 1
            reach = first.sentence[start : None if may_skip else start + 1]
            if not (found := next((word for word in reach if word.key == wanted), None)):
                return None
            words.append(found)
        may_skip = wanted == GAP
    anchor = words[phrase.index(GAP) - 1] if GAP in phrase else words[-1]
    return Cue(anchor, {word.index: word.form for word in words})


def _affixes_of(word: Word, rule: AffixRule) -> Iterator[Cue]:
    """A suffix may be followed by others, as in `carelessly`, which are then in no part."""
    form = word.form if len(word.form) == len(word.key) else word.key
    for prefix in rule.prefix:
        if word.key.startswith(key := key_of(prefix)):
            stem = form[len(key) :].removeprefix("-")
            if len(stem) >= _SHORTEST_STEM:
                yield Cue(word, {word.index: form[: len(key)]}, stem)
    for suffix in rule.suffix:
        if (start := word.key.rfind(key := key_of(suffix))) >= _SHORTEST_STEM:
            yield Cue(word, {word.index: form[start : start + len(key)]}, form[:start])
