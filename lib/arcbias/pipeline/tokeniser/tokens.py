"""Where tokens start. The question is put at each character that leaves some doubt."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from arcbias._core.jit import Flags, Offsets
from arcbias.learning.keys import Features
from arcbias.learning.stored import Stored, prefixed, within
from arcbias.learning.weights import FeatureKeys
from arcbias.pipeline.tokeniser import wholes
from arcbias.pipeline.tokeniser.characters import ATTRIBUTES, Characters
from arcbias.pipeline.tokeniser.decisions import Question

_EPOCHS, _OFTEN = 10, 0.02
_FEATURES = Features.of(
    (),
    (("letter", -1), ("letter", 0)),
    (("letter", 0),),
    (("letter", -1),),
    (("kind", -1), ("kind", 0)),
    (("pair", -2), ("letter", 0)),
    (("letter", -1), ("pair", 0)),
    (("pair", -2),),
    (("pair", 0),),
    (("pair", 0), ("letter", 2)),
    (("letter", -3), ("pair", -2)),
    (("pair", -2), ("pair", 0)),
    (("kinds", -2), ("kinds", 0)),
    (("kinds", -3), ("kinds", -1), ("kinds", 1)),
    (("kind", -1), ("letter", 0), ("kind", 1)),
    (("kind", -2), ("letter", -1), ("kind", 0)),
    (("kinds", -2), ("letter", 0), ("kinds", 1)),
    (("kinds", -3), ("letter", -1), ("kinds", 0)),
    (("run so far", -1), ("letter", 0)),
    (("letter", -1), ("rest of run", 0)),
    (("run so far", -1), ("rest of run", 0)),
    (("run so far", -1), ("kind", 0)),
    (("kind", -1), ("rest of run", 0)),
    (("run so far", -2), ("letter", -1), ("kind", 0)),
    (("kind", -1), ("letter", 0), ("rest of run", 1)),
    (("run's form", -1), ("letter", 0), ("kind", 1)),
    (("run's form", -1), ("run's form", 0)),
    (("chunk so far", -1), ("letter", 0)),
    (("letter", -1), ("rest of chunk", 0)),
    (("chunk so far", -1), ("rest of chunk", 0)),
    (("is address", 0), ("kind", -1), ("kind", 0)),
    (("is address", 0), ("letter", 0), ("kind", 1)),
    (("run before", -1), ("run so far", -1)),
    (("rest of run", 0), ("run after", 0)),
    attributes=ATTRIBUTES,
)


class TokenFinder(NamedTuple):
    question: Question
    joins: bool
    """Whether a token can hold a space, as in Vietnamese."""
    cuts: FeatureKeys | None
    """The only places where it may cut between letters, as sorted `triples`. None allows all."""

    @classmethod
    def trained(cls, text: str, starts: Offsets, generator: np.random.Generator) -> Self:
        characters = Characters.of(text)
        answers, is_inside = np.isin(characters.starts, starts), characters.is_inside_word
        joins = bool((characters.is_spaced & ~answers).any())
        is_seldom = (answers & is_inside).sum() < _OFTEN * is_inside.sum()
        cuts = np.unique(characters.triples[answers & is_inside]) if is_seldom else None
        asked = _doubtful(characters, joins, cuts)
        keys = _keys(text, characters, np.array([0, len(answers)]), asked)
        return cls(Question.trained(keys, answers[asked], _EPOCHS, generator), joins, cuts)

    @classmethod
    def of(cls, stored: Stored) -> Self:
        cuts = np.sort(stored["cuts"].astype(np.uint64).ravel()) if "cuts" in stored else None
        return cls(Question.of(within("tokens_", stored)), bool(stored["joins"]), cuts)

    def stored(self) -> Stored:
        cuts = {} if self.cuts is None else {"cuts": self.cuts}
        return {"joins": self.joins, **cuts, **prefixed("tokens_", self.question.stored())}

    def spans(
        self,
        text: str,
        passages: Offsets,
        breaks: Offsets,
        signs: Iterable[tuple[wholes.Span, bool]],
        others: Iterable[wholes.Span],
    ) -> tuple[Offsets, Offsets]:
        """Where each token starts and ends. None goes across one of the `breaks`.

        Nothing cuts the `signs` or the `others`, and the latter are tokens. A later rule wins.
        """
        characters = Characters.of(text)
        starts, is_first = characters.starts, np.append(characters.is_spaced, True)
        asked, offsets = _doubtful(characters, self.joins, self.cuts), starts.searchsorted(passages)
        keys = _keys(text, characters, offsets, asked)
        is_first[asked] = self.question.answers(keys, asked.searchsorted(offsets))
        numbers = ((match.span(), False) for match in wholes.NUMBER.finditer(text))
        tokens = ((span, True) for span in (*wholes.emoji(text), *others, *wholes.addresses(text)))
        for span, is_token in chain(signs, numbers, tokens):
            first, end = starts.searchsorted(span)
            is_first[first + 1 : end] = False
            if is_token:
                is_first[first] = is_first[end] = True
        _mend_clusters(text, characters, is_first[:-1])
        is_first[starts.searchsorted(breaks)] = True
        return starts[is_first[:-1]], characters.ends[is_first[1:]]


def _doubtful(characters: Characters, joins: bool, cuts: FeatureKeys | None) -> Offsets:
    is_open = ~characters.is_spaced | joins
    if cuts is not None:
        triples = characters.triples
        may_cut = (
            cuts.take(cuts.searchsorted(triples), mode="clip") == triples if len(cuts) else False
        )
        is_open &= may_cut | ~characters.is_inside_word
    return is_open.nonzero()[0]


def _keys(text: str, characters: Characters, offsets: Offsets, asked: Offsets) -> FeatureKeys:
    keys = _FEATURES.keys(characters.values(text, offsets), offsets, asked)
    # At a space the question is another one: whether to join, and not whether to split.
    keys += characters.is_spaced[asked, np.newaxis]
    return keys


def _mend_clusters(text: str, characters: Characters, is_first: Flags) -> None:
    """Take back each cut that lies inside a grapheme cluster."""
    if not len(suspects := (is_first & characters.may_join & ~characters.is_spaced).nonzero()[0]):
        return
    chunks, end = characters.is_spaced.nonzero()[0], 0
    for row, chunk in zip(suspects, chunks[chunks.searchsorted(suspects) - 1], strict=True):
        end, place = max(end, characters.starts[chunk]), characters.starts[row]
        while end < place:
            end = wholes.end_of_cluster(text, end)
        is_first[row] = end == place
