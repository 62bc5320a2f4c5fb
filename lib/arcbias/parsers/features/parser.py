"""What the transition-based parsers share that see a configuration through a feature model."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias.parsers.limits import TAGS
from arcbias.parsers.parser import AFTER_PARSING
from arcbias.parsers.source import Keys
from arcbias.parsers.transition import TransitionParser
from arcbias.systems.features import ATTRIBUTES, Feature, parse_feature, tidy
from arcbias.systems.rich import FEATURE_SETS, features_of_set

DEFAULT_FEATURES = "default"
"""Among an algorithm's features, this stands for all of its system's."""
_COLUMNS: dict[tuple[str, ...], tuple[str, ...]] = {}
"""By all that decides the features. Working them out takes longer than parsing a sentence."""


class FeatureParser(TransitionParser):
    """A parser whose users choose what it looks at."""

    features: list[str] = Field(default=[DEFAULT_FEATURES], min_length=1, max_length=1000)
    """What it looks at when it chooses a move. `"default"`, `"lean"` and `"rich"` are sets."""

    @property
    def fingerprint(self) -> Keys:
        return super().fingerprint | {"features": self.feature_texts()}

    @property
    def columns(self) -> tuple[str, ...]:
        own = self.system.digest, self.tags, self.tagging, *self.features
        if own not in _COLUMNS:
            read = {atom.column for feature in self.feature_model() for atom in feature}
            _COLUMNS[own] = tuple(name for name in ATTRIBUTES if name in read)
        return _COLUMNS[own]

    def feature_texts(self) -> list[str]:
        """Its features, with the defaults written out."""
        defaults = self.system.features.replace("upos", self.tags).split()
        texts = list(map(tidy, self.features))
        named = {DEFAULT_FEATURES: defaults}
        for name in FEATURE_SETS.keys() & texts:
            own = features_of_set(name, self.system, self.tags)
            named[name] = list(filter(self._can_know, own))
        return [each for text in texts for each in named.get(text, [text])]

    def parsed_feature(self, text: str) -> Feature:
        return parse_feature(text, tuple(self.system.origins))

    def _can_know(self, text: str) -> bool:
        """Under predicted tags, lemmas and XPOS come after the parse."""
        columns = {atom.column for atom in self.parsed_feature(text)}
        return self.tagging == "gold" or columns.isdisjoint(AFTER_PARSING)

    def feature_model(self) -> list[Feature]:
        """Its features, each once."""
        return list(dict.fromkeys(map(self.parsed_feature, self.feature_texts())))

    @model_validator(mode="after")
    def _features_can_be_had(self) -> Self:
        for text in (text for text in self.feature_texts() if not self._can_know(text)):
            raise ArcbiasError(
                f'the feature {text} cannot be had with tagging = "predicted": the parser gets'
                " UPOS and FEATS, and lemmas and XPOS are found after it"
            )
        return self


class SvmSettings(FeatureParser):
    """The settings of a parser whose learner is a linear support vector machine."""

    learner: Literal["svm"] = "svm"
    c: Annotated[float, Field(gt=0, le=100, strict=True)] = 0.1
    """The cost of an error on the training data."""

    @property
    def needed_tags(self) -> tuple[str, ...]:
        """An SVM does not learn to do without a second column of tags."""
        return tuple(name for name in TAGS if name in self.columns)
