"""A tagger for UPOS and FEATS, on the same perceptron as the parser.

It goes from left to right, and gives each word one of the analyses that training has seen. Models
store the features' keys, so a change to those outdates them.
"""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arcbias.learning import progress
from arcbias.learning.analyses import Analyses
from arcbias.learning.keys import Feature, Features, hashed
from arcbias.learning.sequence import Classes, Classifier
from arcbias.learning.stored import Stored
from arcbias.learning.vocabularies import Attributes, Vocabulary
from arcbias.learning.weights import FeatureKeys, SparseWeights
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded, with_series
from arcbias.treebank.surface import SENTENCE

EPOCHS, FOLDS = 12, 5
_FEWEST_USES = 3
"""The tags of a rarer word go unnoted, so that training also meets words whose tags it lacks."""
_AFFIXES = (
    *(f"suffix[{size}]" for size in range(1, 6)),
    *(f"prefix[{size}]" for size in range(1, 5)),
)
_ATTRIBUTES = ("lower", "shape", *_AFFIXES)
_OF_FORMS: tuple[Feature, ...] = (
    (),
    *(((name, 0),) for name in _ATTRIBUTES),
    *((("lower", place),) for place in (-2, -1, 1, 2)),
    *(
        ((name, place),)
        for name in ("shape", "suffix[1]", "suffix[2]", "suffix[3]")
        for place in (-1, 1)
    ),
    (("suffix[2]", 2),),
    (("shape", -1), ("shape", 0)),
    (("shape", 0), ("suffix[2]", 0)),
    (("lower", -1), ("lower", 0)),
    (("lower", 0), ("lower", 1)),
    (("lower", -1), ("suffix[2]", 0)),
    (("suffix[2]", 0), ("lower", 1)),
    (("suffix[2]", 0), ("suffix[2]", 1)),
)
_OF_USUAL_TAGS: tuple[Feature, ...] = (
    *((("usual", place),) for place in (0, 1, 2)),
    *((("usual", place), ("usual", place + 1)) for place in (0, 1)),
    *(((name, 0), ("usual", 1)) for name in ("lower", "suffix[2]")),
)
"""These let it look ahead: a word's UPOS in the training data say what the next tag may be."""
_FEATURES = {
    False: Features.of(*_OF_FORMS, attributes=_ATTRIBUTES),
    True: Features.of(*_OF_FORMS, *_OF_USUAL_TAGS, attributes=_ATTRIBUTES),
}


class Tagger(NamedTuple):
    """What it has learnt."""

    vocabularies: dict[str, Vocabulary]
    usual: dict[str, str]
    """All the UPOS of each common word, in small letters. A model of format 2 has none."""
    analyses: Analyses
    classifier: Classifier

    @classmethod
    def trained(cls, words: pl.DataFrame, generator: np.random.Generator) -> Self:
        forms = Attributes(coded(words["form"]).values)
        vocabularies = {name: Vocabulary.of(forms[name]) for name in _ATTRIBUTES}
        lower, tags = (
            pl.col("form").str.normalize().str.to_lowercase(),
            pl.col("upos").unique().sort(),
        )
        seen = words.group_by(lower, maintain_order=True).agg(tags.str.join(" "), pl.len())
        usual = dict(seen.filter(pl.col("len") >= _FEWEST_USES)["form", "upos"].rows())
        analyses = Analyses.of(words)
        examples = (
            _keys(words, vocabularies, usual),
            sentence_offsets(words),
            analyses.numbers_of(words),
        )
        classifier = Classifier.trained(*examples, Classes.of(analyses.parts), EPOCHS, generator)
        return cls(vocabularies, usual, analyses, classifier)

    @classmethod
    def of(cls, stored: Stored) -> Self:
        vocabularies = {name: Vocabulary.of(stored[name]) for name in _ATTRIBUTES}
        analyses = Analyses.from_json(stored)
        weights = SparseWeights.checked(stored, analyses.part_count)
        usual = {form: str(tags) for form, tags in stored.get("usual", {}).items()}
        return cls(
            vocabularies, usual, analyses, Classifier.of(weights, Classes.of(analyses.parts))
        )

    def stored(self) -> Stored:
        texts = {name: list(values) for name, values in self.vocabularies.items()}
        return (
            texts
            | {"usual": self.usual}
            | self.analyses.to_json()
            | self.classifier.weights._asdict()
        )

    def tagged(self, words: pl.DataFrame) -> pl.DataFrame:
        """The words with its own `upos` and `feats`. It reads their forms, and any given tags."""
        keys, allowed = _keys(words, self.vocabularies, self.usual), self.analyses.allowed(words)
        chosen = self.classifier.choose(keys, sentence_offsets(words), allowed)
        return with_series(words, self.analyses.columns(chosen))


def jackknifed(words: pl.DataFrame, generator: np.random.Generator) -> pl.DataFrame:
    """The words with tags as wrong as those of new text: each fold is tagged from the others.

    A fold is a stretch of the text, so that a document's words are as unknown as a new one's are.
    """
    sentence = words.select(SENTENCE).to_series()
    fold = sentence * FOLDS // (sentence[-1] + 1)
    parts = []
    for number in fold.unique(maintain_order=True):
        progress.report(0, f"tagging part {number + 1} of {FOLDS} of the training data")
        # A single sentence has nothing else to learn from.
        others = words.filter(fold != number) if sentence[-1] else words
        parts.append(Tagger.trained(others, generator).tagged(words.filter(fold == number)))
    return pl.concat(parts)


def _keys(
    words: pl.DataFrame, vocabularies: dict[str, Vocabulary], usual: dict[str, str]
) -> FeatureKeys:
    cells = Attributes((forms := coded(words["form"])).values)
    values = [own.places(cells[name]).astype(np.uint64) + 1 for name, own in vocabularies.items()]
    if usual:
        # A rare word's ending stands in for its tags.
        values.append(hashed(map(usual.get, cells["lower"], cells["suffix[2]"])))
    return _FEATURES[bool(usual)].keys(
        np.array(values).take(forms.codes, 1), sentence_offsets(words)
    )
