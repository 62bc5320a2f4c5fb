"""Which tokens stand for several words, as French *du* may for *de le*.

A token that was seen as such is offered the words that it had most often. Any other may be offered
those of a *rule*, which respells its ends, as for Spanish *-lo*. The perceptron then decides.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Any, NamedTuple, Self
from unicodedata import normalize

import numpy as np
import polars as pl

from arcbias._core.jit import Flags
from arcbias.learning.sequence import keys_of
from arcbias.learning.weights import FeatureKeys, SparseWeights
from arcbias.pipeline.tokeniser.decisions import decide, hashed, learn, token_values

Ends = tuple[str, str]

_EPOCHS, _SHORTEST_STEM, _LONGEST_AFFIX, _FEWEST_STEMS = 10, 2, 6, 3
_BETWEEN = "\t"
_FEATURES = (
    (),
    (("lower", 0),),
    (("reason", 0),),
    (("reason", 0), ("shape", 0)),
    (("rule", 0),),
    (("rule", 0), ("reason", 0)),
    *((("rule", 0), (name, 0)) for name in ("prefix", "suffix1", "suffix2", "suffix3", "length")),
    *((("rule", 0), ("lower", place)) for place in (-2, -1, 1, 2)),
    *(
        (("rule", 0), (name, place))
        for name in ("shape", "suffix1", "suffix2", "suffix3")
        for place in (-1, 1)
    ),
    (("rule", 0), ("lower", -2), ("suffix2", -1)),
    (("rule", 0), ("lower", -2), ("suffix1", -1)),
    (("rule", 0), ("lower", -3)),
)


class Offer(NamedTuple):
    """Words for a token, and what the perceptron is told of them."""

    words: Sequence[str]
    rule: str
    reason: str


class Lexicon(NamedTuple):
    """All in small letters."""

    listed: Mapping[str, Sequence[str]]
    rules: Mapping[str, Ends]
    """By a token's prefix and suffix, what takes their places. A tab stands between two words."""
    stems: Mapping[str, int]
    """How often each word was seen. It is empty if there are no rules."""

    @classmethod
    def of(cls, tokens: pl.DataFrame) -> Self:
        several = tokens.filter(pl.col("words").list.len() > 1)["form", "words"].iter_rows()
        seen = Counter((_key(form), tuple(map(_key, words))) for form, words in several)
        found = Counter(rule for token, words in seen for rule in _rule_of(token, words))
        rules = {
            ends: words
            for (ends, words), stems in reversed(found.most_common())
            if stems >= _FEWEST_STEMS
        }
        stems = Counter(map(_key, tokens["words"].explode())) if rules else {}
        return cls(dict(each for each, _ in reversed(seen.most_common())), rules, stems)

    def offer(self, form: str, forgetting: Sequence[str] = ()) -> Offer | None:
        """With `forgetting`, as if this token had never been seen with those words."""
        token = _key(form)
        if token in self.listed and not forgetting:
            return Offer(_cased(self.listed[token], form), token, "listed")
        offers = []
        for start, end in _stems_in(token) if self.rules else ():
            ends, stem = token[:start] + _BETWEEN + token[end:], token[start:end]
            if ends in self.rules:
                before, after = self.rules[ends]
                words = (before + stem + after).split(_BETWEEN)
                own = words[before.count(_BETWEEN)]
                is_known = self.stems.get(own, 0) > (own in forgetting)
                offers.append(
                    (is_known, -len(stem), Offer(_cased(words, form), ends, str(is_known)))
                )
        return max(offers)[-1] if offers else None


