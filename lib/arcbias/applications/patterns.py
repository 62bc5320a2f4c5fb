"""The language of rule files: a pattern says what a word, and the words around it, must be like."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from arcbias._core.errors import ArcbiasError
from arcbias._core.settings import Settings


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


Patterns = Annotated[list[Pattern], BeforeValidator(_listed)]
"""Any one of them will do."""
ANY_WORD = [Pattern()]
