"""Specialists: parsers that each decide the arc of one word in one context."""

import json
from collections.abc import Sequence
from typing import Literal, Self

import polars as pl

from arcbias._core.errors import counted
from arcbias._core.settings import Settings
from arcbias.learning.stored import Stored, as_files, prefixed, within
from arcbias.parsers.parser import Parser
from arcbias.parsers.voting import elected
from arcbias.pipeline.part import Part
from arcbias.pipeline.parts import ParserPart
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.surface import SENTENCE

Side = Literal["before", "after"]


class Context(Settings):
    """A word, in lower case, with the tag on one side of it. A sentence's edge has the tag ""."""

    word: str
    side: Side
    tag: str

    def holds(self, tags: str) -> pl.Expr:
        """For each word. `tags` names their column."""
        return (word_key() == self.word) & (neighbour(self.side, tags) == self.tag)


class Specialists(Part):
    """They come after the parser, and have its settings. Of two on one word, the later one wins."""

    name = "specialists"
    writes = ("head", "deprel")

    @classmethod
    def of(cls, parser: Parser, specialists: Sequence[tuple[Context, Part]]) -> Self:
        """From each context with the parser that was trained for it."""
        files = as_files({"contexts": [dict(context) for context, _ in specialists]})
        for number, (_, part) in enumerate(specialists):
            files |= prefixed(f"{number}/", part.files)
        return cls(parser, files)

    @property
    def reads(self) -> tuple[str, ...]:
        return *dict.fromkeys(("form", self.parser.tags, *self.parser.columns)), *self.writes

    @property
    def description(self) -> str:
        return counted(len(self.contexts), "specialist")

    @property
    def contexts(self) -> list[Context]:
        return list(map(Context.checked, json.loads(self.files["contexts.json"])))

    def open(self, stored: Stored) -> list[tuple[Context, ParserPart]]:
        return [
            (context, ParserPart(self.parser, within(f"{number}/", self.files)))
            for number, context in enumerate(self.contexts)
        ]

    def apply(self, words: pl.DataFrame) -> pl.DataFrame:
        for context, specialist in self.opened:
            holds = context.holds(self.parser.tags)
            if len(sentences := words.filter(in_sentences_with(holds))):
                words = overruled(words, holds, specialist.apply(sentences))
        return words


def word_key() -> pl.Expr:
    return pl.col("form").str.to_lowercase().str.normalize("NFC")


def neighbour(side: Side, tags: str) -> pl.Expr:
    shift = 1 if side == "before" else -1
    is_there = pl.col("id").shift(shift) == pl.col("id") - shift
    return pl.when(is_there).then(pl.col(tags).shift(shift)).otherwise(pl.lit(""))


def in_sentences_with(holds: pl.Expr) -> pl.Expr:
    """For each word, whether something holds of any word of its sentence."""
    return holds.any().over(SENTENCE)


def overruled(
    parsed: pl.DataFrame, holds: pl.Expr, opinion: pl.DataFrame, prefix: str = ""
) -> pl.DataFrame:
    """Take the arcs of the words where a context holds from `opinion`, unless they make a cycle.

    `opinion` is another parse of the sentences that have such a word. `prefix` stands before the
    names of the columns `head` and `deprel`.
    """
    head, deprel = f"{prefix}head", f"{prefix}deprel"
    is_held, opinion = parsed.select(holds).to_series(), opinion.filter(holds)
    general = parsed.select(head=head, deprel=deprel)
    special = pl.DataFrame(
        general[name].clone().scatter(is_held.arg_true(), opinion[prefix + name])
        for name in general.columns
    )
    # The second need be no tree: the vote keeps as many of its arcs as a tree can hold.
    arcs = elected([general, special], sentence_offsets(parsed), [1, 2], keeps_one_root=False)
    return parsed.with_columns(arcs["head"].alias(head), arcs["deprel"].alias(deprel))