class Expander(NamedTuple):
    lexicon: Lexicon
    weights: SparseWeights

    @classmethod
    def trained(cls, tokens: pl.DataFrame, generator: np.random.Generator) -> Self:
        """A token that occurs once stands for the unseen ones, so the lexicon forgets it."""
        lexicon, offers = Lexicon.of(tokens), {}
        forms = tokens.group_by("form").agg(pl.first("words"), pl.len())
        is_once = pl.sum("len").over(pl.col("form").str.to_lowercase()) == 1
        for form, words, once in forms.select("form", "words", is_once).iter_rows():
            offers[form] = lexicon.offer(form, list(map(_key, words)) if once else ())
        asked, keys = _questions(tokens, offers)
        answers = [
            [*map(_key, offer.words)] == [*map(_key, words)]
            for form, words in tokens.filter(asked)["form", "words"].iter_rows()
            if (offer := offers[form])
        ]
        return cls(lexicon, learn(keys, np.array(answers, bool), _EPOCHS, generator))

    @classmethod
    def from_json(cls, content: Mapping[str, Any], weights: SparseWeights) -> Self:
        listed = {token: [*map(str, words)] for token, words in content["listed"].items()}
        rules = {
            ends: (str(before), str(after)) for ends, (before, after) in content["rules"].items()
        }
        stems = {stem: int(count) for stem, count in content["stems"].items()}
        return cls(Lexicon(listed, rules, stems), weights)

    def to_json(self) -> dict[str, Any]:
        return dict(json.loads(json.dumps(self.lexicon._asdict())))

    def words(self, tokens: pl.DataFrame) -> pl.Series:
        """A list for each token that has several, and null for the rest."""
        offers = {form: self.lexicon.offer(form) for form in tokens["form"].unique()}
        asked, keys = _questions(tokens, offers)
        asked[asked] = decide(self.weights, keys)
        rows = [(form, offer.words) for form, offer in offers.items() if offer]
        words = pl.DataFrame(rows, {"form": pl.String, "words": pl.List(pl.String)}, orient="row")
        offered = tokens.select("form").join(words, "form", "left", maintain_order="left")
        return offered.select(pl.when(pl.Series(asked)).then("words")).to_series()


def _questions(
    tokens: pl.DataFrame, offers: Mapping[str, Offer | None]
) -> tuple[Flags, FeatureKeys]:
    """Which tokens have an offer, and the keys of those."""
    rows = [(form, offer.rule, offer.reason) for form, offer in offers.items() if offer]
    facts = pl.DataFrame(rows, dict.fromkeys(("form", "rule", "reason"), pl.String), orient="row")
    facts = tokens.select("form").join(facts, "form", "left", maintain_order="left")
    asked = facts["rule"].is_not_null().to_numpy(writable=True)
    if not asked.any():
        return asked, np.empty((0, len(_FEATURES)), np.uint64)
    values = token_values(tokens) | {
        name: hashed(facts[name].fill_null("")) for name in ("rule", "reason")
    }
    return asked, keys_of(_FEATURES, values, np.array([0, len(tokens)]))[asked]


def _stems_in(token: str) -> Iterator[tuple[int, int]]:
    for start in range(_LONGEST_AFFIX + 1):
        first_end = max(start + _SHORTEST_STEM, len(token) - _LONGEST_AFFIX)
        yield from ((start, end) for end in range(first_end, len(token) + 1))


def _rule_of(token: str, words: Sequence[str]) -> Iterator[tuple[str, Ends]]:
    """The rule that gives these words, if they have enough letters in common with the token."""
    joined = _BETWEEN.join(words)
    start, joined_start, size = SequenceMatcher(None, token, joined, False).find_longest_match()
    if _SHORTEST_STEM <= size < len(token):
        ends = token[:start] + _BETWEEN + token[start + size :]
        yield ends, (joined[:joined_start], joined[joined_start + size :])


def _key(form: str) -> str:
    return normalize("NFC", form).lower()


def spelt_as(words: Sequence[str], token: str) -> list[str]:
    """The token's own letters, cut into words of these lengths."""
    ends = accumulate(map(len, words))
    return [token[end - len(each) : end] for each, end in zip(words, ends, strict=True)]


def _cased(words: Sequence[str], form: str) -> list[str]:
    """With the token's own capitals."""
    if "".join(words) == form.lower() and len(form) == len(form.lower()):
        return spelt_as(words, form)
    if form.isupper() and len(form) > 1:
        return [each.upper() for each in words]
    return [words[0].capitalize() if form[0].isupper() else words[0], *words[1:]]
