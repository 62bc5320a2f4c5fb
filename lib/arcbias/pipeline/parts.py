"""The parts that training can give a model, in their order."""

from collections.abc import Callable
from functools import partial
from typing import Self, cast

import polars as pl

from arcbias._core.costs import MIB, Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.seeds import generator_for
from arcbias.learning.analyses import GIVEN_TAGS, PREDICTED
from arcbias.learning.stored import Stored, as_files
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.guided import GIVEN_HEAD, GIVEN_LABEL
from arcbias.parsers.margins import CONFIDENCE
from arcbias.parsers.parser import Parser, Predictor, Size
from arcbias.pipeline.lemmatiser import Lemmatiser, has_lemma
from arcbias.pipeline.part import Data, TrainedPart
from arcbias.pipeline.tagger import EPOCHS, FOLDS, Tagger, jackknifed
from arcbias.pipeline.tokeniser.characters import SOFT_HYPHEN
from arcbias.pipeline.tokeniser.tokeniser import Tokeniser
from arcbias.pipeline.trees import checked_parse
from arcbias.pipeline.xpos import XposTagger
from arcbias.treebank.arcs import sentence_numbers
from arcbias.treebank.columns import coded, texts, with_series

_TOKENISER_SECONDS_PER_WORD, _TOKENISER_BYTES_PER_WORD, _MOST_TOKENISED = 2.5e-5, 4000, 280_000
_TAGGER_SECONDS_PER_WORD, _TAGGER_BYTES_PER_WORD = 2.5e-6, 2000
_FEWEST_ANNOTATED = 0.1
"""The share of a treebank's words that must have lemmas or XPOS, for a model to learn them."""


class TokeniserPart(TrainedPart):
    name = "tokeniser"
    reads, writes = ("text",), ("form",)
    is_optional = True

    @classmethod
    def is_needed(cls, parser: Parser) -> bool:
        return parser.tagging == "predicted"

    @classmethod
    def fit(cls, parser: Parser, data: Data) -> tuple[Self, Data]:
        tokeniser = Tokeniser.trained(data.train, generator_for(data.seed, "tokeniser"))
        return cls(parser, as_files(tokeniser.stored())), data

    @classmethod
    def training_cost(cls, parser: Parser, training: Size) -> Cost:
        words = min(training.words, _MOST_TOKENISED)
        return Cost(
            words * _TOKENISER_SECONDS_PER_WORD, 100 * MIB + words * _TOKENISER_BYTES_PER_WORD
        )

    def open(self, stored: Stored) -> Tokeniser:
        return Tokeniser.of(stored)

    def apply(self, words: pl.DataFrame) -> pl.DataFrame:
        """The words are split already. Later parts get them with the treebank's quotation marks."""
        forms = coded(words["form"])
        whole = "\t".join(forms.values)
        if (learnt := self.opened.as_learnt(whole).replace(SOFT_HYPHEN, "")) == whole:
            return words
        own = [each or "_" for each in learnt.split("\t")]
        return words.with_columns(texts("form", own, forms.codes))


class TaggerPart(TrainedPart):
    name = "tagger"
    reads, writes = ("form",), PREDICTED

    @classmethod
    def is_needed(cls, parser: Parser) -> bool:
        return parser.tagging == "predicted" and not parser.can_tag

    @classmethod
    def fit(cls, parser: Parser, data: Data) -> tuple[Self, Data]:
        generator = generator_for(data.seed, "tagger")
        train, tagger = jackknifed(data.train, generator), Tagger.trained(data.train, generator)
        dev = None if data.dev is None else tagger.tagged(data.dev)
        return cls(parser, as_files(tagger.stored())), data._replace(train=train, dev=dev)

    @classmethod
    def training_cost(cls, parser: Parser, training: Size) -> Cost:
        """Each fold is tagged from the others, and one more tagger learns from all."""
        seconds = FOLDS * EPOCHS * cls.parsing_cost(parser, training, training).seconds
        return Cost(seconds, 100 * MIB + training.words * _TAGGER_BYTES_PER_WORD)

    @classmethod
    def parsing_cost(cls, parser: Parser, training: Size, test: Size) -> Cost:
        """It scores every analysis that training has seen."""
        analyses = training.distinct.get("feats", 0)
        return Cost(test.words * _TAGGER_SECONDS_PER_WORD * (1 + analyses / 500))

    def open(self, stored: Stored) -> Tagger:
        return Tagger.of(stored)

    def apply(self, words: pl.DataFrame) -> pl.DataFrame:
        return cast(Tagger, self.opened).tagged(words)


