"""A model, which parses, and the file that holds it.

The file is a zip of `model.json`, which says what the model is, and of the parser's own `payload`.
"""

import io
import json
import os
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import Destination
from arcbias._core.text import DEFAULT_ENCODING, rereadable
from arcbias.evaluation.scores import attachment_scores
from arcbias.learning.stored import DamagedModelError, reporting_damage
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.limits import check_sentences_tagged, check_tags
from arcbias.parsers.roots import Roots, with_single_roots
from arcbias.systems.contract import behaviour_digest
from arcbias.systems.features import COLUMNS
from arcbias.systems.registry import is_shipped
from arcbias.treebank.arcs import with_new_trees
from arcbias.treebank.checked import TreebankLike, arc_table_of
from arcbias.treebank.origins import remember
from arcbias.treebank.parsable import check_lengths, read_fit
from arcbias.treebank.plain import checked_text, plain_text_in, words_of
from arcbias.treebank.reader import Loaded
from arcbias.version import __version__

if TYPE_CHECKING:
    from arcbias.parsers.parser import Parser, Predictor
    from arcbias.pipeline.tagger import Tagger
    from arcbias.pipeline.tokeniser.tokeniser import Tokeniser

FORMAT, FORMAT_VERSION = "arcbias model", 2
NOT_PREDICTED = ("lemma", "xpos")
"""The columns of annotation that the tagger does not fill."""
HEADER, PAYLOAD, TAGGER, TOKENISER = "model.json", "payload", "payload-tagger", "payload-tokeniser"


