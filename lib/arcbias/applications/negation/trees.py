"""Give a text what it lacks: trees, and tags and words if need be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.text import Peeked
from arcbias.applications.negation.penn import forms_as_in_ud, lower_case, with_both_tags
from arcbias.applications.training import Trainer
from arcbias.treebank.arcs import with_new_trees
from arcbias.treebank.parsable import check_lengths
from arcbias.treebank.reader import Loaded

if TYPE_CHECKING:
    from arcbias.pipeline.model import Model

_FIELDS = ("lemma", "upos", "xpos", "feats")
_SETTINGS = Path(__file__).with_name("parser.toml")


@dataclass(frozen=True)
class Parsing:
    """`model` does all that it can, and `trainer` gives models for the rest."""

    model: "Model | None" = None
    trainer: Trainer | None = None
    by_line: bool = False

    def split(self, file: Peeked, encoding: str) -> Iterator[Loaded]:
        from arcbias.pipeline.reading import Splitting

        yield from Splitting(self._for_text.tokeniser, self.by_line).of_plain_text(file, encoding)

    def with_trees(self, words: pl.DataFrame) -> pl.DataFrame:
        """With all that rules read."""
        check_lengths(words)
        words = words.with_columns(
            (pl.col(name).fill_null("_") if name in words else pl.lit("_")).alias(name)
            for name in _FIELDS
        )
        has_trees = "head" in words and not words["head"].has_nulls()
        if has_trees and not (self.model or self.trainer):
            return words
        if _has_tagger(self.model) or not _given_tags(words):
            words = _parsed(words, forms_as_in_ud(words), self._for_text)
            if self.model is None or _has_tagger(self.model):
                return words
        tags = _given_tags(words)
        if self.model:
            return _parsed(words, with_both_tags(words, tags), self.model)
        if not self.trainer:
            raise ArcbiasError(
                "the input has no trees: pass --model with a file from arcbias train, or --train"
                " with a treebank such as UD's English-EWT"
            )

        return _parsed(
            words, _prepared(words, tags), self.trainer.model(_SETTINGS, tags, _prepared)
        )

    @cached_property
    def _for_text(self) -> "Model":
        if self.model and _has_tagger(self.model):
            return self.model
        if not self.trainer:
            raise ArcbiasError(
                "the text has no tags or trees: pass --train with a treebank such as UD's"
                " English-EWT, or --model with one that was trained with --set tagging=predicted"
            )
        return self.trainer.for_text()


def _prepared(words: pl.DataFrame, tags: Sequence[str]) -> pl.DataFrame:
    return lower_case(with_both_tags(words, tags))


def _has_tagger(model: "Model | None") -> bool:
    return model is not None and model.is_tagging


def _given_tags(words: pl.DataFrame) -> Sequence[str]:
    return [name for name in ("upos", "xpos") if (words[name] != "_").any()]


def _parsed(words: pl.DataFrame, as_the_model_reads: pl.DataFrame, model: "Model") -> pl.DataFrame:
    place = pl.selectors.by_name("sent_id", "file", "line", require_all=False)
    columns = as_the_model_reads.select("id", "form", *_FIELDS, place)
    parsed = model.parse(columns, replace=True, single_root=True)
    # Rules read the text's own tags, and a tagger's where it has none.
    is_untagged = (pl.col("upos") == "_") & (pl.col("xpos") == "_")
    if _has_tagger(model):
        words = words.with_columns(
            pl.when(is_untagged).then(parsed[name]).otherwise(name).alias(name)
            for name in ("upos", "feats")
        )
    return with_new_trees(words, parsed["head"], parsed["deprel"])
