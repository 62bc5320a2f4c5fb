"""For each word, the arc that the parsers' vote gives it, beside the arc that is annotated.

A column whose name starts with `pred_` is of that *suggestion*.
"""

from collections.abc import Sequence

import polars as pl

from arcbias.parsers.voting import elected
from arcbias.treebank.arcs import sentence_offsets

SIDES = ("", "pred_")
DIFFERS = (pl.col("head") != pl.col("pred_head")) | (pl.col("deprel") != pl.col("pred_deprel"))
FARTHEST = 5
"""Longer arcs count as alike."""


def with_votes(words: pl.DataFrame, parses: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """With the suggestion, its `votes`, the annotation's `support`, and facts about both heads."""
    words = words.with_columns(row=pl.int_range(pl.len()), word=pl.col("form").str.to_lowercase())
    ballots = pl.concat(
        words["row", "head", "deprel"].hstack(each.select(pred_head="head", pred_deprel="deprel"))
        for each in parses
    ).with_columns(
        votes=pl.len().over("row", "pred_head", "pred_deprel"),
        head_votes=pl.len().over("row", "pred_head"),
        relation_votes=pl.len().over("row", "pred_deprel"),
        support=(~DIFFERS).sum().over("row"),
    )
    tree = elected(parses, sentence_offsets(words)).select(pred_head="head", pred_deprel="deprel")
    best = tree.hstack(words[["row"]]).join(ballots, ["row", *tree.columns], maintain_order="left")
    best = best.unique("row", keep="first", maintain_order=True).drop("row", "head", "deprel")
    words = words.hstack(best).with_columns(differs=DIFFERS)
    return words.with_columns(column for side in SIDES for column in _of_head(side))


def _of_head(side: str) -> list[pl.Expr]:
    offset = pl.when(pl.col(f"{side}head") > 0).then(pl.col(f"{side}head") - pl.col("id"))
    row = pl.col("row") + offset
    facts = {
        "head_row": row,
        "offset": offset,
        "reach": offset.clip(-FARTHEST, FARTHEST),
        **{f"head_{name}": pl.col(name).gather(row) for name in ("form", "word", "lemma", "upos")},
    }
    return [fact.alias(side + name) for name, fact in facts.items()]
