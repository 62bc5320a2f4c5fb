"""The tokeniser of a model: what it learns from a treebank, and how it splits a text."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias.learning.stored import Stored, prefixed, within
from arcbias.learning.weights import SparseWeights
from arcbias.pipeline.tokeniser.decisions import CLASSES
from arcbias.pipeline.tokeniser.multiwords import Expander, spelt_as
from arcbias.pipeline.tokeniser.sentences import learn_ends, sentence_ends
from arcbias.pipeline.tokeniser.tokens import TokenFinder
from arcbias.treebank.plain import LINE_BREAK, PARAGRAPH_BREAK
from arcbias.treebank.surface import FORM, HAS_SPACE, STARTS_TOKEN

_QUESTIONS = ("tokens", "ends", "multiwords")
_LAYOUT_BREAKS = (r"(?m)^[ \t]*+(?=(?:[-*•◦‣]|[0-9]{1,2}[.)]|#{1,6})[ \t])", r"(?m)^#{1,6} .*\n")
"""Before an item of a list, and around a heading in Markdown."""
_PASSAGE = 300_000
"""A text is split in passages of up to so many characters, which bounds the memory."""
_MOST_TAUGHT = 1_200_000
"""It learns from the first so many characters of a treebank, for the same reason."""
_LOOKALIKES = ("'\u2019", '"\u201c\u201d\u201e')
_RARE = 0.05
_CLINGS_LEFT = r"^(?:[.,;:!?%)\]}»”…]+|['\u2019]\p{L}{1,2}|n['\u2019]t)$"
_CLINGS_RIGHT = r"^(?:[(\[{«“¿¡]|\p{L}+['\u2019])$"


class Tokeniser(NamedTuple):
    finder: TokenFinder
    ends: SparseWeights
    expander: Expander
    usual: dict[str, str]
    """For an apostrophe or a quotation mark that the treebank hardly has, the one that it has."""

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        tokens = _tokens_of(words)
        spelt = tokens.select(pl.when("has_space").then(pl.col("form") + " ").otherwise("form"))
        sizes = spelt["form"].str.len_chars().cast(pl.Int64)
        text, starts = spelt["form"].str.join().item(), (sizes.cum_sum() - sizes).to_numpy()
        return cls(
            TokenFinder.trained(text, starts, generator),
            learn_ends(tokens, tokens["is_last"].to_numpy(), generator),
            Expander.trained(tokens, generator),
            _usual_marks(Counter(text)),
        )

    @classmethod
    def of(cls, stored: Stored) -> Self:
        tokens, ends, multiwords = (
            SparseWeights.checked(within(f"{question}_", stored), CLASSES)
            for question in _QUESTIONS
        )
        usual = {chr(ord(rare)): chr(ord(own)) for rare, own in stored["usual"].items()}
        finder = TokenFinder(tokens, bool(stored["joins"]))
        return cls(finder, ends, Expander.from_json(stored, multiwords), usual)

    def stored(self) -> Stored:
        stored = {"joins": self.finder.joins, "usual": self.usual, **self.expander.to_json()}
        all_weights = self.finder.weights, self.ends, self.expander.weights
        for question, weights in zip(_QUESTIONS, all_weights, strict=True):
            stored |= prefixed(f"{question}_", weights._asdict())
        return stored

    def split(self, text: str, by_line: bool) -> pl.DataFrame:
        """Each token's `start`, `end` and `words`, and whether it `is_last` in its sentence.

        `words` is null unless there are several. With `by_line`, each line is one sentence.
        """
        text = re.sub("^\ufeff", " ", text)
        return pl.concat(
            self._split(text[start:end], by_line).with_columns(pl.col("start", "end") + start)
            for start, end in _passages(text, by_line)
            if not text[start:end].isspace()
        )

    def _split(self, written: str, by_line: bool) -> pl.DataFrame:
        text = written.translate(str.maketrans(self.usual))
        patterns = PARAGRAPH_BREAK, *((LINE_BREAK,) if by_line else _LAYOUT_BREAKS)
        breaks = np.unique(np.concatenate([_places(each, text) for each in patterns]))
        starts, ends = self.finder.spans(text, breaks)
        forms = [
            " ".join(text[start:end].split())
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        tokens = pl.DataFrame({"form": forms, "has_space": np.append(starts[1:], -1) != ends})
        known = np.diff(np.searchsorted(breaks, starts, "right"), append=len(breaks) + 1) > 0
        words = self.expander.words(tokens).to_list()
        for row in (row for row, each in enumerate(words) if each):
            if "".join(words[row]) == text[starts[row] : ends[row]]:
                words[row] = spelt_as(words[row], written[starts[row] : ends[row]])
        return pl.DataFrame(
            {
                "start": starts,
                "end": ends,
                "words": pl.Series(words, dtype=pl.List(pl.String)),
                "is_last": known if by_line else sentence_ends(self.ends, tokens, known),
            }
        )


def _places(pattern: str, text: str) -> np.ndarray:
    return np.array([match.end() for match in re.finditer(pattern, text)], np.int64)


def _passages(text: str, by_line: bool) -> Iterator[tuple[int, int]]:
    """Each ends at the surest end of a sentence that its second half has."""
    ends = (LINE_BREAK if by_line else PARAGRAPH_BREAK, r"\w{4}[.!?]\s|[。]", r"\s", ".")
    start = 0
    while len(text) - start > _PASSAGE:
        matches = (
            re.compile(each).search(text, start + _PASSAGE // 2, start + _PASSAGE) for each in ends
        )
        yield start, (start := next(filter(None, matches)).end())
    yield start, len(text)


def _tokens_of(words: pl.DataFrame) -> pl.DataFrame:
    """Each token's `form` and `words`, whether it `has_space` after it, and `is_last`."""
    marked = words.select(
        token=STARTS_TOKEN.cum_sum(),
        form=FORM.str.strip_chars(),
        words="form",
        has_space=HAS_SPACE,
        is_last=pl.col("id").shift(-1, fill_value=1) == 1,
    )
    tokens = marked.group_by("token", maintain_order=True).agg(
        pl.first("form", "has_space"), "words", pl.last("is_last")
    )
    has_space, form = pl.col("has_space"), pl.col("form")
    tokens = tokens.filter(form.str.len_chars().cum_sum().shift(fill_value=0) < _MOST_TAUGHT)
    if tokens.select((has_space | pl.col("is_last")).all()).item():
        # The treebank has a space after every token, so a copy of it gets the usual spaces too.
        clings = form.str.contains(_CLINGS_RIGHT) | form.shift(-1).str.contains(_CLINGS_LEFT)
        is_quote = form == '"'
        opens = is_quote & (
            is_quote.cum_sum().over(pl.col("is_last").cum_sum(reverse=True)) % 2 == 1
        )
        clings |= opens | (is_quote & ~opens).shift(-1)
        tokens = pl.concat([tokens.with_columns(has_space=~clings.fill_null(False)), tokens])
    # In a script that has spaces, one follows each sentence, whatever the treebank says there.
    return tokens.with_columns(has_space=has_space | (pl.col("is_last") & (has_space.mean() > 0.5)))


def _usual_marks(counts: Counter[str]) -> dict[str, str]:
    usual = {marks: max(marks, key=counts.__getitem__) for marks in _LOOKALIKES}
    return {
        mark: own
        for marks, own in usual.items()
        for mark in marks
        if counts[mark] < _RARE * counts[own]
    }
