"""Artificial treebanks: one small grammar, in languages that order its phrases differently."""

import random
from bisect import bisect
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple, Self


class Rule(NamedTuple):
    """A dependent that a word may take."""

    relation: str
    tag: str
    chance: float


_GRAMMAR = {
    "VERB": (
        Rule("nsubj", "NOUN", 0.75),
        Rule("obj", "NOUN", 0.55),
        Rule("obl", "NOUN", 0.5),
        Rule("aux", "AUX", 0.35),
        Rule("advmod", "ADV", 0.35),
        Rule("advcl", "VERB", 0.25),
        Rule("ccomp", "VERB", 0.2),
    ),
    "NOUN": (
        Rule("det", "DET", 0.5),
        Rule("amod", "ADJ", 0.35),
        Rule("nmod", "NOUN", 0.35),
        Rule("acl", "VERB", 0.12),
    ),
    "ADJ": (Rule("advmod", "ADV", 0.15),),
}
_MARKERS = {
    **dict.fromkeys(("obl", "nmod"), Rule("case", "ADP", 0.85)),
    **dict.fromkeys(("advcl", "ccomp", "acl"), Rule("mark", "SCONJ", 0.7)),
}
"""The function word that a phrase takes for being in a relation."""
_VOCABULARY = {
    "NOUN": 3000,
    "VERB": 1000,
    "ADJ": 600,
    "ADV": 150,
    "ADP": 20,
    "AUX": 8,
    "DET": 8,
    "SCONJ": 8,
}
_ZIPF = {
    tag: list(accumulate(1 / rank for rank in range(1, size + 1)))
    for tag, size in _VOCABULARY.items()
}
_RELATIONS = sorted(
    {rule.relation for rules in (*_GRAMMAR.values(), _MARKERS.values()) for rule in rules}
)
_FADING = 0.75
"""What each level of depth multiplies the chances by, so that sentences end."""
_TYPICAL_WORDS = 0.4


class Language(NamedTuple):
    """Everything but `precedes` is a probability, or scales one."""

    precedes: frozenset[str]
    """The relations whose dependent usually comes before its head."""
    freedom: float
    """That a phrase goes on the other side."""
    locality: float
    """That a word's shorter dependents stand nearer to it, which keeps arcs short."""
    extraposition: float
    """That a noun's clause moves to the end of the sentence, which may cross arcs."""
    wordiness: float

    @classmethod
    def drawn(cls, generator: random.Random) -> Self:
        head_final = generator.random()
        return cls(
            frozenset(relation for relation in _RELATIONS if generator.random() < head_final),
            freedom=generator.uniform(0, 0.25),
            locality=generator.random(),
            extraposition=generator.uniform(0, 0.4),
            wordiness=generator.uniform(1, 1.3),
        )


class _Word:
    __slots__ = ("form", "head", "relation", "tag")

    def __init__(self, form: str, tag: str, relation: str, head: "_Word | None") -> None:
        self.form, self.tag, self.relation, self.head = form, tag, relation, head


def sentences(language: Language, count: int, generator: random.Random) -> Iterator[str]:
    """Sentences of CoNLL-U, each with its blank line."""
    for number in range(1, count + 1):
        moved: list[_Word] = []
        words = _phrase(
            Rule("root", "VERB", 1), None, language.wordiness, language, moved, generator
        )
        root = next(word for word in words if word.head is None)
        words += [*moved, _Word(".", "PUNCT", "punct", root)]
        position = {word: index for index, word in enumerate([None, *words])}
        lines = (
            f"{position[word]}\t{word.form}\t_\t{word.tag}\t_\t_\t{position[word.head]}\t{word.relation}\t_\t_\n"
            for word in words
        )
        yield f"# sent_id = artificial-{number}\n{''.join(lines)}\n"


def _phrase(
    rule: Rule,
    head: _Word | None,
    scale: float,
    language: Language,
    moved: list[_Word],
    generator: random.Random,
) -> list[_Word]:
    """A word and its descendants, in order, but for the clauses that go to `moved`."""
    word = _Word(_form(rule, generator), rule.tag, rule.relation, head)
    before: list[list[_Word]] = []
    after: list[list[_Word]] = []
    for dependent, is_marker in _dependents_of(rule):
        if generator.random() >= dependent.chance * (1 if is_marker else scale):
            continue
        phrase = _phrase(dependent, word, scale * _FADING, language, moved, generator)
        if dependent.relation == "acl" and generator.random() < language.extraposition:
            moved += phrase
        else:
            flips = not is_marker and generator.random() < language.freedom
            (before if (dependent.relation in language.precedes) != flips else after).append(phrase)
    for side in (before, after):
        if generator.random() < language.locality:
            side.sort(key=len)
    if not before and not after:
        return [word]
    return [each for phrase in (*reversed(before), [word], *after) for each in phrase]


@cache
def _dependents_of(rule: Rule) -> list[tuple[Rule, bool]]:
    """Each with whether it is the marker."""
    marker = [(_MARKERS[rule.relation], True)] if rule.relation in _MARKERS else []
    return [*((each, False) for each in _GRAMMAR.get(rule.tag, ())), *marker]


def _form(rule: Rule, generator: random.Random) -> str:
    """Some words are typical of one relation, so that a parser has a use for forms."""
    weights = _ZIPF[rule.tag]
    rank = bisect(weights, generator.random() * weights[-1], 0, len(weights) - 1)
    stem = rule.relation if generator.random() < _TYPICAL_WORDS else rule.tag.lower()
    return f"{stem}{rank}"
