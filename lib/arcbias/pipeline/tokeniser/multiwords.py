"""Which tokens stand for several words, as French *du* may for *de le*.

A token that was seen as such is offered the words that it had most often. Any other may be offered
those of a *rule*, which respells its ends, as for Spanish *-lo*. The perceptron then decides.

A small treebank has seen few clitics on few hosts. So any ending that takes one clitic, as *-ar*
does, is offered all of them, and what is learnt of one such rule holds for the others.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, product
from typing import NamedTuple, Self
from unicodedata import normalize

import numpy as np
import polars as pl

from arcbias._core.jit import Offsets
from arcbias.learning.keys import Features, hashed
from arcbias.learning.stored import Stored, prefixed, within
from arcbias.learning.weights import FeatureKeys
from arcbias.pipeline.tokeniser.decisions import Question, SeenTokens

Ends = tuple[str, str]

_EPOCHS, _SHORTEST_STEM, _LONGEST_AFFIX, _FEWEST_STEMS = 10, 2, 6, 3
_ENDING, _MOST_JOINED = 2, 20
_BETWEEN = "\t"
_FEATURES = Features.of(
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

    words: list[str]
    rule: str
    reason: str


@dataclass(frozen=True)
class Lexicon:
    """All in small letters."""

    listed: Mapping[str, Sequence[str]]
    rules: Mapping[str, Ends]
    """By a token's prefix and suffix, what takes their places. A tab stands between two words."""
    stems: Mapping[str, int]
    """How often each word was seen. It is empty if there are no rules."""
    hosts: Mapping[str, str]
    """For a rule that joins an ending and a clitic, that ending."""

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
        hosts = {}
        for (written, ending), clitic in _hosts_with_clitics(seen):
            hosts[ends := f"{_BETWEEN}{written}{clitic}"] = written
            rules[ends] = "", f"{ending}{_BETWEEN}{clitic}"
        stems = Counter(map(_key, tokens["words"].explode())) if rules else {}
        return cls(dict(each for each, _ in reversed(seen.most_common())), rules, stems, hosts)

    def offer(self, form: str, forgetting: Sequence[str] = ()) -> Offer | None:
        """With `forgetting`, as if this token had never been seen with those words."""
        token = _key(form)
        if token in self.listed and not forgetting:
            return Offer(_cased(self.listed[token], form), token, "listed")
        offers = []
        for start, end in self._stems_in(token):
            ends, stem = token[:start] + _BETWEEN + token[end:], token[start:end]
            before, after = self.rules[ends]
            words = (before + stem + after).split(_BETWEEN)
            own = words[before.count(_BETWEEN)]
            is_known = self.stems.get(own, 0) > (own in forgetting)
            offer = Offer(_cased(words, form), self.hosts.get(ends, ends), str(is_known))
            offers.append((is_known, -len(stem), offer))
        return max(offers)[-1] if offers and " " not in token else None

    def _stems_in(self, token: str) -> Iterator[tuple[int, int]]:
        for prefix, by_last_letter in self._suffixes.items():
            if token.startswith(prefix) and token.endswith(
                own := by_last_letter.get(token[-1], by_last_letter[""])
            ):
                ends = (len(token) - len(each) for each in own if token.endswith(each))
                yield from (
                    (len(prefix), end) for end in ends if end - len(prefix) >= _SHORTEST_STEM
                )

    @cached_property
    def _suffixes(self) -> dict[str, dict[str, tuple[str, ...]]]:
        """Those of the rules, by their prefix and their last letter. An empty one fits any."""
        found: dict[str, dict[str, tuple[str, ...]]] = {}
        for ends in sorted(self.rules, key=len):
            prefix, _, suffix = ends.partition(_BETWEEN)
            if max(len(prefix), len(suffix)) <= _LONGEST_AFFIX or ends in self.hosts:
                own = found.setdefault(prefix, {"": ()})
                own[suffix[-1:]] = *own.get(suffix[-1:], own[""]), suffix
        return found


