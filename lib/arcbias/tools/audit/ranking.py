"""Rank the words whose arc the parsers dispute, and say why each is suspect."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias.tools.audit.completing import further_changes
from arcbias.tools.audit.confidence import log_odds
from arcbias.tools.audit.reasons import PRECEDENTS, further_in_words, reason
from arcbias.tools.audit.votes import with_votes
from arcbias.treebank import ARC_SCHEMA

_OF_THE_WORD = ("sentence", "sent_id", "file", "line", "id", "form", "head", "deprel")
SUSPECTS = pl.Schema(
    {"rank": pl.Int32, "split": str}
    | {name: ARC_SCHEMA[name] for name in _OF_THE_WORD}
    | {"pred_head": pl.Int32, "pred_deprel": str, "votes": pl.Int32, "score": float, "reason": str}
)

_same_head = pl.col("head") == pl.col("pred_head")
_same_relation = pl.col("deprel") == pl.col("pred_deprel")
_same_base = pl.col("pred_deprel").str.split(":").list.first() == pl.col("deprel_base")
_dispute = "deprel", "pred_deprel"
_setting = "upos", "head_upos", "pred_head_upos", "reach", "pred_reach"
_EVIDENCE = (
    (0.44, pl.col("odds")),
    (-1.75, pl.col("support") > 0),
    # A slip changes one thing, and a parser that has misread the sentence changes both.
    (1.58, _same_head | _same_relation),
    (-3.36, _same_head & _same_base),
    # A dispute that recurs is more likely a convention which the parsers have missed.
    (-0.72, pl.len().over(*_dispute, "word", _same_head).log()),
    (-0.49, pl.len().over(*_dispute, *_setting).log()),
    (-0.84, pl.col("by_pair").log1p()),
    (0.23, pl.col("pred_by_pair").log1p()),
    (0.32, pl.col("pred_by_word").log1p()),
    (0.24, pl.col("pred_by_tags").log1p()),
)
"""Weights and signs of an error. docs/explanation/benchmarks.md says what they were fitted to."""


def suspects(
    words: pl.DataFrame, parses: Sequence[pl.DataFrame], folds: NDArray[np.int64]
) -> pl.DataFrame:
    """`words` has a column `split`. Each parse has the same rows, and `folds` a number for each."""
    words = with_votes(words, parses)
    disputed = _with_precedents(words.with_columns(odds=log_odds(words, folds)))
    score = pl.sum_horizontal(weight * sign.cast(pl.Float64) for weight, sign in _EVIDENCE)
    further = pl.lit(_further_changes(words, parses, disputed))
    why = pl.concat_str(reason(len(parses)), further, separator=" ", ignore_nulls=True)
    return (
        disputed.with_columns(score=score.round(3), reason=why)
        .sort("score", descending=True, maintain_order=True)
        .with_row_index("rank", offset=1)
        .select(SUSPECTS.names())
        .cast(SUSPECTS)
    )


def _with_precedents(words: pl.DataFrame) -> pl.DataFrame:
    """The disputed words, with the number of each kind elsewhere, and the place of one."""
    disputed = words.filter("differs")
    for kind, columns in PRECEDENTS.items():
        own = [each.format("") for each in columns]
        seen = words.group_by(own).agg(
            count=pl.len(), place=pl.format("{}:{}", "file", "line").first()
        )
        for side in ("", "pred_"):
            keys = disputed.select(**{each.format(""): each.format(side) for each in columns})
            found = keys.join(seen, own, "left", nulls_equal=True, maintain_order="left")
            # The word's own arc is no precedent.
            count = found["count"].fill_null(0) - (not side)
            disputed = disputed.with_columns(
                count.alias(f"{side}by_{kind}"), found["place"].alias(f"{side}{kind}_place")
            )
    return disputed


def _further_changes(
    words: pl.DataFrame, parses: Sequence[pl.DataFrame], disputed: pl.DataFrame
) -> pl.Series:
    starts = disputed["row"] - disputed["id"] + 1
    found = zip(
        further_changes(words, parses, disputed), starts, disputed["sentence_length"], strict=True
    )
    texts = [
        further_in_words(changes, words["form"].slice(start, length).to_list()) if changes else None
        for changes, start, length in found
    ]
    return pl.Series(texts, dtype=pl.String)
