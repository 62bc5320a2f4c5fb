"""Say why a word is suspect, in words from which each count can be made again."""

from collections.abc import Sequence

import polars as pl

from arcbias.tools.audit.completing import Change
from arcbias.tools.audit.votes import FARTHEST

PRECEDENTS = {
    "pair": ("word", "{}head_word", "{}offset", "{}deprel"),
    "word": ("word", "{}deprel"),
    "tags": ("upos", "{}head_upos", "{}reach", "{}deprel"),
}
"""What another annotated arc must share with the annotation, or the suggestion, to speak for it."""


def reason(parsers: int) -> pl.Expr:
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
    precedent = pl.coalesce(map(_precedent, PRECEDENTS))
    return pl.concat_str(vote, precedent, separator=" ", ignore_nulls=True)


def further_in_words(changes: Sequence[Change], forms: Sequence[str]) -> str | None:
    """`forms` are those of the sentence."""

    def named(word: int) -> str:
        return f"“{forms[word - 1]}” (word {word})" if word else "the root"

    each = (
        f"{named(word)} must become {deprel} from {named(head)}" for word, head, deprel in changes
    )
    return f"For a tree, {', and '.join(each)}." if changes else None


def _arc(side: str) -> pl.Expr:
    head = pl.format("“{}” (word {})", f"{side}head_form", f"{side}head").fill_null("the root")
    whole = pl.format("{} from {}", f"{side}deprel", head)
    is_root = (pl.col(f"{side}head") == 0) & (pl.col(f"{side}deprel") == "root")
    is_plain = (pl.col("head") == pl.col("pred_head")) | is_root
    return pl.when(is_plain).then(f"{side}deprel").otherwise(whole)


def _precedent(kind: str) -> pl.Expr:
    """Null unless it tells the two arcs apart, and has more of the parsers' kind."""
    differs = pl.any_horizontal(
        pl.col(each.format("")).ne_missing(pl.col(each.format("pred_")))
        for each in PRECEDENTS[kind]
    )
    helps = differs & (pl.col(f"pred_by_{kind}") > pl.col(f"by_{kind}"))
    return pl.when(helps, True if kind == "word" else pl.col("pred_head") > 0).then(
        pl.format(
            f"Elsewhere{'' if kind == 'tags' else ', in any letter case,'} the treebank has"
            " {} (as at {}), and {}.",
            _counted(kind, "pred_"),
            f"pred_{kind}_place",
            _counted(kind, ""),
        )
    )


def _counted(kind: str, side: str) -> pl.Expr:
    """Such as `3 mark arcs to ADP from VERB 1 word later`."""
    count = pl.col(f"{side}by_{kind}")
    arcs = pl.format(
        "{} {} {}",
        pl.when(count > 0).then(count.cast(pl.String)).otherwise(pl.lit("no")),
        f"{side}deprel",
        pl.when(count > 1).then(pl.lit("arcs")).otherwise(pl.lit("arc")),
    )
    if kind == "word":
        return pl.format("{} to “{}”", arcs, "word")
    if kind == "pair":
        word, head = pl.format("“{}”", "word"), pl.format("“{}”", f"{side}head_word")
        place = _place(pl.col(f"{side}offset"), pl.lit(False))
    else:
        word, head, reach = pl.col("upos"), pl.col(f"{side}head_upos"), pl.col(f"{side}reach")
        place = _place(reach, reach.abs() == FARTHEST)
    source = pl.format("{} {}", head, place).fill_null("the root")
    return pl.format("{} to {} from {}", arcs, word, source)


def _place(offset: pl.Expr, is_open: pl.Expr) -> pl.Expr:
    words = pl.when(offset.abs() == 1).then(pl.lit("word")).otherwise(pl.lit("words"))
    return pl.format(
        "{} {} {}",
        offset.abs(),
        pl.when(is_open).then(pl.lit("or more words")).otherwise(words),
        pl.when(offset > 0).then(pl.lit("later")).otherwise(pl.lit("earlier")),
    )