class Expander(NamedTuple):
    lexicon: Lexicon
    question: Question

    @classmethod
    def trained(cls, seen: SeenTokens, words: pl.Series, generator: np.random.Generator) -> Self:
        """A token that occurs once stands for the unseen ones, so the lexicon forgets it."""
        tokens = pl.DataFrame(
            {"form": pl.Series(seen.forms.values)[seen.forms.codes], "words": words}
        )
        lexicon = Lexicon.of(tokens)
        forms = tokens.group_by("form", maintain_order=True).agg(pl.first("words"), pl.len())
        is_once = pl.sum("len").over(pl.col("form").str.to_lowercase()) == 1
        offers = [
            lexicon.offer(form, list(map(_key, own)) if once else ())
            for form, own, once in forms.select("form", "words", is_once).iter_rows()
        ]
        asked, keys = _questions(seen, offers)
        answers = [
            [*map(_key, offer.words)] == [*map(_key, own)]
            for code, own in zip(seen.forms.codes[asked], words[asked].to_list(), strict=True)
            if (offer := offers[code])
        ]
        return cls(lexicon, Question.trained(keys, np.array(answers, bool), _EPOCHS, generator))

    @classmethod
    def of(cls, stored: Stored) -> Self:
        listed = {token: [*map(str, words)] for token, words in stored["listed"].items()}
        rules = {
            ends: (str(before), str(after)) for ends, (before, after) in stored["rules"].items()
        }
        stems = {stem: int(count) for stem, count in stored["stems"].items()}
        hosts = {ends: str(ending) for ends, ending in stored.get("hosts", {}).items()}
        return cls(Lexicon(listed, rules, stems, hosts), Question.of(within("multiwords_", stored)))

    def stored(self) -> Stored:
        lists = {
            name: {key: list(each) for key, each in getattr(self.lexicon, name).items()}
            for name in ("listed", "rules")
        }
        return (
            lists
            | {"stems": self.lexicon.stems, "hosts": self.lexicon.hosts}
            | prefixed("multiwords_", self.question.stored())
        )

    def words(self, tokens: SeenTokens) -> dict[int, list[str]]:
        """Those of each token that has several."""
        offers = list(map(self.lexicon.offer, tokens.forms.values)) if self.lexicon.listed else []
        asked, keys = _questions(tokens, offers)
        rows = asked[self.question.answers(keys, asked.searchsorted(tokens.offsets))]
        own = zip(rows.tolist(), tokens.forms.codes[rows].tolist(), strict=True)
        return {row: offer.words for row, code in own if (offer := offers[code])}


def _questions(tokens: SeenTokens, offers: Sequence[Offer | None]) -> tuple[Offsets, FeatureKeys]:
    """Which tokens have an offer, and the keys of those. `offers` has each distinct form's."""
    if not any(offers):
        return np.empty(0, np.int64), np.empty((0, _FEATURES.size), np.uint64)
    asked = np.flatnonzero(tokens.forms.spread(list(map(bool, offers)), bool))
    values = tokens.values | {
        name: hashed(getattr(each, name, "") for each in offers)[tokens.forms.codes]
        for name in ("rule", "reason")
    }
    return asked, _FEATURES.keys(values, tokens.offsets, asked)


def _rule_of(token: str, words: Sequence[str]) -> Iterator[tuple[str, Ends]]:
    """The rule that gives these words, if they have enough letters in common with the token."""
    joined = _BETWEEN.join(words)
    start, joined_start, size = SequenceMatcher(None, token, joined, False).find_longest_match()
    if _SHORTEST_STEM <= size < len(token):
        ends = token[:start] + _BETWEEN + token[start + size :]
        yield ends, (joined[:joined_start], joined[joined_start + size :])


def _hosts_with_clitics(seen: Iterable[tuple[str, Sequence[str]]]) -> Iterator[tuple[Ends, str]]:
    """Each common ending of a host, as it is written and as it is meant, with each clitic."""
    endings, clitics = Counter[Ends](), Counter[str]()
    for token, (host, *others) in seen:
        written = token.removesuffix(clitic := others[-1])
        if len(others) == 1 and written != token and len(written) == len(host):
            changes = (place for place, letter in enumerate(host) if letter != written[place])
            start = min([*changes, len(host) - _ENDING])
            if start >= _SHORTEST_STEM:
                endings[written[start:], host[start:]] += 1
                clitics[clitic] += 1
    common = [each for each, count in endings.most_common(_MOST_JOINED) if count >= _FEWEST_STEMS]
    return product(common, [each for each, _ in clitics.most_common(_MOST_JOINED)])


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
