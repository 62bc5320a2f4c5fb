"""Parse a punctuated text with a model whose treebank has no punctuation."""

from collections.abc import Callable

import polars as pl

from arcbias.pipeline.tokeniser.tokeniser import PUNCTUATION
from arcbias.treebank.arcs import head_rows
from arcbias.treebank.surface import SENTENCE

_id, _head, _is_mark = pl.col("id"), pl.col("head"), pl.col("is_mark")
_OF_A_MARK = {
    "lemma": pl.col("form"),
    "upos": "PUNCT",
    "xpos": "_",
    "feats": "_",
    "deprel": "punct",
}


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
    new_ids = _id.cum_count().over("sentence").cast(pl.Int32)
    parsed = predict(rest.with_columns(new_ids).select(words.columns))
    old_ids = rest["id"].gather(head_rows(parsed))
    heads = pl.when(_head > 0).then(old_ids).otherwise(_head)
    parsed = parsed.with_columns(rest["index"], head=heads).drop("id", "form")
    whole = marked.select("id", "form", "sentence", "is_mark").with_row_index()
    whole = whole.join(parsed, "index", "left", maintain_order="left")
    word, root = pl.when(~_is_mark).then(_id), pl.when(_head == 0).then(_id).max()
    is_final, nearest = word.backward_fill().is_null(), word.forward_fill().backward_fill()
    cells = _OF_A_MARK | {"head": pl.when(is_final).then(root).otherwise(nearest).over("sentence")}
    return whole.with_columns(
        pl.col(name).fill_null(cells[name]) for name in cells if name in whole
    )
