"""What the transition-based parsers share: a system with its options, features, and the root."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, InstanceOf, field_validator, model_validator

from arcbias._core.errors import ArcbiasError, unknown
from arcbias.evaluation.scores import attachment_scores
from arcbias.parsers.lifting import CoveredRoots, Lifting, Scheme
from arcbias.parsers.parser import NOT_PREDICTED, Keys, Parser, Predictor
from arcbias.parsers.roots import Roots, with_dummy_root, with_single_roots, without_dummy_root
from arcbias.systems.features import ATTRIBUTES, COLUMNS, Feature, parse_feature, tidy
from arcbias.systems.registry import SHIPPED, ensure_checked, find_system
from arcbias.systems.rich import rich_features
from arcbias.systems.system import System, Variant

DEFAULT_FEATURES = "default"
"""Among an algorithm's features, this stands for all of its system's."""
RICH_FEATURES = "rich"
"""This stands for those and many more."""
ALLOW_ROOT = "allow_root"
"""MaltParser's name for a root on the left, which users may give in place of `root`."""


class TransitionParser(Parser):
    """A parser that builds a tree move by move. Its kinds differ in how they learn to choose."""

    system: InstanceOf[System]
    options: frozenset[str] = frozenset()
    """Those of the system's that are on. Users give each as a key of its own."""
    pseudo_projective: Scheme = "none"
    covered_roots: CoveredRoots = "none"
    root_label: str | None = None
    """For the words that are left with no head. By default, the commonest label of a root."""
    features: list[str] = Field(default=[DEFAULT_FEATURES], min_length=1, max_length=1000)

    @classmethod
    def from_keys(cls, keys: Keys) -> Self:
        if "system" not in keys:
            raise ArcbiasError("system: must be given")
        known = [name for name in cls.key_names() if name != "options"]
        return cls.checked(with_variant(keys, known))

    def to_keys(self) -> Keys:
        values = {key: value for key, value in super().to_keys().items() if key != "options"}
        options = {name: name in self.options for name in self.system.option_names}
        return {"system": self.system, "root": self.root, **options, **values}

    @property
    def default_name(self) -> str:
        return self.system.name

    @property
    def variant(self) -> Variant:
        return Variant(self.system, self.root, self.options)

    @property
    def fingerprint(self) -> Keys:
        return super().fingerprint | {
            "system": self.system.fingerprint,
            "features": self.feature_texts(),
        }

    @property
    def lifting(self) -> Lifting:
        return Lifting(self.pseudo_projective, self.covered_roots)

    @property
    def columns(self) -> tuple[str, ...]:
        read = {atom.column for feature in self.feature_model() for atom in feature}
        return tuple(name for name in ATTRIBUTES if name in read)

    def feature_texts(self) -> list[str]:
        """Its features, with the defaults written out."""
        defaults = self.system.features.replace("upos", self.tags).split()
        texts = list(map(tidy, self.features))
        named = {DEFAULT_FEATURES: defaults}
        if RICH_FEATURES in texts:
            rich = dict.fromkeys([*defaults, *rich_features(self.system, self.tags)])
            named[RICH_FEATURES] = [text for text in rich if self._can_know(text)]
        return [each for text in texts for each in named.get(text, [text])]

    def parsed_feature(self, text: str) -> Feature:
        return parse_feature(text, tuple(self.system.origins))

    def _can_know(self, text: str) -> bool:
        """Under predicted tags there are no lemmas and no XPOS."""
        columns = {atom.column for atom in self.parsed_feature(text)}
        return self.tagging == "gold" or columns.isdisjoint(NOT_PREDICTED)

    def feature_model(self) -> list[Feature]:
        """Its features, each once."""
        return list(dict.fromkeys(map(self.parsed_feature, self.feature_texts())))

    def check(self) -> None:
        ensure_checked(self.system)

    def learn(
        self,
        words: pl.DataFrame,
        dev: pl.DataFrame | None,
        roots: Roots,
        generator: np.random.Generator,
    ) -> bytes:
        words = words.select("id", *self.columns, "head", "deprel")
        if self.variant.has_dummy:
            words = with_dummy_root(words, roots.labels[0])

        def judge(predict: Predictor) -> float:
            assert dev is not None
            inputs = dev.select("id", *(name for name in COLUMNS if name in dev))
            parsed = inputs.hstack(self._on_real_words(predict)(inputs))
            parsed = with_single_roots(parsed, roots) if roots.are_single else parsed
            return float(attachment_scores(parsed.hstack(dev["head", "deprel"]))["las"].item())

        root_label = self.root_label or roots.labels[0]
        return self.learn_moves(words, root_label, None if dev is None else judge, generator)

    def predictor(self, payload: bytes) -> Predictor:
        return self._on_real_words(self.move_predictor(payload))

    def _on_real_words(self, predict: Predictor) -> Predictor:
        def past_the_dummy(words: pl.DataFrame) -> pl.DataFrame:
            words = with_dummy_root(words)
            return without_dummy_root(predict(words), words["id"])

        return past_the_dummy if self.variant.has_dummy else predict

    @abstractmethod
    def learn_moves(
        self,
        words: pl.DataFrame,
        root_label: str,
        judge: Callable[[Predictor], float] | None,
        generator: np.random.Generator,
    ) -> bytes:
        """As `learn`, from sentences that have their dummy root if they need one.

        If there is a dev set, `judge` gives the LAS of a `move_predictor` on it.
        """

    @abstractmethod
    def move_predictor(self, payload: bytes) -> Predictor:
        """As `predictor`, for such sentences."""

    @field_validator("root_label")
    @classmethod
    def _fits_a_cell(cls, label: str | None) -> str | None:
        if label is not None and (not label or label != label.strip() or not label.isprintable()):
            raise ArcbiasError(f'should be a label such as "root", not {label!r}')
        return label

    @model_validator(mode="after")
    def _hold_together(self) -> Self:
        if self.variant.has_dummy and self.covered_roots != "none":
            raise ArcbiasError('covered_roots has no effect with root = "right"; leave it out')
        for text in (text for text in self.feature_texts() if not self._can_know(text)):
            raise ArcbiasError(
                f'the feature {text} cannot be had with tagging = "predicted": the tagger gives'
                " UPOS and FEATS, and no lemmas or XPOS"
            )
        return self


