"""What the transition-based parsers share: a system with its options, and the root."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from pydantic import InstanceOf, field_validator, model_validator

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.jit import Integers, Offsets
from arcbias.encodings.registry import find_spelling
from arcbias.learning.stored import Stored
from arcbias.learning.weights import Floats
from arcbias.parsers.dev import DevSet
from arcbias.parsers.lifting import CoveredRoots, Lifting, Scheme
from arcbias.parsers.margins import Trace, as_confidence
from arcbias.parsers.parser import Parser, Predictor
from arcbias.parsers.roots import Roots, with_dummy_root, without_dummy_root
from arcbias.parsers.source import Keys
from arcbias.systems.configuration import ROOT
from arcbias.systems.derivation import cannot_build
from arcbias.systems.registry import SHIPPED
from arcbias.systems.system import System, Variant
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import texts
from arcbias.treebank.parsable import LONGEST_SENTENCE
from arcbias.treebank.trees import cycle_starts

_LONGEST_SCANNED = 500


class TransitionParser(Parser):
    """A parser that builds a tree move by move. Its kinds differ in how they learn to choose."""

    can_trace: ClassVar[bool] = False
    """Whether its predictor takes a Trace as a second argument."""

    system: InstanceOf[System]
    """The name of a transition system, or the path of a Python file that defines one."""
    options: frozenset[str] = frozenset()
    """Those of the system's that are on. Users give each as a key of its own."""
    pseudo_projective: Scheme = "none"
    """Any value but `"none"` lifts crossing arcs for training (Nivre & Nilsson 2005).

    It says what the labels record, so that the arcs can be put back: nothing (`"baseline"`), the
    true head's label (`"head"`), the path to it (`"path"`), or both (`"head+path"`).
    """
    covered_roots: CoveredRoots = "none"
    """For training, attach a root that lies under an arc to its `"left"`, `"right"` or `"head"`."""
    root_label: str | None = None
    """For the words that are left with no head. By default, the commonest label of a root."""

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
    def spelling(self) -> System:
        return self.system

    @property
    def variant(self) -> Variant:
        return Variant(self.system, self.root, self.options)

    @property
    def lifting(self) -> Lifting:
        return Lifting(self.pseudo_projective, self.covered_roots)

    def unbuilt_trees(self, words: pl.DataFrame) -> int:
        words = words["id", "head", "deprel"]
        words = with_dummy_root(words, "_") if self.variant.has_dummy else words
        heads, offsets = words["head"].to_numpy().copy(), sentence_offsets(words)
        return int(cannot_build(self.variant, heads, np.zeros_like(heads), offsets).sum())

    def learn(
        self, words: pl.DataFrame, dev: pl.DataFrame | None, generator: np.random.Generator
    ) -> Stored:
        roots = Roots.of(words)
        if self.variant.has_dummy:
            words = with_dummy_root(words, roots.labels[0])
        dev_set = None if dev is None else DevSet(dev, roots)
        return self.learn_moves(words, self.root_label or roots.labels[0], dev_set, generator)

    def open(self, stored: Stored) -> Predictor:
        return self.on_real_words(self.open_moves(stored))

    def on_real_words(self, predict: Predictor) -> Predictor:
        """From a predictor of `open_moves`, one that takes sentences without a dummy root."""

        def past_the_dummy(words: pl.DataFrame, *trace: Trace) -> pl.DataFrame:
            parse = predict(with_dummy_root(words), *trace)
            return without_dummy_root(parse, sentence_offsets(words))

        return past_the_dummy if self.variant.has_dummy else predict

    def as_prediction(
        self,
        heads: Integers,
        labels: Integers,
        margins: Floats,
        offsets: Offsets,
        names: Sequence[str],
    ) -> pl.DataFrame:
        """From the arcs that the moves built. `names` has the root label, and then each label."""
        heads = np.maximum(heads, ROOT)
        if cycle_starts(heads, offsets).any():
            raise ArcbiasError(f"the system {self.system.name} has built a cycle")
        self.lifting.lower(heads, labels, offsets)
        arcs = pl.Series("head", heads), texts("deprel", names, labels + 1)
        return pl.DataFrame([*arcs, *as_confidence(margins)])

    @property
    def longest_when_slow(self) -> int:
        """A lower limit, for a slow learner over a system that compares all pairs of words."""
        return _LONGEST_SCANNED + self.variant.has_dummy if self.system.scans else LONGEST_SENTENCE

    def check_can_explore(self) -> None:
        if self.system.cost is None:
            having = ", ".join(name for name, system in SHIPPED.items() if system.cost)
            raise ArcbiasError(
                f'oracle = "dynamic" needs a system with a cost, and {self.system.name} has none.'
                f" These have one: {having}"
            )

    @abstractmethod
    def learn_moves(
        self,
        words: pl.DataFrame,
        root_label: str,
        dev: DevSet | None,
        generator: np.random.Generator,
    ) -> Stored:
        """As `learn`, from sentences that have their dummy root if they need one."""

    @abstractmethod
    def open_moves(self, stored: Stored) -> Predictor:
        """As `open`, for such sentences."""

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
        return self


def with_variant(keys: Keys, known: Sequence[str]) -> Keys:
    """With the `system` found, and its switches gathered as `options`. Unknown keys are refused."""
    system, keys, options = find_spelling(keys["system"]), dict(keys), set()
    for name in set(system.option_names) & set(known):
        raise ArcbiasError(f"{system.name} has an option {name}, which is a key already")
    for name in [name for name in keys if name not in known]:
        owners = [each.name for each in SHIPPED.values() if name in each.option_names]
        if name not in system.option_names and not owners:
            raise unknown("key", name, [*known, *system.option_names])
        if is_true(name, keys.pop(name)):
            if name not in system.option_names:
                raise ArcbiasError(f"{system.name} has no option {name}; only {', '.join(owners)}")
            options.add(name)
    return keys | {"system": system, "options": options}


def is_true(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise ArcbiasError(f"{key}: should be true or false, not {value!r}")
    return value
