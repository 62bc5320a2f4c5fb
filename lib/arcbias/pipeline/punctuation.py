"""Parse a punctuated text with a model whose treebank has no punctuation."""

from collections.abc import Callable

import polars as pl

from arcbias.pipeline.tokeniser.tokeniser import PUNCTUATION
from arcbias.treebank.surface import SENTENCE

_id, _head, _is_mark = pl.col("id"), pl.col("head"), pl.col("is_mark")
_OF_A_MARK = {"upos": "PUNCT", "xpos": "_", "feats": "_", "deprel": "punct"}


def around_punctuation(
    words: pl.DataFrame, predict: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """The model sees only the other words.

    Each mark is then attached to the word before it, or after it if there is none. One that ends
    its sentence goes to the root.
    """
    is_mark = pl.col("form").str.contains(PUNCTUATION)
    marked = words.with_columns(sentence=SENTENCE, is_mark=is_mark & ~is_mark.all().over(SENTENCE))
    if not marked["is_mark"].any():
        return predict(words)
    rest = marked.with_row_index().filter(~_is_mark)
    parsed = predict(
        rest.with_columns(id=_id.cum_count().over("sentence").cast(pl.Int32)).select(words.columns)
    )
    own_head = pl.lit(rest["id"]).gather(pl.int_range(pl.len()) + (_head - _id) * (_head > 0)) * (
        _head > 0
    )
    parsed = parsed.with_columns(rest["index"], head=own_head).drop("id", "form")
    whole = marked.select("id", "form", "sentence", "is_mark").with_row_index()
    whole = whole.join(parsed, "index", "left", maintain_order="left")
    word, root = pl.when(~_is_mark).then(_id), pl.when(_head == 0).then(_id).max()
    nearest = (
        pl.when(word.backward_fill().is_null())
        .then(root)
        .otherwise(word.forward_fill().backward_fill())
    )
    cells = {name: pl.lit(cell) for name, cell in _OF_A_MARK.items()} | {
        "lemma": pl.col("form"),
        "head": nearest.over("sentence"),
    }
    return whole.with_columns(
        pl.col(name).fill_null(cell) for name, cell in cells.items() if name in whole
    )
