"""A model: trained parts in order, which together take words to trees."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import Destination
from arcbias._core.text import DEFAULT_ENCODING, rereadable
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.limits import check_sentences_tagged, check_tags
from arcbias.parsers.parser import NOT_PREDICTED, Parser
from arcbias.parsers.roots import Roots, with_single_roots
from arcbias.pipeline.files import ModelFile, is_model
from arcbias.pipeline.part import Part
from arcbias.pipeline.parts import ParserPart, TokeniserPart
from arcbias.systems.contract import behaviour_digest
from arcbias.systems.features import COLUMNS
from arcbias.systems.registry import is_shipped
from arcbias.treebank.arcs import with_new_trees
from arcbias.treebank.checked import TreebankLike, arc_table_of
from arcbias.treebank.origins import remember
from arcbias.treebank.parsable import read_fit
from arcbias.treebank.plain import plain_text_in
from arcbias.treebank.reader import Loaded


class Material(NamedTuple):
    """The trees that a model learnt from, or was scored on."""

    files: Sequence[str]
    sentences: int
    words: int
    skipped: int

    @classmethod
    def of(cls, loaded: Loaded) -> Self:
        words, broken = loaded
        files = words["file"].drop_nulls().unique(maintain_order=True).to_list()
        return cls(files, int((words["id"] == 1).sum()), len(words), len(broken))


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
    """The `uas` and the `las` on the dev set, if it was trained with one."""
    unbuilt_trees: int | None = None
    """How many training trees its system cannot build as they are. None if that was not counted."""
    sources: Sequence[Path] = field(default=(), compare=False)
    material: Mapping[str, Material] = field(default_factory=dict, compare=False)
    """By split, if it was trained in this process."""

    def __repr__(self) -> str:
        return f"Model({self.description})"

    def parse(self, words: TreebankLike, *, single_root: bool | None = None) -> pl.DataFrame:
        """Parse a file or an arc table. The result is an arc table with the model's own trees.

        Any trees that the input has are not looked at. A model with `tagging="predicted"` reads
        only the forms. It gives its own UPOS and FEATS too, and blanks LEMMA and XPOS, which it
        does not predict. By default each sentence gets one root if the training trees had one;
        `single_root` overrides that. A file of plain text is split into sentences and words first,
        as by `parse_text`.
        """
        return self.parse_checked(self.words_in(words), single_root)

    def words_in(self, source: TreebankLike) -> pl.DataFrame:
        if not isinstance(source, str | PathLike):
            return arc_table_of(source, trees=False)
        path = Path(source).expanduser()
        # Path.exists raises on a text that is too long for a file's name.
        if " " in path.name and not os.path.exists(path):  # noqa: PTH110
            raise ArcbiasError(f"{str(path)[:200]}: no such file. For a string, use parse_text")
        return arc_table_of(path, trees=False) if path.is_dir() else self.read(path).arcs

    def parse_text(
        self, text: str, *, by_line: bool = False, single_root: bool | None = None
    ) -> pl.DataFrame:
        """Split a text into sentences and words, tag it and parse it. The result is an arc table.

        The model must have `tagging="predicted"`. A blank line always ends a sentence. With
        `by_line`, each line is exactly one sentence. Each token's `misc` has its place in the text,
        and any spaces around it but a single one.
        """
        return self.parse_checked(self.tokenise(text, by_line=by_line), single_root)

    def tokenise(self, text: str, *, by_line: bool = False) -> pl.DataFrame:
        """The words that `parse_text` finds, as an arc table with no tags or trees."""
        if not isinstance(tokeniser := self.parts[0], TokeniserPart):
            raise ArcbiasError(
                "this is plain text, and the model can parse only words that are split and tagged,"
                " as in CoNLL-U. For plain text, train one with --set tagging=predicted"
            )
        return tokeniser.split(text, by_line)

    def read(
        self,
        path: str | PathLike[str],
        encoding: str = DEFAULT_ENCODING,
        skip_broken: bool = False,
        by_line: bool = False,
    ) -> Loaded:
        """The words of a file of CoNLL-U or of plain text, and the sentences that were skipped."""
        path = Path(path).expanduser()
        with rereadable(path) as file:
            if (text := plain_text_in(file, encoding)) is None:
                return read_fit([file], encoding, skip_broken, trees=False)
        words = self.tokenise(text, by_line=by_line).with_columns(file=pl.lit(path.name))
        remember(path, words)
        return Loaded(words, pl.DataFrame())

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write it to a file. One that holds anything but a model is replaced only with `force`."""
        target = Destination(Path(path).expanduser(), force=force, sources=self.sources)
        with target.holding("a model").writing(has_mark=is_model) as draft:
            draft.write_bytes(self.to_bytes())

    @property
    def parser(self) -> Parser:
        return self.parts[-1].parser

    @property
    def settings(self) -> dict[str, Any]:
        """The keys of its algorithm, with every default filled in. The system is given by name."""
        keys = {"name": self.name, "parser": self.parser.kind, **self.parser.public_keys()}
        return keys | ({"system": self.parser.default_name} if self.parser.variant else {})

    @property
    def is_tagging(self) -> bool:
        """Whether it gives its own tags, and so needs nothing but forms."""
        return any("upos" in part.writes for part in self.parts)

    @property
    def description(self) -> str:
        learner = f", learner {self.settings['learner']}" if "learner" in self.settings else ""
        others = sorted(part.description for part in self.parts if not isinstance(part, ParserPart))
        parts = f", with {' and '.join(others)}" if others else ""
        return f"{self.name}, parser {self.parser.kind}{learner}{parts}"

    def check(self) -> None:
        """Refuse now if a part is damaged, or if this machine cannot run the parser."""
        self.parser.check()
        with reporting_damage():
            for part in self.parts:
                _ = part.opened

    def parse_checked(self, words: pl.DataFrame, single_root: bool | None) -> pl.DataFrame:
        predicted = self.predict_checked(words, single_root)
        if self.is_tagging:
            # What the input had must not pass for a prediction.
            blank = dict.fromkeys(NOT_PREDICTED, pl.lit("_"))
            words = words.with_columns(predicted["upos"], predicted["feats"], **blank)
        return with_new_trees(words, predicted["head"], predicted["deprel"])

    def predict_checked(self, words: pl.DataFrame, single_root: bool | None) -> pl.DataFrame:
        """For a table that has been checked: the columns that the parts read and write."""
        self.parser.check_input(words)
        if not self.is_tagging:
            check_sentences_tagged(words, self.parser.needed_tags)
            check_tags(words, self.tags)
        given = *(["form"] if self.is_tagging else COLUMNS), VECTORS
        words = words.select("id", *(name for name in given if name in words))
        for part in self.parts:
            words = part.apply(words)
        is_single = self.roots.are_single if single_root is None else single_root
        return with_single_roots(words, self.roots) if is_single else words

    def to_bytes(self) -> bytes:
        """The content of its file. The same training gives the same bytes."""
        header = {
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
        }
        if (variant := self.parser.variant) and not is_shipped(variant.system):
            header["system_digest"] = behaviour_digest(variant)
        return ModelFile(header, {part.name: part.files for part in self.parts}).to_bytes()
