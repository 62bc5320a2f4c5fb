"""What every parser is: settings that can be fitted to a treebank, which gives a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import polars as pl
from pydantic import model_validator

from arcbias._core.costs import MIB, Cost
from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.seeds import generator_for
from arcbias._core.settings import Settings
from arcbias.parsers.dev import DevSet
from arcbias.parsers.encoder import VECTORS, Encoder
from arcbias.parsers.limits import (
    check_forms,
    check_input,
    check_labels,
    check_sentences_tagged,
    check_tags,
    tags_in,
)
from arcbias.parsers.roots import Roots
from arcbias.pipeline.model import Model
from arcbias.systems.features import ATTRIBUTES
from arcbias.systems.system import RootPosition, System, Variant
from arcbias.treebank.checked import TreebankLike, arc_table_of
from arcbias.treebank.parsable import check_lengths, unfit_sentences

Predictor = Callable[[pl.DataFrame], pl.DataFrame]
"""Takes words with no trees, and gives each one's `pred_head` and `pred_deprel`.

One that tags as it parses also gives `upos` and `feats`.
"""

Keys = dict[str, Any]
"""Settings as users type them: flat, whatever types lie behind them."""


_TAGGER_SECONDS_PER_WORD, _TAGGER_BYTES_PER_WORD = 2.5e-6, 2000
_TOKENISER_SECONDS_PER_WORD, _TOKENISER_BYTES_PER_WORD, _MOST_TOKENISED = 2.5e-5, 4000, 280_000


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


class Parser(Settings, ABC):
    """The settings of one kind of parser."""

    kind: ClassVar[str]
    """Its value of the key `parser`."""
    is_seeded: ClassVar[bool] = True
    """Whether its training draws random numbers."""
    uses_dev: ClassVar[bool] = False
    """Whether a dev set helps it to choose a model."""
    can_tag: ClassVar[bool] = False
    """Whether it predicts tags together with trees, and so never needs the tagger."""

    root: RootPosition = "left"
    tags: Literal["upos", "xpos"] = "upos"
    """The column that the default features take tags from."""
    tagging: Literal["gold", "predicted"] = "gold"
    """Whether it is given its tags, or has a tagger and a tokeniser of its own."""

    def fit(self, train: TreebankLike, *, dev: TreebankLike | None = None, seed: int = 0) -> Model:
        """Learn from the trees of `train`. Those of `dev` are scored, and may choose the epoch."""
        words, held_out = fit_for_training(train), None if dev is None else arc_table_of(dev)
        self.check()
        return self.fit_checked(words, held_out, seed)

    def fit_checked(self, words: pl.DataFrame, dev: pl.DataFrame | None, seed: int) -> Model:
        """The same for tables that come straight from the reader, and so hold sound trees."""
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise ArcbiasError(f"seed should be a whole number from 0, not {seed!r}")
        check_labels(words)
        for table in (words,) if dev is None else (words, dev):
            check_lengths(table)
        check_sentences_tagged(words, ["upos"] if self.tagging == "predicted" else self.needed_tags)
        roots, tagger = Roots.of(words), None
        taught, judged = self._for_learning(words), None if dev is None else self._for_learning(dev)
        if self.needs_tagger:
            tagger, taught, judged = _with_predicted_tags(taught, judged, int(seed))
        self.check_input(taught)
        tags = tags_in(taught, self.needed_tags)
        if judged is not None:
            self.check_input(judged)
            check_tags(judged, tags)
            judged = self.with_vectors(judged)
        dev_set = None if judged is None else DevSet(judged, roots)
        model = Model(
            name=self.default_name,
            parser=self,
            parser_version=self.version,
            seed=int(seed) if self.is_seeded or tagger else None,
            roots=roots,
            tags=tags,
            payload=self.learn(self.with_vectors(taught), dev_set, roots, generator_for(int(seed))),
            unbuilt_trees=self.unbuilt_trees(words),
            tagger=tagger,
            tokeniser=_tokeniser_for(words, int(seed)) if self.tagging == "predicted" else None,
        )
        return model if judged is None else model.scored_on(judged)

    def with_vectors(self, words: pl.DataFrame, is_spaced: bool = True) -> pl.DataFrame:
        """With those of its encoder, if it has one and they have not been added yet."""
        if not self.frozen_encoder or VECTORS in words:
            return words
        return words.with_columns(self.frozen_encoder.vectors(words, is_spaced))

    def _for_learning(self, words: pl.DataFrame) -> pl.DataFrame:
        names = dict.fromkeys(("form", *self.training_columns, VECTORS))
        return words.select(name for name in names if name in words)

    def check_input(self, words: pl.DataFrame) -> None:
        """Refuse words that it cannot learn from or parse."""
        if self.tagging == "predicted":
            check_forms(words)
        check_input(words, self.needed_tags)

    @classmethod
    def from_keys(cls, keys: Keys) -> Self:
        """The parser that a user's keys describe."""
        for key in keys.keys() - cls.model_fields.keys():
            raise unknown("key", key, cls.key_names())
        return cls.checked(keys)

    @classmethod
    def key_names(cls) -> list[str]:
        return list(dict.fromkeys(["name", "group", "parser", "parses", *cls.model_fields]))

    def to_keys(self) -> Keys:
        """Every setting, as `from_keys` takes them."""
        return {key: getattr(self, key) for key in type(self).model_fields}

    def public_keys(self) -> Keys:
        """The same, as a model or a run may show them: with no path that could name the user."""
        return self.to_keys()

    @property
    def needs_tagger(self) -> bool:
        return self.tagging == "predicted" and not self.can_tag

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
        """Whether it computes on one of NVIDIA's GPUs."""
        return False

    @property
    def default_name(self) -> str:
        return self.kind

    @property
    def variant(self) -> Variant | None:
        """The moves that it chooses from, if it has any."""
        return None

    @property
    def version(self) -> str:
        """It changes if the parser's own files do."""
        return "1"

    @property
    def fingerprint(self) -> Keys:
        """All that decides what it learns, apart from arcbias's own code."""
        return {"parser": self.kind, **self.to_keys()}

    def check(self) -> None:
        """Raise ArcbiasError if this machine lacks something that it needs."""

    @property
    def beam_does_harm(self) -> bool:
        return False

    def check_can_learn(self) -> None:
        """Refuse settings that are known to give a poor model. A stored one still parses."""

    def unbuilt_trees(self, words: pl.DataFrame) -> int:
        """How many of the trees it cannot build, and so cannot learn as they are."""
        return 0

    def for_this_machine(self) -> Self:
        """The settings with which a model that was trained on another machine parses here."""
        return self

    @classmethod
    def export(cls, keys: Keys) -> Export | None:
        """For a parser that is a program of its own, the files that give it these settings."""
        return None

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """The input columns that it reads."""

    @property
    def needed_tags(self) -> tuple[str, ...]:
        """The columns of tags that a text must have, and in the tag set of the training data."""
        return tuple(name for name in ("upos", "xpos") if name in self.columns)

    @property
    def training_columns(self) -> tuple[str, ...]:
        """All that it, its tagger and its tokeniser read of the training data."""
        of_tagger = (
            ("form", "feats", "misc", "multiword_token") if self.tagging == "predicted" else ()
        )
        return "id", "upos", *self.columns, *of_tagger, "head", "deprel"

    def training_cost(self, training: Size) -> Cost:
        seconds, memory, threads = self._training_cost(training)
        if self.tagging == "predicted":
            words = min(training.words, _MOST_TOKENISED)
            seconds += words * _TOKENISER_SECONDS_PER_WORD
            memory = max(memory, 100 * MIB + words * _TOKENISER_BYTES_PER_WORD)
        if self.needs_tagger:
            # Five folds are each tagged from the other four, and one more tagger learns from all.
            seconds += 5 * 8 * self._tagging_seconds(training, training.words)
            memory = max(memory, 100 * MIB + training.words * _TAGGER_BYTES_PER_WORD)
        return Cost(seconds, memory, threads)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        cost = self._parsing_cost(training, test)
        tagging = self._tagging_seconds(training, test.words) if self.needs_tagger else 0
        return cost._replace(seconds=cost.seconds + tagging)

    def _tagging_seconds(self, training: Size, words: int) -> float:
        """It scores every analysis that training has seen."""
        return words * _TAGGER_SECONDS_PER_WORD * (1 + training.distinct.get("feats", 0) / 500)

    @abstractmethod
    def _training_cost(self, training: Size) -> Cost: ...

    @abstractmethod
    def _parsing_cost(self, training: Size, test: Size) -> Cost: ...

    @abstractmethod
    def learn(
        self,
        words: pl.DataFrame,
        dev: DevSet | None,
        roots: Roots,
        generator: np.random.Generator,
    ) -> bytes:
        """Learn from `id`, `head`, `deprel` and its own columns, and give the model's payload."""

    @abstractmethod
    def predictor(self, payload: bytes) -> Predictor:
        """Open a payload. It may be damaged, so whatever a kernel will index by is checked."""

    @abstractmethod
    def vocabularies(self, payload: bytes) -> Mapping[str, Collection[str]]:
        """The values of `deprel` that a payload knows, and of any other column that it lists."""

    @model_validator(mode="after")
    def _tags_can_be_had(self) -> Self:
        if self.tagging == "predicted" and self.tags != "upos":
            raise ArcbiasError('the tagger gives UPOS and FEATS, so tags cannot be "xpos" with it')
        return self


