"""The language of rule files: a pattern says what a word, and the words around it, must be like."""

import fnmatch
import glob
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import Settings
from arcbias.applications.words import Word, key_of

Test = Callable[[Word], bool]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _one_item(mistake: str) -> AfterValidator:
    def check(text: str) -> str:
        if re.search(mistake, text):
            items = ", ".join(f'"{each.strip()}"' for each in text.split(",") if each.strip())
            raise ArcbiasError(
                f"{text!r} would match nothing. Give each item quotes of its own: [{items}]"
            )
        return text

    return AfterValidator(check)


_Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[list[Annotated[_Text, _one_item(r"\w,\s")]], BeforeValidator(_listed)]
Words = Annotated[list[Annotated[_Text, _one_item(r"[^\W\d],|,[^\W\d]")]], BeforeValidator(_listed)]
"""Unlike a tag, none of these has a comma beside a letter."""
_Inner = Annotated[list["Pattern"], BeforeValidator(_listed)]

_REACH: dict[str, Callable[[Word], Iterable[Word | None]]] = {
    "when": lambda word: [word],
    "head": lambda word: [word.head],
    "dependent": lambda word: word.dependents,
    "ancestor": Word.ancestors,
    "holds": Word.subtree,
    "previous": lambda word: [word.neighbour(-1)],
    "next": lambda word: [word.neighbour(1)],
    "after_sibling": lambda word: (
        word.head.dependents[: word.head.dependents.index(word)] if word.head else []
    ),
}
_SIDES = {"earlier": 1, "later": -1}
"""With the direction in which a sentence is gone through."""


class Pattern(Settings):
    """All the keys that are given must hold. In a text, `*` stands for any letters."""

    word: Words | None = None
    """The form or the lemma, in any case."""
    form: Texts | None = None
    """Just as it is written."""
    tag: Texts | None = None
    """UPOS or XPOS."""
    feature: Words | None = None
    relation: Texts | None = None
    """One without a subtype also takes in its subtypes."""
    side: Literal["left", "right"] | None = None
    """Of its head."""
    when: _Inner | None = None
    """The word itself."""
    head: _Inner | None = None
    dependent: _Inner | None = None
    ancestor: _Inner | None = None
    holds: _Inner | None = None
    """The word or one of its descendants."""
    previous: _Inner | None = None
    next: _Inner | None = None
    after_sibling: _Inner | None = None
    """An earlier dependent of its head."""
    earlier: _Inner | None = None
    later: _Inner | None = None
    unless: _Inner = Field(default_factory=list)

    def matches(self, word: Word) -> bool:
        if (answer := word.answers.get(id(self))) is None:
            answer = all(test(word) for test in self._tests) and not fits(word, self.unless)
            word.answers[id(self)] = answer
        return answer

    @cached_property
    def _tests(self) -> list[Test]:
        """The cheapest first."""
        tests: list[Test] = []
        if self.relation is not None:
            is_relation = _any_of([*self.relation, *(f"{each}:*" for each in self.relation)])
            tests.append(lambda word: is_relation(word.relation))
        if self.tag is not None:
            is_tag = _any_of(self.tag)
            tests.append(lambda word: is_tag(word.xpos) or is_tag(word.upos))
        if self.word is not None:
            is_word = _any_of(list(map(key_of, self.word)))
            tests.append(lambda word: is_word(word.key) or is_word(key_of(word.lemma)))
        if self.form is not None:
            is_form = _any_of(self.form)
            tests.append(lambda word: is_form(word.form))
        if self.feature is not None:
            is_feature = _any_of(self.feature)
            tests.append(lambda word: any(map(is_feature, _features(word))))
        if self.side:
            tests.append(lambda word: _side(word) == self.side)
        given = {key: patterns for key in _REACH if (patterns := getattr(self, key)) is not None}
        tests += [_reaching(_REACH[key], patterns) for key, patterns in given.items()]
        given = {key: patterns for key in _SIDES if (patterns := getattr(self, key)) is not None}
        return tests + [_coming_after(patterns, _SIDES[key]) for key, patterns in given.items()]


Patterns = Annotated[list[Pattern], BeforeValidator(_listed)]
"""Any one of them will do."""
ANY_WORD = [Pattern()]


def fits(word: Word, patterns: Iterable[Pattern]) -> bool:
    return any(pattern.matches(word) for pattern in patterns)


def _reaching(reach: Callable[[Word], Iterable[Word | None]], patterns: Sequence[Pattern]) -> Test:
    return lambda word: any(other and fits(other, patterns) for other in reach(word))


def _coming_after(patterns: Sequence[Pattern], direction: int) -> Test:
    """One pass through the sentence gives the answer for all its words."""

    def test(word: Word) -> bool:
        if id(test) not in word.answers:
            is_found = False
            for other in word.sentence[::direction]:
                other.answers[id(test)] = is_found
                is_found = is_found or fits(other, patterns)
        return word.answers[id(test)]

    return test


def _any_of(texts: Sequence[str]) -> Callable[[str], bool]:
    exact = {text for text in texts if "*" not in text}
    # Unlike a plain `.*`, fnmatch's expressions do not backtrack.
    globs = ("*".join(map(glob.escape, text.split("*"))) for text in texts if "*" in text)
    wild = "|".join(map(fnmatch.translate, globs))
    expression = re.compile(wild or "(?!)")
    return lambda text: text in exact or expression.fullmatch(text) is not None


def _features(word: Word) -> list[str]:
    """`PronType=Int,Rel` is two."""
    pairs = (feature.partition("=") for feature in word.feats.split("|"))
    return [f"{name}={value}" for name, _, values in pairs for value in values.split(",")]


def _side(word: Word) -> str | None:
    if word.head is None:
        return None
    return "left" if word.index < word.head.index else "right"