class SvmSettings(TransitionParser):
    """The settings of a parser whose learner is a linear support vector machine."""

    learner: Literal["svm"] = "svm"
    c: Annotated[float, Field(gt=0, le=100, strict=True)] = 0.1
    """The cost of an error."""


def with_variant(keys: Keys, known: Sequence[str]) -> Keys:
    """With the `system` found, and its switches gathered as `options`. Unknown keys are refused."""
    system, keys, options = find_system(keys["system"]), dict(keys), set()
    known = [*known, ALLOW_ROOT]
    for name in set(system.option_names) & set(known):
        raise ArcbiasError(f"{system.name} has an option {name}, which is a key already")
    for name in [name for name in keys if name not in known]:
        owners = [each.name for each in SHIPPED.values() if name in each.option_names]
        if name not in system.option_names and not owners:
            raise unknown("key", name, [*known, *system.option_names])
        if _is_true(name, keys.pop(name)):
            if name not in system.option_names:
                raise ArcbiasError(f"{system.name} has no option {name}; only {', '.join(owners)}")
            options.add(name)
    if ALLOW_ROOT in keys:
        is_left = _is_true(ALLOW_ROOT, keys.pop(ALLOW_ROOT))
        if (keys.setdefault("root", "left" if is_left else "none") == "left") != is_left:
            raise ArcbiasError(
                f'root = "{keys["root"]}" and allow_root = {str(is_left).lower()} contradict'
                " each other; give just one of them"
            )
    return keys | {"system": system, "options": options}


def _is_true(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise ArcbiasError(f"{key}: should be true or false, not {value!r}")
    return value
