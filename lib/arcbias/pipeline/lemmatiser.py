"""Give each word its lemma: the one that training saw, or else the result of an edit.

An *edit* replaces a word's first and last letters, as `ge-` and `-te` by nothing (Chrupała 2008).
Of the edits that fit a new word, the perceptron chooses one. Its best sign is whether the result is
a lemma that it knows.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple, Self
from unicodedata import is_normalized

import numpy as np
import polars as pl

from arcbias._core.jit import Offsets
from arcbias.learning.keys import Features, hashed
from arcbias.learning.ranking import Ranker
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Attributes, composed
from arcbias.learning.weights import FeatureKeys
from arcbias.treebank.columns import coded_rows, texts
from arcbias.treebank.surface import SENTENCE

Word = tuple[str, ...]
"""A form, a UPOS and a FEATS."""

_WORD, _EDIT = ("form", "upos", "feats"), ("upos", "start", "new_start", "end", "new_end")
_SHORTEST_STEM, _FEWEST_USES, _MOST_USES_OF_A_RARE_WORD = 2, 2, 10
_UNKNOWN, _OF_ANOTHER_TAG, _OF_THIS_TAG = range(3)
"""Whether a candidate is a lemma that training saw."""
_NO_EDIT = (0, "", "", "")
_LAST_LETTERS, _LONG = 4, 8
_OF_A_FORM = ("shape", "suffix[2]", "suffix[3]", "suffix[4]", "prefix[2]")
_FEATURES = Features.of(
    *(
        [(name, 0) for name in names.split()]
        for names in (
            "edit",
            "edit upos",
            "edit tags",
            "edit known",
            *(f"edit {name}" for name in _OF_A_FORM[1:]),
            "known upos",
            "known cut",
            "known length",
            "case shape upos",
            "case known",
            "cut tags",
            "cut upos shape",
            "last1 edit",
            "last2 edit",
            "last2 upos",
            "last3 upos",
            "last4",
        )
    )
)


class Candidates(NamedTuple):
    """The lemmas that some words could have, end to end."""

    lemmas: list[str]
    offsets: Offsets
    keys: FeatureKeys


@dataclass(frozen=True)
class Lexicon:
    entries: pl.DataFrame
    """Each `form`, `upos` and `feats` with its `lemma`, the commonest last."""
    edits: pl.DataFrame
    """Each `upos` with what an edit cuts and puts at the two ends."""

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        counts = words.group_by(*_WORD, "lemma", maintain_order=True).len()
        entries = counts.reverse().sort("len", maintain_order=True).drop("len")
        small = entries.select("upos", pl.col("form", "lemma").str.to_lowercase())
        pairs = small.unique(maintain_order=True).iter_rows()
        uses = Counter((upos, *edit) for upos, *pair in pairs for edit in _edit(*pair))
        edits = [each for each, count in uses.items() if count >= _FEWEST_USES and any(each[1:])]
        return cls(entries, pl.DataFrame(edits, dict.fromkeys(_EDIT, pl.String), orient="row"))

    @cached_property
    def lemmas(self) -> dict[Word, str]:
        """By a word, by its form and UPOS, and by those with the form in small letters."""
        rows = self.entries.rows()
        return (
            {(form.lower(), upos): lemma for form, upos, _, lemma in rows}
            | {(form, upos): lemma for form, upos, _, lemma in rows}
            | {(form, upos, feats): lemma for form, upos, feats, lemma in rows}
        )

    def look_up(self, word: Word) -> str | None:
        lemmas, (form, upos, _) = self.lemmas, word
        return (
            lemmas.get(word)
            or lemmas.get((form, upos))
            or (None if upos == "PROPN" else lemmas.get((form.lower(), upos)))
        )

    @cached_property
    def _uses(self) -> dict[str, dict[str, set[str]]]:
        """For each lemma, its forms in small letters under each UPOS."""
        uses: dict[str, dict[str, set[str]]] = {}
        for form, upos, _, lemma in self.entries.iter_rows():
            uses.setdefault(lemma, {}).setdefault(upos, set()).add(form.lower())
        return uses

    @cached_property
    def _edits(self) -> dict[str, dict[str, list[tuple[int, str, str, str]]]]:
        """By UPOS and by the ending that they cut. Each shorter ending has an entry too."""
        edits: dict[str, dict[str, list[tuple[int, str, str, str]]]] = {}
        for number, (upos, start, new_start, end, new_end) in enumerate(self.edits.iter_rows(), 1):
            own = edits.setdefault(upos, {"": [_NO_EDIT]})
            for size in range(len(end)):
                own.setdefault(end[size:], [])
            own[end].append((number, start, new_start, new_end))
        return edits

    def candidates(self, words: Sequence[Word], forgets: bool = False) -> Candidates:
        """If it `forgets`, each word is treated as if training had never seen its form."""
        lemmas, facts, offsets = list[str](), list[int](), [0]
        uses, no_edits = self._uses, {"": [_NO_EDIT]}
        for form, upos, _ in words:
            lower, edits = form.lower(), self._edits.get(upos, no_edits)
            # A lemma may keep the form's capitals, or of a form in capitals just the first.
            cases = 1 if lower == form else 2 + form.isupper()
            spellings = list(enumerate((lower, form, lower.capitalize())[:cases]))
            for cut in range(len(form) + 1):
                if (fitting := edits.get(lower[len(lower) - cut :])) is None:
                    break
                for number, start, new_start, new_end in fitting:
                    is_long = len(form) - cut - len(start) >= _SHORTEST_STEM
                    for case, own in (
                        spellings if not number or (is_long and lower.startswith(start)) else ()
                    ):
                        lemmas.append(
                            lemma := new_start + own[len(start) : len(own) - cut] + new_end
                        )
                        known = lemma in uses and _known(uses[lemma], upos, lower, forgets)
                        facts += number, case, cut, known
            offsets.append(len(lemmas))
        bounds = np.array(offsets)
        return Candidates(lemmas, bounds, _keys(words, lemmas, facts, np.diff(bounds)))


class Lemmatiser(NamedTuple):
    lexicon: Lexicon
    ranker: Ranker

    @classmethod
    def trained(
        cls, gold: pl.DataFrame, tagged: pl.DataFrame, generator: np.random.Generator
    ) -> Self:
        """`tagged` has the same words, with tags as wrong as those of new text."""
        gold, tagged = (
            each.with_columns(pl.col("form", "lemma").str.normalize()).filter(has_lemma(each))
            for each in (gold, tagged)
        )
        lexicon = Lexicon.of(gold)
        is_rare = pl.len().over(pl.col("form").str.to_lowercase()) <= _MOST_USES_OF_A_RARE_WORD
        rare = pl.concat(each.filter(is_rare).select(*_WORD, "lemma") for each in (gold, tagged))
        examples = rare.unique(maintain_order=True)
        lemmas, offsets, keys = lexicon.candidates(examples.select(_WORD).rows(), forgets=True)
        wanted = examples["lemma"][np.arange(len(examples)).repeat(np.diff(offsets))]
        is_right = (texts("lemma", lemmas) == wanted).to_numpy(writable=True)
        return cls(lexicon, Ranker.trained(keys, offsets, is_right, generator))

    @classmethod
    def of(cls, stored: Stored) -> Self:
        entries, edits = (
            stored[name].select(columns).cast(pl.String).drop_nulls()
            for name, columns in {"entries": (*_WORD, "lemma"), "edits": _EDIT}.items()
        )
        own = cls(Lexicon(entries, edits), Ranker.of(stored))
        # This builds the lexicon's indexes, which the first sentence would otherwise wait for.
        own.lemmas([("", "", "")])
        return own

    def stored(self) -> Stored:
        tables = {"entries": self.lexicon.entries, "edits": self.lexicon.edits}
        return tables | self.ranker.weights._asdict()

    def column(self, words: pl.DataFrame) -> pl.Series:
        distinct, codes = coded_rows(words, *_WORD)
        if not is_normalized("NFC", "\t".join(map(itemgetter(0), distinct))):
            distinct = [tuple(composed(word)) for word in distinct]
        return texts("lemma", self.lemmas(distinct), codes)

    def lemmas(self, words: Sequence[Word]) -> list[str | None]:
        found = list(map(self.lexicon.look_up, words))
        if new := [place for place, lemma in enumerate(found) if lemma is None]:
            lemmas, offsets, keys = self.lexicon.candidates([words[place] for place in new])
            rows = self.ranker.choose(keys, offsets).tolist()
            chosen = composed(" ".join(lemmas[row].split()) for row in rows)
            for place, lemma in zip(new, chosen, strict=True):
                found[place] = lemma or words[place][0]
        return found


def has_lemma(words: pl.DataFrame) -> pl.Series:
    """Whether each word has one, in a sentence most of whose words have."""
    is_given = pl.col("lemma") != "_"
    return words.select(is_given & (is_given.mean().over(SENTENCE) > 0.5)).to_series()


def _edit(form: str, lemma: str) -> Iterator[tuple[str, str, str, str]]:
    """The edit that keeps the longest stem, if there is one."""
    if form.startswith(lemma):
        start, lemma_start, size = 0, 0, len(lemma)
    else:
        start, lemma_start, size = SequenceMatcher(None, form, lemma, False).find_longest_match()
    if size >= _SHORTEST_STEM:
        yield form[:start], lemma[:lemma_start], form[start + size :], lemma[lemma_start + size :]


def _known(uses: dict[str, set[str]], upos: str, form: str, forgets: bool) -> int:
    known = _UNKNOWN
    for tag, forms in uses.items():
        if len(forms) > (forgets and form in forms):
            known = max(known, _OF_THIS_TAG if tag == upos else _OF_ANOTHER_TAG)
    return known


def _keys(
    words: Sequence[Word], lemmas: list[str], facts: list[int], sizes: Offsets
) -> FeatureKeys:
    forms = Attributes(map(itemgetter(0), words))
    of_words: dict[str, Iterable[str]] = {name: forms[name] for name in _OF_A_FORM}
    of_words |= {"upos": (word[1] for word in words), "tags": (word[1] + word[2] for word in words)}
    values = {name: hashed(each).repeat(sizes) for name, each in of_words.items()}
    numbers = np.array(facts, np.uint64).reshape(-1, 4).T
    values |= zip(("edit", "case", "cut", "known"), numbers, strict=True)
    lengths = np.fromiter(map(len, lemmas), np.int64)
    letters = np.frombuffer("".join([*lemmas, " "]).encode("utf-32-le"), np.uint32)
    ends, last = lengths.cumsum(), np.zeros(len(lemmas), np.uint64)
    for size in range(1, _LAST_LETTERS + 1):
        own = letters.take(ends - size, mode="clip") * (lengths >= size)
        values[f"last{size}"] = last = last * np.uint64(sys.maxunicode + 4) + own
    return _FEATURES.keys(values | {"length": np.minimum(lengths, _LONG).astype(np.uint64)})
