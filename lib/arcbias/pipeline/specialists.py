"""Specialists: parsers that each decide the arc of one word in one context."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from arcbias._core.errors import counted
from arcbias._core.jit import Flags, Integers, Offsets, kernel
from arcbias._core.settings import Settings
from arcbias.learning.stored import reporting_damage
from arcbias.pipeline.loading import ModelFile
from arcbias.pipeline.model import PAYLOAD, Model
from arcbias.treebank.arcs import sentence_offsets

Side = Literal["before", "after"]


class Context(Settings):
    """A word, in lower case, with the tag on one side of it. A sentence's edge has the tag ""."""

    word: str
    side: Side
    tag: str

    def holds(self, tags: str) -> pl.Expr:
        """For each word. `tags` names their column."""
        return (word_key() == self.word) & (neighbour(self.side, tags) == self.tag)


@dataclass(frozen=True, repr=False, kw_only=True)
class NVersionModel(Model):
    """A general model with its specialists, each of which has a payload for the same parser."""

    specialists: Sequence[tuple[Context, bytes]]
    """Where two have a say on a word, the later one has the last."""

    @classmethod
    def of(cls, general: Model, specialists: Sequence[tuple[Context, bytes]]) -> Self:
        own = {each.name: getattr(general, each.name) for each in fields(Model)}
        return cls(**own, specialists=specialists)

    @classmethod
    def in_file(cls, general: Model, file: ModelFile) -> Model:
        """The model of a file with whatever specialists that lists."""
        with reporting_damage():
            specialists = [
                (Context.checked(each), file.payloads[f"{PAYLOAD}-{number}"])
                for number, each in enumerate(file.header.get("specialists", []))
            ]
        return cls.of(general, specialists) if specialists else general

    @property
    def description(self) -> str:
        helpers = counted(len(self.specialists), "specialist")
        return f"{self.name} with {helpers}, parser {self.parser.kind}"

    def _raw_parse(self, inputs: pl.DataFrame) -> pl.DataFrame:
        parsed = super()._raw_parse(inputs)
        for context, payload in self.specialists:
            holds = context.holds(self.parser.tags)
            if len(sentences := inputs.filter(in_sentences_with(holds))):
                opinion = sentences.hstack(self.parser.predictor(payload)(sentences))
                parsed = overruled(parsed, holds, opinion)
        return parsed

    def _header(self) -> dict[str, Any]:
        return super()._header() | {"specialists": [dict(each) for each, _ in self.specialists]}

    def _payloads(self) -> dict[str, bytes]:
        numbered = enumerate(payload for _, payload in self.specialists)
        return super()._payloads() | {f"{PAYLOAD}-{number}": each for number, each in numbered}


def word_key() -> pl.Expr:
    return pl.col("form").str.to_lowercase().str.normalize("NFC")


def neighbour(side: Side, tags: str) -> pl.Expr:
    shift = 1 if side == "before" else -1
    is_there = pl.col("id").shift(shift) == pl.col("id") - shift
    return pl.when(is_there).then(pl.col(tags).shift(shift)).otherwise(pl.lit(""))


def in_sentences_with(holds: pl.Expr) -> pl.Expr:
    """For each word, whether something holds of any word of its sentence."""
    return holds.any().over((pl.col("id") == 1).cum_sum())


def overruled(parsed: pl.DataFrame, holds: pl.Expr, opinion: pl.DataFrame) -> pl.DataFrame:
    """Take the arcs of the words where a context holds from `opinion`, unless they make a cycle.

    `opinion` is another parse of the sentences that have such a word.
    """
    rows = np.flatnonzero(parsed.select(holds).to_series())
    opinion = opinion.filter(holds)
    heads, offsets = parsed["pred_head"].to_numpy(writable=True).copy(), sentence_offsets(parsed)
    befores = offsets[np.searchsorted(offsets, rows, "right") - 1] - 1
    taken = _reattach(heads, rows, befores, opinion["pred_head"].to_numpy(writable=True))
    labels = (
        parsed["pred_deprel"].clone().scatter(rows[taken], opinion["pred_deprel"].filter(taken))
    )
    return parsed.with_columns(pred_head=heads, pred_deprel=labels)


@kernel
def _reattach(heads: Integers, rows: Offsets, befores: Offsets, proposed: Integers) -> Flags:
    """One word at a time, so that `heads` is a forest throughout. Says which were taken."""
    taken = np.zeros(len(rows), np.bool_)
    for index, row in enumerate(rows):
        ancestor = proposed[index]
        while ancestor != 0 and befores[index] + ancestor != row:
            ancestor = heads[befores[index] + ancestor]
        if ancestor == 0:
            heads[row], taken[index] = proposed[index], True
    return taken