def fit_for_training(source: TreebankLike) -> pl.DataFrame:
    """Its arc table, if every parser can learn from all its sentences."""
    words = arc_table_of(source)
    for sentence, *_, cause in unfit_sentences(words).iter_rows():
        raise ArcbiasError(f"sentence {sentence}: {cause}")
    return words


def _with_predicted_tags(
    words: pl.DataFrame, dev: pl.DataFrame | None, seed: int
) -> tuple[bytes, pl.DataFrame, pl.DataFrame | None]:
    """A tagger's payload, the words with jackknifed tags, and the dev set as it tags that."""
    from arcbias.pipeline.tagger import Tagger, jackknifed

    check_forms(words)
    if (words["upos"] == "_").all():
        raise ArcbiasError('tagging = "predicted" learns from UPOS, and every word has _ there')
    generator = generator_for(seed, "tagger")
    taught, tagger = jackknifed(words, generator), Tagger.trained(words, generator)
    return tagger.to_bytes(), taught, None if dev is None else tagger.tagged(dev)


def _tokeniser_for(words: pl.DataFrame, seed: int) -> bytes:
    from arcbias.pipeline.tokeniser.tokeniser import Tokeniser

    return Tokeniser.trained(words, generator_for(seed, "tokeniser")).to_bytes()
