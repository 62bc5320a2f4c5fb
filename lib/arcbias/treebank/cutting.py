"""Cut a sentence that a parser cannot take into several that it can, and lose none of its words."""

import polars as pl

from arcbias.treebank.arcs import HEAD_CELLS
from arcbias.treebank.comments import with_new_texts
from arcbias.treebank.surface import LAST_ID, STARTS_TOKEN

_WORDS_IN_A_PART = 400
_id, _part = pl.col("id"), pl.col("the part")


def without_arcs(words: pl.DataFrame, is_overlong: pl.Expr) -> pl.DataFrame:
    """The arcs that are given for such a sentence cannot stay."""
    names = (name for name in (HEAD_CELLS, "deprel") if name in words)
    return words.with_columns(
        pl.when(~is_overlong).then(name).otherwise(pl.lit("_")) for name in names
    )


def cut_up(words: pl.DataFrame, is_overlong: pl.Expr) -> pl.DataFrame:
    """For words that are yet to be parsed. The second part of the sentence `a` is `a-2`."""
    part = (pl.when(STARTS_TOKEN).then(_id).forward_fill() - 1) // _WORDS_IN_A_PART + 1
    words = words.with_columns(pl.when(is_overlong).then(part).alias("the part"))
    before = pl.when((_id == 1) | (_part != _part.shift())).then(_id - 1).forward_fill()
    is_new, name = (_part > 1) & (_id == before + 1), pl.format("{}-{}", "sent_id", _part)
    token = pl.col("multiword_token").str.replace(r"^[0-9]+-[0-9]+", "")
    comments = pl.concat_str(
        "# sent_id = " + name, pl.lit("# text = "), separator="\n", ignore_nulls=True
    )
    words = words.with_columns(
        id=_id - before,
        sent_id=pl.when(_part > 1).then(name).otherwise("sent_id"),
        multiword_token=pl.format("{}-{}{}", _id - before, LAST_ID - before, token),
        comments=pl.when(is_new).then(comments).otherwise("comments"),
    )
    return with_new_texts(words.drop("the part"), words["the part"].is_not_null())
