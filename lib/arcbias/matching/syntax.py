"""From a request's text to its syntax tree, or to a message that points at the mistake."""

import re
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput

from arcbias._core.errors import ArcbiasError

Node = Any
"""A Lark tree. The grammar says which of its children are tokens, and the types cannot."""
LONGEST_TEXT = 100_000
_SHOWN = 60
"""The characters of a long line on each side of the caret."""
_CAUSES = {
    r"[“”„«»\u2018\u2019]": 'this quotation mark is curly, as from a word processor. Type "',
    r"'": 'a value goes between double quotes, as in "être"',
    r'(re)?"[^"\n]*$': "this quotation mark is not closed on its line",
    r"[→⟶–—−]": "a word processor has changed this sign. Type -> for an edge, and - for a minus",
    r"\[\w+\]\s*(=|<>|\]|,)": "a layered feature such as Number[psor] is written Number__psor",
    r"#BEGIN|lexicon\b": "arcbias does not have Grew's lexicons",
    r"(commands|rule|strat|package|import|include)\b": "arcbias searches, and has no rewriting",
    r"(?<=\]->)>": "arcbias has ->> only without labels",
    r"(?<=!)=|!=": "write <> for a value that differs",
    r"(?<==)=": "write a single =",
}
"""By what stands where the reading stopped."""
_TERMINALS = {"WORD": "a name", "STRING": "a value", "OPERATOR": "a sign such as = or <<"}
_TERMINALS |= {"$END": "the end", "NOT": "!", "LINK": "->", "STR_REGEX": "a regular expression"}


class Text(NamedTuple):
    """A request or a key, and what messages call it."""

    content: str
    name: str

    def tree(self, start: str) -> Node:
        if len(self.content) > LONGEST_TEXT:
            raise ArcbiasError(
                f"{self.name} has {len(self.content):,} characters; the limit is {LONGEST_TEXT:,}"
            )
        try:
            return _parser().parse(self.content, start)
        except UnexpectedInput as error:
            is_at_end = getattr(error, "token", Token("", "")).type == "$END"
            place = len(self.content.rstrip()) if is_at_end else error.pos_in_stream or 0
            raise self._mistake_at(place, self._cause(place, error)) from None

    def mistake(self, part: Node | Token, cause: str) -> ArcbiasError:
        place = part.start_pos if isinstance(part, Token) else part.meta.start_pos
        return self._mistake_at(place or 0, cause)

    def of(self, part: Node) -> str:
        """What was written for a clause."""
        written = self.content[part.meta.start_pos : part.meta.end_pos]
        return re.sub(r"\s*(%[^\n\"/]*)?\n\s*", " ", written)

    def _mistake_at(self, place: int, cause: str) -> ArcbiasError:
        *above, before = self.content[:place].split("\n")
        after = self.content[place:].partition("\n")[0]
        line = re.sub(r"\s", " ", before[-_SHOWN:] + after[:_SHOWN])
        return ArcbiasError(
            f"{self.name}, line {len(above) + 1}, column {len(before) + 1}: {cause}\n"
            f"  {line}\n  {' ' * len(before[-_SHOWN:])}^"
        )

    def _cause(self, place: int, error: UnexpectedInput) -> str:
        for pattern, cause in _CAUSES.items():
            if re.compile(pattern, re.MULTILINE).match(self.content, place):
                return cause
        accepted = error.interactive_parser.accepts() - {"PERL_REGEX"}
        expected = sorted(
            _TERMINALS.get(name) or _parser().get_terminal(name).pattern.value for name in accepted
        )
        if "a sign such as = or <<" not in expected and ";" in expected:
            return "a clause ends here, so ; or } should follow"
        rest = self.content[place:].split()
        found = f"{rest[0][:20]!r} cannot stand here" if rest else "it ends too early"
        return f"{found}. What can follow is: {', '.join(expected)}"


@cache
def _parser() -> Lark:
    return Lark.open_from_package(
        __package__, "grew.lark", parser="lalr", start=["request", "key"], propagate_positions=True
    )
