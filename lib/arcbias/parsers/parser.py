"""What every parser is: settings that can learn from trees, and parse with what they learnt."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import polars as pl
from pydantic import ConfigDict, model_validator

from arcbias._core.code_digests import class_digest, source_version
from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias.encodings import contract as encodings
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.registry import ensure_checked, is_shipped
from arcbias.learning.stored import Stored
from arcbias.parsers.encoder import Encoder
from arcbias.parsers.limits import (
    TAGS,
    check_forms,
    check_has_tags,
)
from arcbias.parsers.source import OF_THE_ALGORITHM, Keys, ParseSource
from arcbias.systems import contract as systems
from arcbias.systems.features import ATTRIBUTES, COLUMNS
from arcbias.systems.system import System
from arcbias.treebank.parsable import LONGEST_SENTENCE, check_lengths

Predictor = Callable[[pl.DataFrame], pl.DataFrame]
"""Takes words with no trees, and gives each one's `head` and `deprel`.

One that tags as it parses also gives `upos` and `feats`.
"""

BUILTIN, MST, LABELLER = "builtin", "mst", "labeller"
AFTER_PARSING = ("xpos", "lemma")
"""The columns that a model which tags fills last, so that its parser cannot read them."""
_SECONDS_PER_WORD, _BYTES_PER_WORD = 5e-5, 2000
"""A guess, for a parser that does not say what it takes."""


class Size(NamedTuple):
    """What the cost of working on some sentences follows from."""

    words: int
    distance: int
    """Of all arcs together, those from the root included."""
    distinct: Mapping[str, int]
    """The number of values that each of the features' attributes has."""

    @classmethod
    def of(cls, words: pl.DataFrame) -> Self:
        distances = (words["head"] - words["id"]).abs().cast(pl.Int64)
        distinct = {name: words[name].n_unique() for name in ATTRIBUTES if name in words}
        return cls(len(words), int(distances.sum()), distinct)

    def moves(self, system: System) -> int:
        """About how many a system's oracle makes."""
        return self.words + (self.distance if system.scans else self.words)


class Export(NamedTuple):
    """An algorithm as the files of another program, and how to run that on them."""

    program: str
    files: Mapping[str, str]
    usage: str
    """A command with a `{}` for each file's path or, if there are none, the reason."""


