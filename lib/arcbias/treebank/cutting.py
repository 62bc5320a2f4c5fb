"""Cut a sentence that no parser can take into several that any can, and lose none of its words."""

import polars as pl

from arcbias.treebank.arcs import HEAD_CELLS
from arcbias.treebank.comments import with_new_texts
from arcbias.treebank.parsable import LONGEST_SENTENCE
from arcbias.treebank.surface import LAST_ID, SENTENCE, STARTS_TOKEN

_TOKENS_IN_A_PART = 500
_id, _part = pl.col("id"), pl.col("the part")
IS_OVERLONG = pl.col("sentence_length") > LONGEST_SENTENCE


def without_overlong_arcs(words: pl.DataFrame) -> pl.DataFrame:
    """The arcs that are given for such a sentence cannot stay."""
    names = (name for name in (HEAD_CELLS, "deprel") if name in words)
    return words.with_columns(
        pl.when(~IS_OVERLONG).then(name).otherwise(pl.lit("_")) for name in names
    )


def cut_up(words: pl.DataFrame) -> pl.DataFrame:
    """For words that are yet to be parsed. The second part of the sentence `a` is `a-2`."""
    tokens = STARTS_TOKEN.cum_sum()
    part = (tokens - tokens.first().over(SENTENCE)) // _TOKENS_IN_A_PART
    words = words.with_columns(pl.when(IS_OVERLONG).then(part + 1).alias("the part"))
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
