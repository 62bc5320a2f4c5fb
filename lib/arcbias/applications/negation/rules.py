"""The keys of a file of negation rules. docs/reference/rules.md explains them."""

from functools import cached_property
from typing import Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import Settings
from arcbias.applications.fitting import key_of
from arcbias.applications.patterns import ANY_WORD, Patterns, Words
from arcbias.applications.rule_files import RuleFile

SHIPPED = ("starsem", "bioscope")
GAP = "..."


class Conventions(Settings):
    cue_in_scope: StrictBool = False
    subject: Patterns = ANY_WORD
    """The top words whose scope may reach left of the cue, where the subject is."""
    gaps: StrictBool = True
    affixes: StrictBool = True
    events: StrictBool = True


class CueRule(Settings):
    words: Words
    """Each is a word or a phrase, in which `...` stands for any words."""
    when: Patterns = ANY_WORD
    unless: Patterns = Field(default_factory=list)

    @field_validator("words")
    @classmethod
    def _start_and_end_with_words(cls, phrases: list[str]) -> list[str]:
        for words in map(str.split, phrases):
            if not words or GAP in (words[0], words[-1]):
                raise ArcbiasError(f"{' '.join(words)!r} should start and end with a word")
        return phrases


class AffixRule(Settings):
    prefix: Words = Field(default_factory=list)
    suffix: Words = Field(default_factory=list)
    when: Patterns = ANY_WORD
    unless: Patterns = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_an_affix(self) -> Self:
        if not self.prefix and not self.suffix:
            raise ArcbiasError("needs a prefix or a suffix")
        return self


class _ForCues(Settings):
    cue: Patterns = ANY_WORD
    affixal: StrictBool | None = None
    top: Patterns = ANY_WORD


class ScopeRule(_ForCues):
    climb: Patterns = Field(default_factory=list)
    empty: StrictBool = False
    leave_out: Patterns = Field(default_factory=list)
    skip: Patterns = Field(default_factory=list)
    start: Literal["tree", "stop", "cue"] = "tree"
    end: Literal["tree", "stop"] = "tree"
    stop_left: Patterns = Field(default_factory=list)
    stop_right: Patterns = Field(default_factory=list)
    shares: Patterns = Field(default_factory=list)
    shared: Patterns = Field(default_factory=list)


class EventRule(_ForCues):
    event: Literal["top", "cue", "head", "dependent", "none"]
    dependent: Patterns = ANY_WORD
    along: Patterns = Field(default_factory=list)


class NegationRules(RuleFile):
    conventions: Conventions = Conventions()
    cues: list[CueRule] = Field(min_length=1)
    affixes: list[AffixRule] = Field(default_factory=list)
    scopes: list[ScopeRule] = Field(min_length=1)
    events: list[EventRule] = Field(default_factory=list)

    @cached_property
    def phrases(self) -> dict[str, list[tuple[list[str], CueRule]]]:
        """By their first word, the longest first."""
        listed = [(key_of(text).split(), rule) for rule in self.cues for text in rule.words]
        phrases: dict[str, list[tuple[list[str], CueRule]]] = {}
        for words, rule in sorted(listed, key=lambda pair: -len(pair[0])):
            phrases.setdefault(words[0], []).append((words, rule))
        return phrases