@dataclass(frozen=True, repr=False, kw_only=True)
class Model:
    """A parser that has been trained. `arcbias.train` and `arcbias.load` give one."""

    name: str
    """The name of its algorithm."""
    parser: "Parser"
    parser_version: str
    seed: int | None
    roots: Roots
    tags: Mapping[str, Collection[str]]
    payload: bytes
    tagger: bytes | None = None
    """The payload of its own tagger, if it has one."""
    tokeniser: bytes | None = None
    """That of its tokeniser, which a model with predicted tags has."""
    dev_scores: Mapping[str, float] = field(default_factory=dict)
    """The `uas` and the `las` on the dev set, if it was trained with one."""
    unbuilt_trees: int | None = None
    """How many training trees its system cannot build as they are. None if that was not counted."""
    has_spaced_pieces: bool = True
    """Whether its encoder gives a word the pieces that it has after a space.

    A model of 0.2.0 learnt from each form by itself, which some tokenisers cut otherwise.
    """
    sources: Sequence[Path] = field(default=(), compare=False)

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
        if self._tokeniser is None:
            raise ArcbiasError(
                "this is plain text, and the model can parse only words that are split and tagged,"
                " as in CoNLL-U. For plain text, train one with --set tagging=predicted"
            )
        return words_of(text, self._tokeniser.split(checked_text(text), by_line))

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
    def settings(self) -> dict[str, Any]:
        """The keys of its algorithm, with every default filled in. The system is given by name."""
        keys = {"name": self.name, "parser": self.parser.kind, **self.parser.public_keys()}
        return keys | ({"system": keys["system"].name} if "system" in keys else {})

    @property
    def description(self) -> str:
        tags = ", with a tagger and a tokeniser" if self.parser.tagging == "predicted" else ""
        learner = f", learner {self.settings['learner']}" if "learner" in self.settings else ""
        return f"{self.name}, parser {self.parser.kind}{learner}{tags}"

    def check(self) -> None:
        """Refuse now if the payload is damaged, or if this machine cannot run the parser."""
        self.parser.check()
        _ = self.predictor, self._tagger, self._tokeniser

    def parse_checked(self, words: pl.DataFrame, single_root: bool | None) -> pl.DataFrame:
        predicted = self.predict_checked(words, single_root)
        if self.parser.tagging == "predicted":
            # What the input had must not pass for a prediction.
            blank = dict.fromkeys(NOT_PREDICTED, pl.lit("_"))
            words = words.with_columns(predicted["upos"], predicted["feats"], **blank)
        return with_new_trees(words, predicted["pred_head"], predicted["pred_deprel"])

    def predict_checked(self, words: pl.DataFrame, single_root: bool | None) -> pl.DataFrame:
        """For a table that has been checked: its input columns, `pred_head` and `pred_deprel`."""
        is_tagged = self.parser.tagging == "gold"
        names = *(COLUMNS if is_tagged else ["form"]), VECTORS
        inputs = words.select("id", *(name for name in names if name in words))
        if self._tokeniser:
            inputs = inputs.with_columns(pl.col("form").str.replace_many(self._tokeniser.usual))
        check_lengths(words)
        if self._tagger:
            inputs = self._tagger.tagged(inputs)
        self.parser.check_input(inputs)
        if is_tagged:
            check_sentences_tagged(words, self.parser.needed_tags)
            check_tags(words, self.tags)
        parsed = self._raw_parse(self.parser.with_vectors(inputs, self.has_spaced_pieces))
        is_single = self.roots.are_single if single_root is None else single_root
        return with_single_roots(parsed, self.roots) if is_single else parsed

    def scored_on(self, dev: pl.DataFrame) -> Self:
        scores = attachment_scores(self.predict_checked(dev, None).hstack(dev["head", "deprel"]))
        return replace(self, dev_scores={name: scores[name].item() for name in ("uas", "las")})

    def to_bytes(self) -> bytes:
        """The content of its file. The same training gives the same bytes."""
        return zipped(self._header(), self._payloads())

    @cached_property
    def predictor(self) -> "Predictor":
        return self.parser.predictor(self.payload)

    @cached_property
    def _tagger(self) -> "Tagger | None":
        from arcbias.pipeline.tagger import Tagger

        return Tagger.from_bytes(self.tagger) if self.tagger else None

    @cached_property
    def _tokeniser(self) -> "Tokeniser | None":
        from arcbias.pipeline.tokeniser.tokeniser import Tokeniser

        return Tokeniser.from_bytes(self.tokeniser) if self.tokeniser else None

    def _raw_parse(self, inputs: pl.DataFrame) -> pl.DataFrame:
        return inputs.hstack(self.predictor(inputs))

    def _header(self) -> dict[str, Any]:
        header = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "arcbias": __version__,
            "parser": self.parser.kind,
            "parser_version": self.parser_version,
            "algorithm": self.settings,
            "seed": self.seed,
            "roots": dict(self.roots),
            "tags": {name: list(tags) for name, tags in self.tags.items()},
            "dev_scores": dict(self.dev_scores),
            "unbuilt_trees": self.unbuilt_trees,
        }
        if self.parser.frozen_encoder:
            header["has_spaced_pieces"] = self.has_spaced_pieces
        if (variant := self.parser.variant) and not is_shipped(variant.system):
            header["system_digest"] = behaviour_digest(variant)
        return header

    def _payloads(self) -> dict[str, bytes]:
        payloads = {PAYLOAD: self.payload, TAGGER: self.tagger, TOKENISER: self.tokeniser}
        return {name: content for name, content in payloads.items() if content is not None}


def zipped(header: Mapping[str, Any], payloads: Mapping[str, bytes]) -> bytes:
    """The content of a model's file."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        # A ZipInfo has a fixed date.
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, indent=2))
        for name, payload in payloads.items():
            archive.writestr(zipfile.ZipInfo(name), payload)
    return content.getvalue()


def is_model(file: Path) -> bool:
    """Whether a file is one of arcbias's models, of any format."""
    try:
        with reporting_damage(), zipfile.ZipFile(file) as archive:
            return bool(json.loads(archive.read(HEADER))["format"] == FORMAT)
    except DamagedModelError:
        return False
