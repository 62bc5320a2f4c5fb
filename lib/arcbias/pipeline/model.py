"""A model: trained parts in order, which together take words to trees."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError, listed
from arcbias._core.outputs import Destination
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.guided import GIVEN_HEAD, GIVEN_LABEL
from arcbias.parsers.limits import check_sentences_tagged, check_tags
from arcbias.parsers.margins import CONFIDENCE
from arcbias.parsers.parser import Parser
from arcbias.parsers.roots import Roots, with_single_roots
from arcbias.pipeline.card import Card, Material
from arcbias.pipeline.confidence import (
    FEWEST_WORDS,
    Calibration,
    with_confidence,
)
from arcbias.pipeline.files import ModelFile, is_model
from arcbias.pipeline.given import (
    ANNOTATION,
    ARCS,
    GivenCells,
    Treatment,
    cleared,
    given_heads,
    treatment_of,
    with_given,
)
from arcbias.pipeline.mending import holding_given_arcs
from arcbias.pipeline.part import Part
from arcbias.pipeline.parts import ParserPart, TokeniserPart
from arcbias.pipeline.piping import Items, piped
from arcbias.pipeline.punctuation import around_punctuation
from arcbias.pipeline.reading import Splitting, words_in_folder, words_in_lists, words_in_table
from arcbias.pipeline.tokeniser.tokeniser import PUNCTUATION, Tokeniser
from arcbias.pipeline.tracing import trace_of, traceable
from arcbias.systems.features import COLUMNS
from arcbias.treebank.arcs import HEAD_CELLS, with_tree_columns
from arcbias.treebank.checked import TreebankLike
from arcbias.treebank.columns import with_series
from arcbias.treebank.documents import Texts
from arcbias.treebank.reader import Loaded


@dataclass(frozen=True, repr=False, kw_only=True)
class Model:
    """A parser that has been trained. `arcbias.train` and `arcbias.load` give one."""

    name: str
    """The name of its algorithm."""
    parts: Sequence[Part]
    """Its steps in order. Each has a `name`, and says which columns it `reads` and `writes`."""
    parser_version: str
    seed: int | None
    roots: Roots
    tags: Mapping[str, Collection[str]]
    """The tags that it has seen, in each column that it needs."""
    dev_scores: Mapping[str, float] = field(default_factory=dict)
    """The `uas` and the `las` on its dev set, if any, and the accuracy of its other columns."""
    unbuilt_trees: int | None = None
    """How many training trees its system cannot build as they are. None if that was not counted."""
    sources: Sequence[Path] = field(default=(), compare=False)
    material: Sequence[Material] = field(default=(), compare=False)
    calibration: Calibration | None = None

    def __repr__(self) -> str:
        return f"Model({self.description})"

    def parse(
        self,
        words: TreebankLike,
        *,
        keep: bool = False,
        replace: bool = False,
        confidence: bool = False,
        single_root: bool | None = None,
    ) -> pl.DataFrame:
        """Parse a file or an arc table. The result is an arc table with the model's own trees.

        A model with `tagging="predicted"` also gives UPOS, FEATS, and the LEMMA and XPOS if its
        treebank had them. A file of plain text is split first, as by `parse_text`.

        A column that the input has filled is replaced. With `keep`, given cells stay, and the rest
        is filled to fit them. UPOS, HEAD or DEPREL for some words only need `keep` or `replace`.

        `confidence` adds each arc's chance of being right, as a column and in MISC. By default each
        sentence gets one root if the training trees had one; `single_root` overrides that.
        """
        treatment = treatment_of(keep, replace)
        return self.parsing(single_root, treatment, confidence)(self.words_in(words))

    def words_in(self, source: TreebankLike) -> pl.DataFrame:
        if not isinstance(source, str | PathLike):
            return words_in_table(source)
        path = Path(source).expanduser()
        # Path.exists raises on a text that is too long for a file's name.
        if " " in path.name and not os.path.exists(path):  # noqa: PTH110
            raise ArcbiasError(f"{str(path)[:200]}: no such file. For a string, use parse_text")
        return words_in_folder(path) if path.is_dir() else Splitting(self.tokeniser).read(path).arcs

    def parse_text(
        self,
        text: Texts,
        *,
        by_line: bool = False,
        tokenised: bool = False,
        abbreviations: Sequence[str] = (),
        confidence: bool = False,
        single_root: bool | None = None,
    ) -> pl.DataFrame:
        """Split a text into sentences and words, tag it and parse it. The result is an arc table.

        The model must have `tagging="predicted"`. Each token's `misc` has its place in the text,
        and any spaces around it but a single one. For a list of texts, or a dictionary of them by
        name, the column `document` has each one's place or name.

        A blank line always ends a sentence. With `by_line`, each line is exactly one sentence. With
        `tokenised`, so it is, and its words are those between the spaces. Each of the
        `abbreviations`, such as `"Mr."`, is one token and ends no sentence.
        """
        tables = Splitting(self.tokeniser, by_line, tokenised, abbreviations).of_texts(text)
        return pl.concat([self.filled(words, single_root, confidence) for words in tables])

    def pipe(
        self,
        items: Items,
        *,
        by_line: bool = False,
        tokenised: bool = False,
        abbreviations: Sequence[str] = (),
        keep: bool = False,
        replace: bool = False,
        confidence: bool = False,
        single_root: bool | None = None,
    ) -> Iterator[pl.DataFrame]:
        """Parse a stream of any length, and give an arc table for each item, in order.

        An item is a text, a pair of a name and a text, or an arc table, such as `read_batches`
        gives. Texts are parsed as by `parse_text`, and their sentences are numbered through all of
        them. A text with no words gives a table with no rows. Tables are parsed as by `parse`.

        Items are taken only as they are needed, about 70,000 words ahead.
        """
        return piped(
            items,
            Splitting(self.tokeniser, by_line, tokenised, abbreviations),
            partial(self.filled, single_root=single_root, confidence=confidence),
            self.parsing(single_root, treatment_of(keep, replace), confidence),
        )

    def parse_tokens(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        confidence: bool = False,
        single_root: bool | None = None,
    ) -> pl.DataFrame:
        """Tag and parse sentences that are lists of tokens. Each token is one row of the result."""
        return self.filled(words_in_lists(sentences), single_root, confidence)

    def tokenise(
        self, text: Texts, *, by_line: bool = False, abbreviations: Sequence[str] = ()
    ) -> pl.DataFrame:
        """The words that `parse_text` finds, as an arc table with no tags or trees."""
        return pl.concat(Splitting(self.tokeniser, by_line, False, abbreviations).of_texts(text))

    def trace(self, words: TreebankLike, *, corrected: bool = False) -> pl.DataFrame:
        """The moves by which its parser parses a file or an arc table, a row for each.

        A row has its `sentence` and `step`, the sizes of the `stack` and the `buffer` before it,
        the `move`, and the `head`, `dependent` and `deprel` of any arc that it builds. Its `margin`
        is its score less that of the next best choice. Its `cost` is the number of right heads that
        it puts out of reach, if the system has a cost and the words have their trees.

        With `corrected`, each sentence's first costly move gives way to the best one that costs
        nothing, and the parser goes on by itself from there.
        """
        return self.trace_words(self.words_in(words), corrected)

    def trace_words(self, words: pl.DataFrame, is_corrected: bool = False) -> pl.DataFrame:
        """For words as `words_in` gives them."""
        parser = traceable(self.parser, self.parts, is_corrected)
        shown, heads = self._shown(words), given_heads(words, self.roots)
        if self._skips_punctuation and shown["form"].str.contains(PUNCTUATION).any():
            raise ArcbiasError(
                "this model's treebank has no punctuation, so its parser never sees any. Trace the"
                " words without it"
            )
        return trace_of(parser, self.parts, words, shown, heads, is_corrected)

    def read(
        self,
        path: str | PathLike[str],
        encoding: str = DEFAULT_ENCODING,
        skip_broken: bool = False,
        by_line: bool = False,
    ) -> Loaded:
        """The words of a file of CoNLL-U or of plain text, and the sentences that were skipped."""
        splitting = Splitting(self.tokeniser, by_line)
        words, broken = splitting.read(Path(path).expanduser(), encoding, skip_broken)
        return Loaded(words.drop(HEAD_CELLS, strict=False), broken)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write it to a file. One that holds anything but a model is replaced only with `force`."""
        target = Destination(Path(path).expanduser(), force=force, sources=self.sources)
        with target.holding("a model").writing(has_mark=is_model) as draft:
            draft.write_bytes(self.to_bytes())

    @property
    def card(self) -> Card:
        """What it learnt from and under which licence, its parts, settings and dev scores."""
        return Card.of(self._header())

    @property
    def parser(self) -> Parser:
        return self.parts[-1].parser

    @property
    def parser_part(self) -> ParserPart:
        return next(part for part in self.parts if isinstance(part, ParserPart))

    @property
    def tokeniser(self) -> Tokeniser | None:
        return self.parts[0].opened if isinstance(self.parts[0], TokeniserPart) else None

    @property
    def settings(self) -> dict[str, Any]:
        """The keys of its algorithm, with every default filled in. The system is given by name."""
        keys = {"name": self.name, "parser": self.parser.kind, **self.parser.public_keys()}
        return keys | ({"system": own.name} if (own := self.parser.spelling) else {})

    @cached_property
    def writes(self) -> list[str]:
        return [name for name in ANNOTATION if any(name in part.writes for part in self.parts)]

    @property
    def is_tagging(self) -> bool:
        """Whether it gives its own tags, and so needs nothing but forms."""
        return "upos" in self.writes

    @property
    def description(self) -> str:
        learner = f", learner {self.settings['learner']}" if "learner" in self.settings else ""
        others = [part.description for part in self.parts if not isinstance(part, ParserPart)]
        parts = f", with {listed(others)}" if others else ""
        return f"{self.name}, parser {self.parser.kind}{learner}{parts}"

    def check(self) -> None:
        """Refuse now if a part is damaged, or if this machine cannot run the parser."""
        self.parser.check()
        self.open_parts()

    def open_parts(self) -> None:
        with reporting_damage():
            for part in self.parts:
                _ = part.opened

    def check_words(self, words: pl.DataFrame) -> None:
        self.parser.check_input(words)
        if not self.is_tagging:
            check_sentences_tagged(words, self.parser.needed_tags)
            check_tags(words, self.tags)

    def check_confidence(self) -> None:
        if not self.parser.gives_confidence:
            raise ArcbiasError(f"the parser {self.parser.kind} does not say how sure it is")
        if not self.calibration:
            raise ArcbiasError(
                "the model's confidence has not been calibrated. Train it again with arcbias train,"
                f" on enough trees to hold out {FEWEST_WORDS} words"
            )

    def parsing(
        self, single_root: bool | None, treatment: Treatment = "replace", confidence: bool = False
    ) -> Callable[[pl.DataFrame], pl.DataFrame]:
        """What parses the checked pieces of one input, one after the other."""
        given = self.given_cells(single_root, treatment)
        return lambda words: self.refilled(words, single_root, confidence, given.that_stay(words))

    def given_cells(
        self, single_root: bool | None, treatment: Treatment, says: bool = True
    ) -> GivenCells:
        return GivenCells(
            self._annotation, treatment, self.roots, self._is_single(single_root), says
        )

    @property
    def _annotation(self) -> Sequence[str]:
        """The columns whose cells in the input do not simply stay."""
        return ANNOTATION if self.is_tagging else ARCS

    def refilled(
        self,
        words: pl.DataFrame,
        single_root: bool | None,
        confidence: bool,
        given: Sequence[pl.Series],
    ) -> pl.DataFrame:
        """Of the words' own annotation, just what is `given` stays."""
        bare = cleared(words, (name for name in self._annotation if name not in self.writes), given)
        return self.filled(bare, single_root, confidence, given)

    def filled(
        self,
        words: pl.DataFrame,
        single_root: bool | None,
        confidence: bool,
        given: Sequence[pl.Series] = (),
    ) -> pl.DataFrame:
        """For words that have no annotation but what is `given`."""
        if confidence:
            self.check_confidence()
        if words.is_empty():
            return words.with_columns([pl.Series(CONFIDENCE, [], pl.Float64)] * confidence)
        parsed = self.predict_checked(words, single_root, given, confidence)
        words = with_confidence(words, parsed[CONFIDENCE]) if confidence else words
        return with_tree_columns(with_series(words, map(parsed.get_column, self.writes)))

    def _is_single(self, single_root: bool | None) -> bool:
        return self.roots.are_single if single_root is None else single_root

    def predict_checked(
        self,
        words: pl.DataFrame,
        single_root: bool | None,
        given: Sequence[pl.Series] = (),
        asks_sureness: bool = False,
    ) -> pl.DataFrame:
        """For a table that has been checked: the columns that the parts read and write."""
        asked = [pl.Series(CONFIDENCE).extend_constant(None, len(words))] if asks_sureness else []
        words = self._shown(words, *given, *asked)
        predict = partial(self._predict, is_single=self._is_single(single_root))
        if self._skips_punctuation and GIVEN_HEAD not in words:
            return with_given(around_punctuation(words, predict), self.writes)
        return predict(words)

    def _shown(self, words: pl.DataFrame, *more: pl.Series) -> pl.DataFrame:
        """All that its parts may see of some words."""
        self.check_words(words)
        read = "id", *(["form"] if self.is_tagging else COLUMNS), VECTORS
        return pl.DataFrame([*(words[name] for name in read if name in words), *more])

    @property
    def _skips_punctuation(self) -> bool:
        return self.tokeniser is not None and not self.tokeniser.knows_punctuation

    def _predict(self, words: pl.DataFrame, is_single: bool) -> pl.DataFrame:
        for part in self.parts:
            tags = (name for name in part.writes if name not in ARCS)
            words = with_given(part.apply(words), tags)
        if GIVEN_HEAD in words:
            words = holding_given_arcs(words, self.roots, is_single)
        words = with_given(with_single_roots(words, self.roots) if is_single else words, ["deprel"])
        if CONFIDENCE not in words or not self.calibration:
            return words
        chances = self.calibration.chances(words)
        if GIVEN_HEAD in words:
            is_given = words[GIVEN_HEAD].is_not_null() & words[GIVEN_LABEL].is_not_null()
            chances = chances.set(is_given, 1)
        return words.with_columns(chances)

    def to_bytes(self) -> bytes:
        """The content of its file. The same training gives the same bytes."""
        header = self._header()
        if digest := self.parser.behaviour_digest:
            header["system_digest"] = digest
        return ModelFile(header, {part.name: part.files for part in self.parts}).to_bytes()

    def _header(self) -> dict[str, Any]:
        return {
            "algorithm": self.settings,
            "parser_version": self.parser_version,
            "parts": [
                {"name": part.name, "reads": part.reads, "writes": part.writes}
                for part in self.parts
            ],
            "seed": self.seed,
            "roots": dict(self.roots),
            "tags": {name: list(tags) for name, tags in self.tags.items()},
            "dev_scores": dict(self.dev_scores),
            "unbuilt_trees": self.unbuilt_trees,
            "calibration": self.calibration and dict(self.calibration),
            "material": [each._asdict() for each in self.material],
        }
