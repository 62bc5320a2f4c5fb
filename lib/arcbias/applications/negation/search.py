"""From a text in any format to its trees and its negations."""

from collections.abc import Iterable, Iterator

from arcbias._core.errors import ArcbiasError
from arcbias.applications.languages import is_in
from arcbias.applications.negation.annotation import Found, Text
from arcbias.applications.negation.rules import SHIPPED, NegationRules
from arcbias.applications.negation.scopes import annotate
from arcbias.applications.negation.trees import Parsing
from arcbias.applications.rule_files import load_rules


def negations_in(
    text: Text,
    parsing: Parsing,
    rules: str | None,
    changes: Iterable[tuple[str, str]] = (),
    is_whole: bool = False,
) -> Iterator[Found]:
    """Without `rules`, the shipped ones for the text's format are used. They are for English."""
    chosen = load_rules(NegationRules, rules or text.rules, SHIPPED, changes)
    sentences = 0
    for words in [text.words] if is_whole else text.in_pieces():
        is_english = bool(rules) or bool(sentences) or is_in("english", words)
        _refuse_unless(is_english, text)
        parsed = parsing.with_trees(words)
        # In a short text, only the tagger shows which are the function words. One may be a slip.
        _refuse_unless(is_english or is_in("english", parsed, fewest=2), text)
        yield (found := Found(parsed, annotate(parsed, chosen), sentences))
        sentences += len(found.annotation)


def _refuse_unless(is_english: bool | None, text: Text) -> None:
    if is_english is False:
        raise ArcbiasError(
            "the shipped rules are for English, and the text's function words show another"
            f" language. Pass --rules with a file of your own, or with {text.rules} to use it all"
            " the same"
        )