class EncoderPart(TrainedPart):
    """The model names its encoder, and does not hold it."""

    name = "encoder"
    reads, writes = ("form",), (VECTORS,)

    @classmethod
    def is_needed(cls, parser: Parser) -> bool:
        return parser.frozen_encoder is not None

    @classmethod
    def fit(cls, parser: Parser, data: Data) -> tuple[Self, Data]:
        part = cls(parser, as_files({"has_spaced_pieces": True, "may_round": True}))
        dev = None if data.dev is None else part.apply(data.dev)
        return part, data._replace(train=part.apply(data.train), dev=dev)

    def open(self, stored: Stored) -> Callable[[pl.DataFrame], pl.Series]:
        """With spaced pieces, a word is cut as it would be after a space, and not as if alone."""
        assert self.parser.frozen_encoder
        ways = {
            "is_spaced": stored["has_spaced_pieces"],
            "may_round": stored.get("may_round", False),
        }
        return partial(self.parser.frozen_encoder.vectors, **ways)

    def apply(self, words: pl.DataFrame) -> pl.DataFrame:
        """Words that bring their vectors from the cache keep them."""
        return words if VECTORS in words else words.with_columns(self.opened(words))


class ParserPart(TrainedPart):
    name = "parser"

    @property
    def reads(self) -> tuple[str, ...]:
        return *self.parser.columns, *([VECTORS] if self.parser.frozen_encoder else [])

    @property
    def writes(self) -> tuple[str, ...]:
        is_tagging = self.parser.can_tag and self.parser.tagging == "predicted"
        return *(PREDICTED if is_tagging else ()), "head", "deprel"

    @classmethod
    def is_needed(cls, parser: Parser) -> bool:
        return True

    @classmethod
    def fit(cls, parser: Parser, data: Data) -> tuple[Self, Data]:
        part = cls(parser)
        train = part.shown(data.train, *part.writes)
        dev = part.shown(data.dev, *part.writes) if data.dev is not None else None
        stored = parser.learn(train, dev if parser.uses_dev else None, generator_for(data.seed))
        return cls(parser, as_files(stored)), data

    @classmethod
    def training_cost(cls, parser: Parser, training: Size) -> Cost:
        return parser.training_cost(training)

    @classmethod
    def parsing_cost(cls, parser: Parser, training: Size, test: Size) -> Cost:
        return parser.parsing_cost(training, test)

    def open(self, stored: Stored) -> Predictor:
        if not callable(predictor := self.parser.open(stored)):
            raise ArcbiasError(
                f"open should give the function that parses, and not a {type(predictor).__name__}"
            )
        return predictor

    def apply(self, words: pl.DataFrame) -> pl.DataFrame:
        asked = (CONFIDENCE,) if CONFIDENCE in words else ()
        shown = self.shown(words, *GIVEN_TAGS, GIVEN_HEAD, GIVEN_LABEL, *asked)
        parse = self.opened(shown)
        if not self.parser.is_shipped():
            parse = checked_parse(parse, shown, (*self.writes, *asked), self.parser.kind)
        return with_series(words, parse.get_columns())

    def shown(self, words: pl.DataFrame, *more: str) -> pl.DataFrame:
        """A parser sees the same columns in training and in parsing, in a study and outside one."""
        names = dict.fromkeys(("id", "form", "upos", *self.reads, *more))
        columns = (words[name] for name in names if name in words)
        return pl.DataFrame([pl.Series("sentence", sentence_numbers(words).view("u4")), *columns])


class _ColumnPart(TrainedPart):
    """It fills one more column from the tags, in a model whose treebank has that column."""

    is_optional = True

    @classmethod
    def is_needed(cls, parser: Parser) -> bool:
        return parser.tagging == "predicted"

    def apply(self, words: pl.DataFrame) -> pl.DataFrame:
        return with_series(words, [self.opened.column(words)])


class XposPart(_ColumnPart):
    name, description = "xpos", "an XPOS tagger"
    reads, writes = ("form", *PREDICTED, "deprel"), ("xpos",)

    @classmethod
    def can_learn_from(cls, words: pl.DataFrame) -> bool:
        return (words["xpos"] != "_").sum() > _FEWEST_ANNOTATED * len(words)

    @classmethod
    def fit(cls, parser: Parser, data: Data) -> tuple[Self, Data]:
        tagger = XposTagger.trained(data.gold, generator_for(data.seed, "xpos"))
        return cls(parser, as_files(tagger.stored())), data

    def open(self, stored: Stored) -> XposTagger:
        return XposTagger.of(stored)


class LemmatiserPart(_ColumnPart):
    name = "lemmatiser"
    reads, writes = ("form", *PREDICTED), ("lemma",)

    @classmethod
    def can_learn_from(cls, words: pl.DataFrame) -> bool:
        return has_lemma(words).sum() > _FEWEST_ANNOTATED * len(words)

    @classmethod
    def fit(cls, parser: Parser, data: Data) -> tuple[Self, Data]:
        lemmatiser = Lemmatiser.trained(data.gold, data.train, generator_for(data.seed, "lemmas"))
        return cls(parser, as_files(lemmatiser.stored())), data

    def open(self, stored: Stored) -> Lemmatiser:
        return Lemmatiser.of(stored)


PARTS: tuple[type[TrainedPart], ...] = (
    *(TokeniserPart, TaggerPart, EncoderPart, ParserPart),
    *(XposPart, LemmatiserPart),
)
"""A network gives its tags with its trees, so the parts that only read tags come last."""
