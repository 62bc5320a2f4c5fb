"""Rank the words whose arc the parsers dispute, and say why each is suspect."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias.studies.audit.confidence import log_odds
from arcbias.studies.audit.votes import with_votes
from arcbias.treebank import ARC_SCHEMA

_OF_THE_WORD = ("sentence", "sent_id", "file", "line", "id", "form", "head", "deprel")
SUSPECTS = pl.Schema(
    {"rank": pl.Int32, "split": str}
    | {name: ARC_SCHEMA[name] for name in _OF_THE_WORD}
    | {"pred_head": pl.Int32, "pred_deprel": str, "votes": pl.Int32, "score": float, "reason": str}
)
_PRECEDENTS = {
    "pair": ("word", "{}head_word", "{}offset", "{}deprel"),
    "word": ("word", "{}deprel"),
    "tags": ("upos", "{}head_upos", "{}reach", "{}deprel"),
}
"""What another annotated arc must share with the annotation, or the suggestion, to speak for it."""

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
"""Weights and signs of an error. docs/audit.md says on which treebanks the weights were set."""


def suspects(
    words: pl.DataFrame, parses: Sequence[pl.DataFrame], folds: NDArray[np.int64]
) -> pl.DataFrame:
    """`words` has a column `split`. Each parse has the same rows, and `folds` a number for each."""
    words = with_votes(words, parses)
    disputed = _with_precedents(words.with_columns(odds=log_odds(words, folds)))
    score = pl.sum_horizontal(weight * sign.cast(pl.Float64) for weight, sign in _EVIDENCE)
    return (
        disputed.with_columns(score=score.round(3), reason=_reason(len(parses)))
        .sort("score", descending=True, maintain_order=True)
        .with_row_index("rank", offset=1)
        .select(SUSPECTS.names())
        .cast(SUSPECTS)
    )


def _with_precedents(words: pl.DataFrame) -> pl.DataFrame:
    """The disputed words, with the number of each kind elsewhere, and the place of one."""
    disputed = words.filter("differs")
    for kind, columns in _PRECEDENTS.items():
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


def _reason(parsers: int) -> pl.Expr:
    """The vote, and the nearest precedent that is in its favour."""
    who = [
        f"{each} of {parsers} parsers {'has' if each == 1 else 'have'}" for each in range(parsers)
    ]
    who.append(f"All {parsers} parsers have" if parsers > 1 else "The parser has")
    vote = pl.format(
        "{} {}, where the treebank has {}.",
        pl.lit(pl.Series(who)).gather("votes"),
        _arc("pred_"),
        _arc(""),
    )
    subjects = {
        "pair": pl.lit("the same words, as far apart, have the parsers' arc"),
        "word": pl.format("“{}” is {}", "form", "pred_deprel"),
        "tags": pl.lit("a word and head with these tags have the parsers' arc"),
    }
    precedents = (
        pl.when(
            pl.col(f"pred_by_{kind}") > pl.col(f"by_{kind}"),
            ~_same_relation if kind == "word" else pl.col("pred_head") > 0,
        ).then(
            pl.format(
                "Elsewhere {} {} (as at {}), and {} {}.",
                subject,
                _times(f"pred_by_{kind}"),
                f"pred_{kind}_place",
                pl.col("deprel") if kind == "word" else pl.lit("the annotated one"),
                _times(f"by_{kind}"),
            )
        )
        for kind, subject in subjects.items()
    )
    return pl.concat_str(vote, pl.coalesce(precedents), separator=" ", ignore_nulls=True)


def _arc(side: str) -> pl.Expr:
    head = pl.format("“{}” (word {})", f"{side}head_form", f"{side}head").fill_null("the root")
    whole = pl.format("{} from {}", f"{side}deprel", head)
    is_plain = _same_head | ((pl.col(f"{side}head") == 0) & (pl.col(f"{side}deprel") == "root"))
    return pl.when(is_plain).then(f"{side}deprel").otherwise(whole)


def _times(column: str) -> pl.Expr:
    count = pl.col(column)
    words = count.replace_strict({0: "never", 1: "once", 2: "twice"}, default=None)
    return words.fill_null(pl.format("{} times", count))
