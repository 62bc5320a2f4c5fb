"""The keys of a file of simplification rules, and which file suits a text."""

from typing import Annotated

import polars as pl
from pydantic import Field, StringConstraints

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import Settings
from arcbias.applications.languages import is_in
from arcbias.applications.patterns import Patterns, Texts
from arcbias.applications.rule_files import RuleFile

SHIPPED = ("spanish", "english")

Form = Annotated[str, StringConstraints(pattern=r"^\S+$")]
TwoForms = Annotated[str, StringConstraints(pattern=r"^\S+ \S+$")]


class Spelling(Settings):
    word: Form
    before: Patterns
    becomes: Form


class SimplificationRules(RuleFile):
    prune: Patterns
    keep: Patterns = Field(default_factory=list)
    set_off: Patterns = Field(default_factory=list)
    """The phrases that keep their commas."""
    pairs: list[TwoForms] = Field(["( )", "[ ]", '" "'])
    separators: Texts = Field([","])
    stops: Texts = Field([";", ":"])
    contractions: dict[TwoForms, Form] = Field(default_factory=dict)
    spellings: list[Spelling] = Field(default_factory=list)
    function_words: Texts = Field(default_factory=list)
    """What a shipped file's language is known by."""


def language_of(words: pl.DataFrame) -> str:
    """The shipped rules that are for a text's language."""
    for name in SHIPPED:
        if (words["upos"] != "_").any() and is_in(name, words):
            return name
    raise ArcbiasError(
        "the text's function words, by their UPOS, do not show it to be Spanish or English:"
        f" pass --rules with {', '.join(SHIPPED)} or a file"
    )