class Parser(ParseSource, ABC):
    """A way to learn heads and relations. Subclass it, and write `learn` and `open`.

    Its fields are its keys, which users set as they do those of any algorithm. It has `tags` and
    `tagging` already.
    """

    # A subclass can then set `columns` or `version` to a plain value.
    model_config = ConfigDict(ignored_types=(str, tuple, int, float))

    kind: ClassVar[str]
    """What results and models call it. By default, that is its class's name in small letters."""
    uses_dev: ClassVar[bool] = False
    """Set it to True if `learn` should get the treebank's dev split."""
    is_seeded: ClassVar[bool] = True
    """Whether its training draws random numbers."""
    gives_confidence: ClassVar[bool] = False
    """Set it to True if its parse has a column `confidence`, in which a surer arc has more.

    Any scale will do, since training turns the numbers into chances.
    """
    program: ClassVar[str | None] = None
    """The name of the other program that does its work, if one does."""
    can_tag: ClassVar[bool] = False
    """Whether it predicts tags together with trees, and so never needs the tagger."""

    tags: Literal["upos", "xpos"] = "upos"
    """The column of tags that it reads: `"upos"` or `"xpos"`."""
    tagging: Literal["gold", "predicted"] = "gold"
    """With `"gold"` it reads its input's tags. With `"predicted"`, its model tags and tokenises."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "kind" not in vars(cls):
            cls.kind = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()
        for key in cls.model_fields.keys() & {*OF_THE_ALGORITHM}:
            raise ArcbiasError(f"{key} is a key of every algorithm; give the field another name")

    @abstractmethod
    def learn(
        self, train: pl.DataFrame, dev: pl.DataFrame | None, generator: np.random.Generator, /
    ) -> Stored:
        """Learn from the trees of `train`, and give a dictionary of all that parsing will need.

        `train` has the columns `sentence`, `id`, `head`, `deprel`, `form` and the parser's own
        `columns`. So has `dev`, if there is one. Take any random numbers from `generator`. The
        values can be NumPy arrays, DataFrames, bytes, or anything that JSON holds.
        """

    @abstractmethod
    def open(self, stored: Stored, /) -> Predictor:
        """From what `learn` gave, make the function that parses.

        That takes whole sentences, with the columns of `train` but for the trees. It gives a
        DataFrame with the `head` and the `deprel` of each word, in the same order.

        If a user keeps some arcs, the words have them as `given_head` and `given_deprel`, which are
        null elsewhere. The function may build on those. Any that it loses, arcbias puts back.
        """

    @property
    def columns(self) -> tuple[str, ...]:
        """Which of `form`, `lemma`, `upos`, `xpos` and `feats` it reads. By default it gets all."""
        return tuple(
            each for each in COLUMNS if self.tagging == "gold" or each not in AFTER_PARSING
        )

    @property
    def version(self) -> str:
        """A model opens only with the version that trained it. By default, any edit makes another.

        Set it to some text of your own, and change that when `open` can no longer read old models.
        """
        return "1" if self.is_shipped() else source_version(type(self))

    def training_cost(self, training: Size) -> Cost:
        """What `learn` takes for `training.words` words. It serves to plan a study's tasks."""
        return Cost(0.1 + training.words * _SECONDS_PER_WORD, training.words * _BYTES_PER_WORD)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        """The same of parsing."""
        return Cost(self.training_cost(test).seconds / 5, self.training_cost(training).memory)

    @classmethod
    def is_shipped(cls) -> bool:
        return cls.__module__.startswith("arcbias.")

    @property
    def fingerprint(self) -> Keys:
        return super().fingerprint | (
            {} if self.is_shipped() else {"code": class_digest(type(self))}
        )

    @property
    def behaviour_digest(self) -> str | None:
        """What a model records of a user's system or encoding, in order to know it again."""
        if not (own := self.spelling) or is_shipped(own):
            return None
        ensure_checked(own)
        if isinstance(own, Encoding):
            return encodings.behaviour_digest(own)
        return systems.behaviour_digest(self.variant)

    @property
    def needed_tags(self) -> tuple[str, ...]:
        """The columns of tags that a text must have, and in the tag set of the training data."""
        read = tuple(name for name in TAGS if name in self.columns)
        return (self.tags,) if self.tags in read else read

    @property
    def longest_sentence(self) -> int:
        """The most words that it takes in one."""
        return LONGEST_SENTENCE

    def check_input(self, words: pl.DataFrame) -> None:
        """Refuse words that it cannot learn from or parse."""
        check_lengths(words, self.longest_sentence)
        check_has_tags(words, self.needed_tags if self.tagging == "gold" else ())
        if self.tagging == "predicted":
            check_forms(words)

    def check_can_learn(self) -> None:
        """Refuse settings that are known to give a poor model. A stored one still parses."""

    @property
    def beam_does_harm(self) -> bool:
        return False

    def unbuilt_trees(self, words: pl.DataFrame) -> int:
        """How many of the trees it cannot build, and so cannot learn as they are."""
        return 0

    @property
    def frozen_encoder(self) -> Encoder | None:
        """The pretrained model whose vectors it reads, if it has one."""
        return None

    @property
    def libraries(self) -> tuple[str, ...]:
        """The optional ones whose versions its results depend on."""
        return ()

    @property
    def uses_a_card(self) -> bool:
        """Whether it may compute on one of NVIDIA's GPUs, as any user's parser may."""
        return not self.is_shipped()

    def for_this_machine(self) -> Self:
        """The settings with which a model that was trained on another machine parses here."""
        return self

    @classmethod
    def export(cls, keys: Keys) -> Export | None:
        """For a parser that is a program of its own, the files that give it these settings."""
        return None

    @model_validator(mode="after")
    def _tags_can_be_had(self) -> Self:
        if self.tagging == "predicted" and self.tags != "upos":
            raise ArcbiasError('with tagging = "predicted", the parser reads UPOS, and not "xpos"')
        return self
