"""The tokeniser of a model: what it learns from a treebank, and how it splits a text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import polars as pl
import regex

from arcbias._core.jit import Offsets
from arcbias.learning.stored import Stored, prefixed, within
from arcbias.pipeline.tokeniser import wholes
from arcbias.pipeline.tokeniser.characters import SOFT_HYPHEN
from arcbias.pipeline.tokeniser.decisions import Question, SeenTokens
from arcbias.pipeline.tokeniser.examples import tokens_of
from arcbias.pipeline.tokeniser.layout import breaks_in, groups_of
from arcbias.pipeline.tokeniser.multiwords import Expander, spelt_as
from arcbias.pipeline.tokeniser.sentences import learn_ends, sentence_ends
from arcbias.pipeline.tokeniser.tokens import TokenFinder
from arcbias.treebank.columns import texts
from arcbias.treebank.documents import LINE_BREAK, Documents, Tokens, visible

PUNCTUATION = r"^\p{P}+$"
_LOOKALIKES = ("'\u2019", '"\u201c\u201d\u201e')
_RARE, _HARDLY_ANY = 0.05, 0.005
_FEW_STOPS = 10
"""A final mark that is rarer teaches too little, and counts as one that was not met."""


class Tokeniser(NamedTuple):
    finder: TokenFinder
    ends: Question
    expander: Expander
    usual: dict[str, str]
    """For an apostrophe or a quotation mark that the treebank hardly has, the one that it has."""
    signs: str | None
    """The punctuation and the symbols that it has met. None if its model does not say."""
    knows_punctuation: bool

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        tokens = tokens_of(words)
        spelt = tokens.select(pl.when("has_space").then(pl.col("form") + " ").otherwise("form"))
        sizes = spelt["form"].str.len_chars().cast(pl.Int64)
        text, starts = spelt["form"].str.join().item(), (sizes.cum_sum() - sizes).to_numpy()
        seen = SeenTokens.of(
            tokens["form"], tokens["has_space"].to_numpy(), np.array([0, len(tokens)])
        )
        counts, marks = Counter(text), tokens["form"].str.contains(PUNCTUATION).sum()
        knows_punctuation = bool(marks > _HARDLY_ANY * len(tokens))
        # Where the treebank has no punctuation, a full stop in a few of its forms teaches nothing.
        sign = r"[\p{P}\p{S}]" if knows_punctuation else r"[\p{Pd}\p{S}'\u2019]"
        rare = (each for each in counts if counts[each] < _FEW_STOPS)
        met = counts.keys() - regex.findall(r"\p{Sentence_Terminal}", "".join(rare))
        return cls(
            TokenFinder.trained(text, starts, generator),
            learn_ends(seen, tokens["is_last"].to_numpy(), generator),
            Expander.trained(seen, tokens["words"], generator),
            _usual_marks(counts),
            "".join(regex.findall(sign, "".join(sorted(met)))),
            knows_punctuation,
        )

    @classmethod
    def of(cls, stored: Stored) -> Self:
        return cls(
            TokenFinder.of(stored),
            Question.of(within("ends_", stored)),
            Expander.of(stored),
            {chr(ord(rare)): chr(ord(own)) for rare, own in stored["usual"].items()},
            str(stored["signs"]) if "signs" in stored else None,
            bool(stored.get("knows_punctuation", True)),
        )

    def stored(self) -> Stored:
        own = {name: getattr(self, name) for name in ("usual", "signs", "knows_punctuation")}
        ends = prefixed("ends_", self.ends.stored())
        return {**own, **self.finder.stored(), **ends, **self.expander.stored()}

    def as_learnt(self, text: str) -> str:
        """With the treebank's own quotation marks."""
        for rare, own in self.usual.items():
            text = text.replace(rare, own)
        return text

    def split(
        self, documents: Documents, by_line: bool = False, abbreviations: Sequence[str] = ()
    ) -> Tokens:
        """With `by_line`, each line is one sentence."""
        text, pattern = visible(documents.text), wholes.abbreviation_pattern(abbreviations)
        found, words, count = [], dict[int, list[str]](), 0
        for group in groups_of(documents):
            if (own := text[group[0] : group[-1]]).strip():
                tokens = self._split(own, np.array(group) - group[0], by_line, pattern)
                found.append((tokens.starts + group[0], tokens.ends + group[0], tokens.is_last))
                words |= {count + row: each for row, each in tokens.words.items()}
                count += len(tokens.starts)
        starts, ends, is_last = map(np.concatenate, zip(*found, strict=True))
        return Tokens(starts, ends, is_last, words)

    def _split(
        self,
        written: str,
        passages: Offsets,
        by_line: bool,
        abbreviation: regex.Pattern[str] | None,
    ) -> Tokens:
        text = self.as_learnt(written)
        breaks = np.sort(
            [
                each
                for span in pairwise(passages.tolist())
                for each in breaks_in(text, *span, by_line)
            ]
        )
        listed = [match.span() for match in abbreviation.finditer(written)] if abbreviation else []
        parts = [match.span() for span in listed for match in _CHUNK.finditer(text, *span)]
        signs = () if self.signs is None else wholes.new_signs(text, self.signs)
        starts, ends = self.finder.spans(text, passages, breaks, signs, parts)
        forms = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        if self.finder.joins or SOFT_HYPHEN in text:
            forms = [" ".join(each.replace(SOFT_HYPHEN, "").split()) or each for each in forms]
        offsets = starts.searchsorted(passages)
        has_space = np.append(starts[1:], -1) != ends
        tokens, words = SeenTokens.of(texts("form", forms), has_space, offsets), {}
        for row, own in self.expander.words(tokens).items():
            is_plain = "".join(own) == text[starts[row] : ends[row]]
            words[row] = spelt_as(own, written[starts[row] : ends[row]]) if is_plain else own
        known = _is_last(starts, breaks)
        if by_line:
            return Tokens(starts, ends, known, words)
        goes_on = np.isin(ends, [end for _, end in parts]) if parts else np.zeros(len(ends), bool)
        return Tokens(
            starts, ends, sentence_ends(self.ends, tokens, known, goes_on, self.signs), words
        )


_CHUNK = re.compile(r"\S+")


def split_at_spaces(documents: Documents) -> Tokens:
    """For a text that has a sentence on each line, and spaces between all its tokens."""
    text = visible(documents.text)
    # A no-break space holds a token together, as in a number.
    spans = [match.span() for match in re.finditer(r"\S+(?:[\xa0\u202f]+\S+)*", text)]
    starts, ends = np.array(spans, np.int64).T
    breaks = np.array([match.end() for match in re.finditer(LINE_BREAK, text)], np.int64)
    return Tokens(starts, ends, _is_last(starts, breaks), {})


def _is_last(starts: Offsets, breaks: Offsets) -> np.ndarray:
    stretch = breaks.searchsorted(starts, "right")
    return np.append(stretch[1:] != stretch[:-1], True)


def _usual_marks(counts: Counter[str]) -> dict[str, str]:
    usual = {marks: max(marks, key=counts.__getitem__) for marks in _LOOKALIKES}
    return {
        mark: own
        for marks, own in usual.items()
        for mark in marks
        if counts[mark] < _RARE * counts[own]
    }
